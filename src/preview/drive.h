// A disc drive behind Keyon's drive interface, with the preview's files on its disc. Its times are
// those measured in Mednafen; a real drive's are undocumented, and vary with its age.
#pragma once

#include "player/player.h"
#include "preview/machine.h"

typedef struct drive_model drive_model;

typedef enum drive_activity {
    DRIVE_RESTING,
    DRIVE_READING,
    DRIVE_PLAYING,
    DRIVE_PAUSING
} drive_activity;

// Times are in samples at MACHINE_RATE.
struct drive_model {
    keyon_drive calls;
    keyon *audio;
    const machine_setup *setup;
    uint32_t sector_time; // of a read
    // Optional: gets each sector of XA or CD audio as it passes, or NULL between files.
    void (*hear)(drive_model *drive, const uint8_t *sector);
    void *listener; // for `hear`

    drive_activity activity;
    uint32_t head;            // the next sector to pass
    uint32_t countdown;       // until it has, or until the drive is at rest
    bool is_busy, has_failed; // as the driver sees it
    bool is_seeking;
    bool is_running_on; // a read has just ended, and the next sector is already coming
    uint8_t *buffer;
    uint32_t wanted, delivered;
    keyon_disc_audio playing;
    uint32_t xa_file, xa_channel;

    bool is_wanted, game_has_drive;
    uint64_t game_time; // for which it is still wanted
    // Faults to inject. Each count is of sectors still to suffer it.
    uint32_t faults[SCENE_DRIVE_FAULTS];
    uint32_t extra_seek_ms;
};

// Gives `audio` the drive, with a disc of the files that follow the banks in `setup`.
void drive_model_init(drive_model *drive, keyon *audio, const machine_setup *setup,
                      uint32_t sectors_per_second);
// Takes the drive as a game would to load a level, in place of any earlier such time.
void drive_model_occupy(void *model, uint32_t ms);
scene_drive drive_model_for_scenes(drive_model *drive);
// Does what is due, and lets up to `samples` pass. Returns how many did, which stops short of the
// drive's next event.
uint32_t drive_model_advance(drive_model *drive, uint32_t samples);
