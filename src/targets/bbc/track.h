// What one channel does in each tick of an effect, and the two ways of playing that.
#pragma once

#include "targets/bbc/bank.h"

typedef struct bbc_moment {
    uint16_t pitch; // a divider, or the noise register
    uint8_t loudness;
    bool is_used;
} bbc_moment;

typedef struct bbc_track {
    unsigned channel;
    const bbc_moment *moments; // the first and the last are used
    unsigned start, length;    // ticks
} bbc_track;

// Gives the sound a note for each channel that is used, in whichever way the driver plays them.
// Each of `channels` has a bbc_moment for every tick.
void bbc_add_channels(bbc_bank *bank, bbc_sound *sound, GArray *const *channels, int loop_start,
                      diagnostics *diag);

// Adds a note that plays the track exactly, as a list of frames. After the sound's `ticks` it goes
// back to `loop_start`, unless that is negative.
void bbc_add_frames_note(bbc_bank *bank, bbc_sound *sound, bbc_track track, int loop_start,
                         unsigned ticks);

// Adds notes that the operating system can play, with the envelope that comes nearest to the track.
// Returns its root-mean-square error, in semitones and steps of 2 dB.
double bbc_add_envelope_notes(bbc_bank *bank, bbc_sound *sound, bbc_track track);
