// A sample's spectrum, for judging what a filter does to it without applying the filter.
#pragma once

#include "music/tone_filter.h"

enum { TIMBRE_BANDS = 36 };

typedef struct timbre {
    double rate;
    double hertz[TIMBRE_BANDS], power[TIMBRE_BANDS], loudness[TIMBRE_BANDS];
} timbre;

// Of the start of a clip. The caller frees it.
timbre *timbre_measure(const clip *audio);
// What the filter multiplies the RMS level by, where that is most.
double timbre_filter_gain(const timbre *self, const tone_filter *filter);

enum { TIMBRE_MOMENTS = 8 };

// How loud each band is at some points of a note.
typedef struct filtered_timbre {
    const timbre *plain;
    bool moves;
    double frames; // that the points span
    float loudness[TIMBRE_MOMENTS][TIMBRE_BANDS];
    double power[TIMBRE_MOMENTS];
} filtered_timbre;

// `filter` may be NULL, here and below.
void timbre_filter(const timbre *self, const tone_filter *filter, double frames,
                   filtered_timbre *out);
// How far another filter is from it at the worst point, in decibels. That is the difference in
// level, or if more the mean over the bands, each of which counts by its loudness.
double timbre_distance(const filtered_timbre *wanted, const tone_filter *other);
