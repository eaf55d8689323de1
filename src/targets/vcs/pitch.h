// The TIA's nearest setting to a pitch and a level.
#pragma once

#include "targets/vcs/sound.h"

// A waveform that may be used, and how many cents nearer it must come to be worth its timbre.
typedef struct vcs_waveform {
    uint8_t audc;
    uint8_t handicap;
} vcs_waveform;

typedef struct vcs_palette {
    unsigned count;
    vcs_waveform waveforms[TIA_MOST_AUDC + 1];
} vcs_palette;

// The sound's `audc` list, or `usual` if it has none.
vcs_palette vcs_read_palette(const vcs_reader *in, vcs_palette usual);

// Leaves `note` zero.
vcs_tuning vcs_nearest_pitch(const vcs_palette *palette, double hertz, vcs_timing timing);

// Allows for the TIA's mixer, in which each step adds less than the one before. 1 is full volume.
uint8_t vcs_volume(double gain);

// Lets silent frames keep the tone before them, which takes fewer bytes.
void vcs_carry_tones_through_rests(GArray *frames);
