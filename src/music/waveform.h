// The instrument samples that a bank's songs share, and what the songs ask of each.
#pragma once

#include "music/envelope.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// A SoundFont's low-pass filter. The SPU has none, so it is applied to the sample.
typedef struct tone_filter {
    double cutoff; // cents above 8.176 Hz
    double resonance_db;
    double sweep_cents;
    envelope sweep;
} tone_filter;

typedef struct waveform_source {
    const char *name;
    const int16_t *frames;
    uint32_t length;     // a loop runs to the end
    uint32_t loop_start; // equal to `length` where there is no loop
    double rate;
    const tone_filter *filter; // may be NULL
} waveform_source;

typedef struct waveform {
    char *name;
    float *frames;
    uint32_t length, loop_start;
    double rate;
    bool has_filter;
    tone_filter filter;
    float *levels; // RMS, a value for each stretch of frames
    double peak;

    // Gathered by waveform_add_use():
    double energy;    // of every note that plays it
    double cents_sum; // these two are weighted by energy
    double seconds_sum;
    double lowest_cents, highest_cents; // the first is of notes' starts
    double reach;                       // in frames
} waveform;

typedef struct waveform_pool waveform_pool;

waveform_pool *waveform_pool_new(void);
void waveform_pool_free(waveform_pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(waveform_pool, waveform_pool_free)

// Copies the source, unless the pool has the same frames under much the same filter.
waveform *waveform_pool_add(waveform_pool *pool, const waveform_source *source);
// Every waveform, in the order of arrival.
const GPtrArray *waveform_pool_list(const waveform_pool *pool);

static inline bool waveform_loops(const waveform *wave)
{
    return wave->loop_start < wave->length;
}

// The RMS level near a position, which may be past the end.
double waveform_level_at(const waveform *wave, double frame);
void waveform_add_use(waveform *wave, double energy, double cents, double highest_cents,
                      double seconds);

// A waveform as it goes to the encoder: filtered, cut to what is played and at full scale.
typedef struct waveform_take {
    float *frames; // the caller frees them
    uint32_t length, loop_start;
    double typical_cents; // the pitch at which it is mostly heard
    double gain;          // restores its level
} waveform_take;

waveform_take waveform_render(const waveform *wave);
