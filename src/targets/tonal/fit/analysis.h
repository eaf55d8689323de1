// A recording cut into the chip's frames, and each of those compared with each of its tones.
#pragma once

#include "audio/clip.h"
#include "targets/tonal/fit/palette.h"
#include "targets/tonal/fit/partials.h"

enum { VOWEL_BANDS = 5 };

typedef struct analysed_frame {
    float amplitude; // root mean square
    float tonality;  // 0 for noise, to 1 for a clear pitch
    float hertz;     // of a clear pitch, or 0
    partials steady;
    float vowel[VOWEL_BANDS]; // in dB, where vowels differ
    // For each tone: the product of their profiles, and what else speaks for it or against it.
    float *likeness, *merit;
} analysed_frame;

typedef struct analysis {
    const palette *tones;
    analysed_frame *frames;
    unsigned count;
    int loop_start; // or TONAL_NO_LOOP
} analysis;

// `audio` is mono, at HEARING_RATE, and has nothing above `top_hertz`.
analysis *analysis_new(const palette *tones, const clip *audio, double top_hertz);
void analysis_free(analysis *self);
