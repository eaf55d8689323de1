// How each of a chip's tones is heard.
#pragma once

#include "targets/tonal/fit.h"
#include "targets/tonal/fit/hearing.h"

typedef struct palette {
    const fit_chip *chip;
    unsigned count;
    // The fields of heard_frame. Each has a row for every element, and a column for every tone.
    float *profiles, *short_ripples, *long_ripples;
    float *broad_powers; // likewise, the squares of the profiles' broad bands
    float *amplitudes;   // root mean square, for a swing of 1
    float *tonalities;   // 0 for noise, to 1 for a clear pitch
    float *handicaps;
    float *octaves; // the logarithm of its step rate
} palette;

palette *palette_new(const fit_chip *chip);
void palette_free(palette *self);

// Multiplies `length` values by the first rows of one of the tables, for a product with each tone.
void palette_compare(const palette *self, const float *table, const float *values, unsigned length,
                     float *products);
// The product of one tone's profile with each tone's.
void palette_overlaps(const palette *self, unsigned tone, float *products);
