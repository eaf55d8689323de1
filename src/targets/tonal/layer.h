// A layer of a `synth` recipe as a pitch and one of a chip's levels for each frame.
#pragma once

#include "audio/synth.h"

#include <stdint.h>

// How a sound is cut into frames.
typedef struct tonal_grid {
    double rate;              // frames a second
    unsigned frames_per_step; // for which a pitch and level are held
    unsigned frame_count;
    double cents, decibels; // the sound's own `pitch` and `volume`
    // The chip's nearest level to a gain that is changed by `decibels`; 0 is silence.
    uint8_t (*level)(double gain, double decibels);
} tonal_grid;

typedef struct tonal_layer {
    const synth_layer *written;
    unsigned start, end;    // the frames in which it can be heard; `end` is 0 if there are none
    double lowest, highest; // hertz, in those frames
    double worst_cents, worst_hertz; // see tonal_layer_add_error()
    struct {
        double hertz;
        uint8_t level;
    } frames[];
} tonal_layer;

// The caller frees it with g_free().
tonal_layer *tonal_layer_new(const synth_layer *written, const tonal_grid *grid);
// Records how far the chip is above a frame's pitch, if that is the furthest that can be heard.
void tonal_layer_add_error(tonal_layer *layer, unsigned frame, double cents);
