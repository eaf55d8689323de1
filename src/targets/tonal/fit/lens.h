// Looks at a stretch of a recording, for its spectrum and its period.
#pragma once

#include "audio/spectrum.h"
#include "targets/tonal/fit/hearing.h"
#include "targets/tonal/fit/partials.h"

// A Hann window, and the means to take a spectrum through it.
typedef struct lens {
    spectrum *transform;
    double length;                                           // in samples
    float window[PARTIALS_SIZE], weights[PARTIALS_SIZE / 2]; // the second are the ear's
} lens;

typedef struct period {
    double strength, samples;
} period;

// `length` is the window's, and at most the transform's `size`.
void lens_init(lens *self, int size, double length);

// Fills in half the transform's size of `power`. Time is bent so that a pitch which glides by
// `glide` octaves a second stands still.
void lens_spectrum(const lens *self, const clip *audio, double centre, double glide, float *power);
period lens_period(const lens *self, const float *power);

// Beyond a mono clip's ends there is silence, or its loop again.
float sample_at(const clip *audio, long index);
