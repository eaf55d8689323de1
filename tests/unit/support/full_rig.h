// A rig with songs and streams enabled, and a drive with its project's files.
#pragma once

#include "preview/drive.h"
#include "support/runtime_rig.h"

#include <keyon/song.h>

enum { FULL_RIG_TICK_SAMPLES = 177 }; // about one of the ARM's ticks

typedef struct full_rig {
    rig *game;
    keyon_songs songs;
    drive_model drive;
    machine_setup disc;
    machine_file files[16];
    uint32_t *stream_memory;
    int16_t heard[FULL_RIG_TICK_SAMPLES][2]; // in the last tick
} full_rig;

// On the PlayStation or on the hosted Dreamcast, with the first bank loaded.
full_rig *full_rig_new(bool is_dreamcast, const char *text, const keyon_config *config);
void full_rig_free(full_rig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(full_rig, full_rig_free)

keyon_engine *full_rig_engine(const full_rig *self);
// Time passes for the chip, and `drive_speed` times as much for the drive.
void full_rig_render(full_rig *self, int16_t *samples, uint32_t frames, uint32_t drive_speed);
// The drive is eight times as quick as a real one, since few random streams last long.
void full_rig_tick(full_rig *self);
