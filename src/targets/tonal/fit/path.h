// The cheapest way for one part to go through a recording's frames.
#pragma once

#include "targets/tonal/fit/analysis.h"

typedef struct part_step {
    uint16_t tone, level; // a tone is its index in the palette
} part_step;

// What is to be matched, and at what price.
typedef struct fit_goal {
    const analysis *heard;
    unsigned count;   // of its frames
    float gain;       // for their amplitudes
    unsigned loudest; // the frame, which is never left silent
    float price;      // of a byte, where the loudest frame on a wholly wrong tone costs 1
} fit_goal;

typedef struct part_path {
    part_step *steps;
    double difference; // of all that is playing
    double changes;    // the cost of its own
} part_path;

// Searches the tones of `waves`. `other` is what the other part plays, or NULL. If that `gives_way`
// it is taken to be turned down as far as this part makes up the level.
part_path find_path(const fit_goal *goal, unsigned waves, const part_step *other, bool gives_way);

// From 0 to 1. `second` may be NULL.
double measure_closeness(const fit_goal *goal, const part_step *first, const part_step *second);
