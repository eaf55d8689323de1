// The instrument samples that a bank's songs share, and what the songs ask of each.
#pragma once

#include "music/timbre.h"

typedef struct sample_frames {
    const char *name;
    const int16_t *frames;
    uint32_t length;     // a loop runs to the end
    uint32_t loop_start; // equal to `length` where there is no loop
    double rate;
} sample_frames;

typedef struct instrument_sample {
    char *name;
    const char *content; // alike for samples of different pools that one pool would have joined
    float *frames;
    GBytes *spu_blocks; // that a VAB's frames were decoded from; or NULL
    uint32_t length, loop_start;
    double rate;
    float *levels; // RMS, a value for each stretch of frames
    double peak;
    double hertz; // see instrument_sample_hertz(); negative until it is asked for

    // A filtered sample shares its frames and levels with the unfiltered one.
    const char *unfiltered_content;
    const timbre *timbre; // NULL until it is filtered
    bool has_filter;
    tone_filter filter;
    double filter_gain;
    double loud_frames;     // for which its longest note is loud enough for the filter to matter
    bool is_settled;        // share_filters() has given it the filter that it will be stored with
    double filter_error_db; // how far that is from the one that it wanted

    // How it is played, gathered by score_finish(). Cents count from its own pitch.
    double energy;                 // of every note that plays it
    double cents_sum, seconds_sum; // of those notes, each multiplied by its energy
    double lowest_cents;           // at which a note starts
    double highest_cents;          // that a note reaches
    double frames_played;          // by the note that gets furthest
} instrument_sample;

typedef struct sample_pool sample_pool;

sample_pool *sample_pool_new(void);
void sample_pool_free(sample_pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sample_pool, sample_pool_free)

// Copies the source, unless the pool has the same frames.
instrument_sample *sample_pool_add(sample_pool *pool, const sample_frames *source);
// One of the pool's unfiltered samples, through a filter.
instrument_sample *sample_pool_filter(sample_pool *pool, instrument_sample *unfiltered,
                                      const tone_filter *filter);
// Lets `self` stand for another of the same content, by adding how that one is played.
void instrument_sample_absorb(instrument_sample *self, const instrument_sample *other);

static inline bool instrument_sample_loops(const instrument_sample *self)
{
    return self->loop_start < self->length;
}

// The pitch that it is heard to have at its own rate, or 0 if it has none.
double instrument_sample_hertz(instrument_sample *self);
// The RMS level near a position, which may be past the end.
double instrument_sample_level_at(const instrument_sample *self, double frame);

// How long it would be rendered with this filter, which may be NULL, if notes got this far into it.
uint32_t instrument_sample_kept_frames(const instrument_sample *self, const tone_filter *filter,
                                       double frames_played);
// The sample as it goes to the encoder: filtered, cut to what is played and at full scale. The
// clip's rate is that of its typical note. Playing it at `gain` undoes the change of level.
clip *instrument_sample_render(const instrument_sample *self, double *gain);
