// What is heard in a frame of sound, as numbers that can be compared by multiplying them.
#pragma once

#include <stdbool.h>

enum { HEARING_RATE = 32000 };

// A frame is seen through two windows: a short one that follows sweeps, and a long one that tells
// low pitches apart. These are the sizes of their transforms.
enum { SHORT_SIZE = 1024, LONG_SIZE = 2048 };
#define SHORT_WINDOW_FRAMES 1.5

// Levels are measured through two poles at this, since a television plays little below it.
#define LEVEL_CORNER_HERTZ 55.0

enum {
    BROAD_BANDS = 64,
    SHORT_BANDS = 140,
    LONG_BANDS = 196,
    REGISTER_BANDS = 12,
    PROFILE_SIZE = BROAD_BANDS + SHORT_BANDS + LONG_BANDS + REGISTER_BANDS,
    SHORT_RIPPLE_SIZE = 384,
    LONG_RIPPLE_SIZE = 192,
};

typedef struct frame_spectra {
    float short_power[SHORT_SIZE / 2], long_power[LONG_SIZE / 2];
} frame_spectra;

typedef struct heard_frame {
    // Where the sound lies, in the ear's broad bands and in narrow ones. Its length is 1, or 0.
    float profile[PROFILE_SIZE];
    // Each spectrum's peaks and dips without its slope, which give a pitch even to noise.
    float short_ripple[SHORT_RIPPLE_SIZE], long_ripple[LONG_RIPPLE_SIZE];
} heard_frame;

void hear_frame(const frame_spectra *spectra, heard_frame *heard);

// The share of the power at a frequency that counts towards a profile.
double ear_weight(double hertz);
