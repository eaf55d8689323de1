// The sound test's side of the disc: Keyon's drive interface, and what a game would do with it.
#pragma once

#include "player/player.h"
#include "soundtest/common/payload.h"

#include <keyon/disc.h>

// Reads the disc's directory into `memory` and gives the driver the drive. Returns the words of
// memory that it keeps, or 0 if there is no disc to read. `player` may be NULL.
uint32_t drive_start(keyon *driver, const keyon_disc_player *player, uint32_t *memory,
                     uint32_t words);

// Loads a bank from the disc piece by piece, calling `each_frame` while it waits.
keyon_result drive_load_bank(const char *name, uint32_t size, void (*each_frame)(void));

// While a scene has the drive, it reads from elsewhere on the disc as a level load would.
extern const scene_drive DRIVE_FOR_SCENES;
// Carries that on, and prints the data that came between XA sectors. Call it every frame.
void drive_update(void);
