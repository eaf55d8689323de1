// Songs as a kind of sound in the bank compiler, for both the PlayStation and the Dreamcast.
#pragma once

#include "targets/sampled/sampled.h"
#include "targets/sampled/song/slots.h"

extern const sampled_kind SAMPLED_SONG;

// The rest is private to this directory.

typedef struct compiled_song {
    sampled_sound *sound;
    position at; // of its source in the project
    score *music;
    sample_pool *pool;    // of its own samples; songs_share_samples() may give it another song's
    double mean_energy;   // of the samples that can be loaded with it
    sample_recipe recipe; // of its instruments, less what depends on each
    uint32_t chip[SAMPLED_MOST_CHIP_WORDS];
    slot_plan plan;
    uint32_t end;      // the tick by which its last note has died away
    double loudest;    // the gain at which its loudest note must be played
    double lowered_db; // to keep it from clipping
} compiled_song;

typedef struct song_collection {
    GPtrArray *songs;  // compiled_song
    GHashTable *fonts; // by path; NULL for one that could not be read
} song_collection;

// NULL if the project has no songs for this machine.
static inline song_collection *songs_of(const sampled_build *build)
{
    return build->kind_state[KEYON_KIND_SONG];
}

// ---- filters.c ----

// Decides the filter that each instrument sample is stored with. It comes before the sharing.
void songs_settle_filters(const sampled_build *build);

// ---- sharing.c ----

// Makes songs that can be loaded together play one copy of each sample that they have in common.
void songs_share_samples(const sampled_build *build);

// ---- samples.c: adds the instruments to the build, and writes each sound's data ----

void songs_compile(sampled_build *build);

// ---- sequence.c: writes a song in the player's format, runtime/engine/song_format.h ----

// How an instrument's sample went into the bank.
typedef struct stored_sample {
    uint32_t sample; // among the song's own
    double cents;    // how far the stored sample's rate is above the instrument's
    double gain;
} stored_sample;

// Fills in the sound's data, and the song's `end` and `loudest`. `stored` maps each
// instrument_sample to its stored_sample, and `envelopes` is a cache from bytes_table_new() that
// songs share. False if the song has more patches than the format holds.
bool sequence_write(compiled_song *song, const sampled_song_chip *chip, GHashTable *stored,
                    GHashTable *envelopes);

// ---- report.c ----

void songs_describe(sampled_build *build);
void songs_write_header(const sampled_build *build, GString *header);
void songs_write_budget(const sampled_build *build, GString *budget);
