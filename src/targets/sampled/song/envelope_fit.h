// Finds the settings of a chip's envelope generator that come nearest to an instrument's envelope.
//
// The chips fall at one rate to a knee and at another after it, and cannot hold at the top. Every
// fall heads exponentially for a level at or below zero.
#pragma once

#include "music/envelope.h"

#include <stdint.h>

enum { MOST_CURVES = 256, MOST_KNEES = 32 };

typedef struct curve {
    double time_constant;
    double undershoot; // how far below zero it is heading
    uint32_t bits;     // that select it in the registers
} curve;

typedef struct curve_set {
    curve curves[MOST_CURVES];
    unsigned count;
} curve_set;

typedef struct envelope_knee {
    double level;
    uint32_t bits;
} envelope_knee;

// Everything that a chip can do after the attack.
typedef struct envelope_generator {
    curve_set first, second, release;
    envelope_knee knees[MOST_KNEES];
    unsigned knee_count;
} envelope_generator;

static inline void add_curve(curve_set *set, double time_constant, double undershoot, uint32_t bits)
{
    set->curves[set->count++] = (curve){time_constant, undershoot, bits};
}

// The bits of the decay and the release. `span` is as for sampled_song_chip's fit_envelope().
uint32_t envelope_fit_falls(const envelope_generator *chip, const envelope *shape, double span);
// The rate, from `first` to `last`, whose time is nearest by ratio.
uint32_t envelope_nearest_rate(double (*seconds_at)(int), int first, int last, double seconds);
