#pragma once

#include "audio/clip.h"

#include <complex.h>

// A Fourier transform of one size, a power of two, with room for its data.
typedef struct spectrum {
    size_t size;
    double complex *bins;
    double complex *turns; // the roots of unity
} spectrum;

spectrum *spectrum_new(size_t size);
void spectrum_free(spectrum *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(spectrum, spectrum_free)

// Transforms `bins` in place.
void spectrum_transform(spectrum *self);

// Adds to the size / 2 values of `power` that of each channel in a Hann window around `centre`.
// Beyond the clip's ends there is silence, or its loop again.
void spectrum_add_power(spectrum *self, const clip *audio, size_t centre, double *power);
