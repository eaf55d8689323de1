// What a keyon_disc_player holds.
#pragma once

#include "client/drive.h"
#include "engine/engine.h"
#include "ps1/disc_format.h"

#include <keyon/disc.h>

typedef enum disc_phase {
    DISC_IDLE,
    DISC_SEEKING,
    DISC_PLAYING,
    DISC_CLOSING, // ramping the volume down, before a pause
    DISC_RESTING, // told to pause
} disc_phase;

typedef struct disc_player {
    keyon_player player;
    keyon_drive_user user;
    keyon_extension extension;
    keyon_client *client;

    keyon_instance *instance; // NULL once it is over, though the drive may still be stopping
    // These are copies, since the sound's bank may be unloaded.
    keyon_disc_track track;
    uint32_t first_sector; // of its run, on the disc
    uint32_t frames, loop_start, loop_repeats;
    bool loops;

    bool starts_cleanly; // it will next start at its beginning or its loop's, and needs no ramp
    uint32_t passes_done;
    uint32_t track_gain;
    bool is_new;
    uint32_t fade_in_ms; // held back until there is something to hear

    disc_phase phase;
    bool has_yielded;          // since the last tick
    uint32_t gate;             // the step of the volume's ramp, from 0 to GATE_OPEN
    uint32_t audible_from;     // the drive's position once the sound has surely reached the SPU
    uint32_t volumes[2];       // the instance's, left and right
    uint32_t heard_volumes[2]; // of the sound that the drive is playing, which may be the last one
} disc_player;

_Static_assert(sizeof(disc_player) <= sizeof(keyon_disc_player), "keyon_disc_player is too small");
