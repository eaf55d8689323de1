// A SoundFont's low-pass filter. Not every chip has one, so it is applied to the sample.
#pragma once

#include "audio/clip.h"
#include "music/envelope.h"

enum { FILTER_MOVES = 64, FILTER_OPEN_CENTS = 13500 };

// Cutoffs are in cents above 8.176 Hz. It has no padding, so equal filters have equal bytes.
typedef struct tone_filter {
    double pitch; // cents above its own at which the sample is played, which sets the time's scale
    double cutoff, resonance_db;
    double sweep_cents;
    envelope sweep;
    double lfo_cents;
    lfo_wave wobble;
    double move_seconds;         // between the moves, or 0 for none
    int16_t moves[FILTER_MOVES]; // cents that controllers add as the note goes on

    // A loop can have only one cutoff. See tone_filter_hold().
    double still_seconds, still_cutoff;
} tone_filter;

double tone_filter_cutoff(const tone_filter *filter, double seconds);
// One that stays as this one is at that time.
tone_filter tone_filter_at(const tone_filter *filter, double seconds);
bool tone_filter_moves(const tone_filter *filter);
// Whether it never closes enough to be heard.
bool tone_filter_is_open(const tone_filter *filter);
// Makes it glide, by `seconds`, to the mean of what it would do from then until `end`, and stay.
void tone_filter_hold(tone_filter *filter, double seconds, double end);
// What it multiplies the power by in a band of this share of its centre frequency.
double tone_filter_response(double hertz_over_cutoff, double damping, double width);
double tone_filter_damping(const tone_filter *filter);
// Filters a clip that is at the sample's own rate. It must be held by the start of any loop.
void tone_filter_apply(const tone_filter *filter, clip *audio);
