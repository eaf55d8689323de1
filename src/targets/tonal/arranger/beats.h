// A song's own pulse, in which the arranger counts time so that what repeats comes out the same.
#pragma once

#include "music/score.h"

enum { PULSES_A_BEAT = 48 };

typedef struct beat_map {
    const score *song;
    GArray *ticks; // double: where each beat starts, and then where the last ends
    GArray *bars;  // int: in pulses, the same
} beat_map;

void beat_map_init(beat_map *beats, const score *song);
void beat_map_clear(beat_map *beats);

static inline unsigned beat_count(const beat_map *beats)
{
    return beats->ticks->len - 1;
}

static inline int bar_start(const beat_map *beats, unsigned bar)
{
    return g_array_index(beats->bars, int, bar);
}

double pulse_at_tick(const beat_map *beats, uint32_t tick);
double seconds_at_pulse(const beat_map *beats, double pulse);
// How many pulses make `seconds` at the tempo of that place.
double pulses_in(const beat_map *beats, int pulse, double seconds);

// Where in the beat a song likes its notes to start.
typedef struct beat_grid {
    double liking[PULSES_A_BEAT]; // a logarithm of likelihood
    double spread_seconds;        // of its notes about those places
    bool is_triple;               // it divides the beat in three more than in two or four
} beat_grid;

// `onsets` holds doubles, in pulses. A `step` other than 0 allows only its multiples.
beat_grid beat_grid_learn(const beat_map *beats, const GArray *onsets, int step);
int beat_grid_snap(const beat_grid *grid, const beat_map *beats, double pulse);
