// What a module did when it was played: each stretch in which a voice ran through a sample.
#pragma once

#include "music/module/player.h"
#include "music/score.h"

typedef struct timed_output {
    uint32_t tick;
    voice_output heard;
} timed_output;

typedef struct sample_play {
    const module_sample *sample;
    unsigned number; // of the instrument or sample
    unsigned channel;
    sample_cursor from;
    uint32_t start, end;
    unsigned octaves; // see play_octaves_too_high()
    GArray *outputs;  // timed_output, for each tick at which something changed
} sample_play;

static inline timed_output *play_output(const sample_play *play, unsigned index)
{
    return &g_array_index(play->outputs, timed_output, index);
}

// ---- performance.c ----

// Plays the requested subsong, and gives the score its length, loop, tempos and cues. Returns the
// sample_plays, or NULL after reporting what is wrong.
GPtrArray *module_perform(const module *tune, const import_request *request, score *song);

// Adds a copy with no outputs.
sample_play *plays_add(GPtrArray *plays, sample_play play);

// ---- play_splitting.c ----

// Ends a play at a tick within it, and adds another that goes on from there.
sample_play *play_split(const module *tune, const score *song, GPtrArray *plays, sample_play *play,
                        uint32_t tick);
// For a chip that holds only so many frames of a sample, plays long ones in pieces.
void plays_split_long(const module *tune, const score *song, GPtrArray *plays,
                      uint32_t most_frames);

// ---- play_samples.c ----

// The chips cannot start within a sample, nor play one backward. So each way in which a module's
// sample is played becomes an instrument sample of its own.
typedef struct play_samples play_samples;

play_samples *play_samples_new(const module *tune, const import_request *request);
void play_samples_free(play_samples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(play_samples, play_samples_free)

// For one side of a stereo sample, or side 0 of any other. False after reporting an error.
bool play_instrument(play_samples *samples, const score *song, const sample_play *play,
                     unsigned side, instrument *made);
// By how many octaves its sample's rate has to be lowered for the chips to reach its pitch.
unsigned play_octaves_too_high(const sample_play *play);
// How far a voice's rate is above the own rate of the play's instrument sample.
double play_cents(const sample_play *play, double hertz);
// The highest rate, in frames a second, at which the chips can play its instrument.
double play_fastest_hertz(const sample_play *play);

// ---- play_filter.c ----

// Returns `unfiltered` if the filter stays open.
instrument_sample *play_through_filter(sample_pool *pool, const score *song,
                                       const sample_play *play, instrument_sample *unfiltered);
