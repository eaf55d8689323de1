// What the arranger's steps work on: a score as plain notes on its own grid, by who plays them.
#pragma once

#include "music/built_in.h"
#include "targets/tonal/arranger/beats.h"

enum { OCTAVE = 12 };

typedef enum role {
    ROLE_MELODY,
    ROLE_BASS,
    ROLE_HARMONY,
    ROLE_DRUMS,
    ROLE_COUNT,
    ROLE_DOUBLING = ROLE_COUNT, // another source plays the same note, and that one was taken
    ROLE_NONE,
} role;

// A track of a MIDI file on one channel and program, or an instrument of a module.
typedef struct source {
    char *name;
    unsigned index;
    const score_note *first; // which has its track and program
    bool is_drums;
    bool is_omitted;         // by the keys, or because it is a sound effect
    const chip_table *table; // that the keys give it, or NULL
    GArray *notes;           // draft_note, by start and then from the highest key down
    int middle_key;          // the median
    double decibels;         // the median
    double sample_seconds;   // in a module, as in a sample_reading
} source;

// A stretch of a score's note that stays on one semitone.
typedef struct draft_note {
    const score_note *written;
    source *from;
    uint32_t start_tick, end_tick;
    int start, end; // in pulses; only the start is on the grid
    int key;
    double cents;           // that were added to the written pitch to find it
    const chip_table *drum; // that it is, if its source is taken as drums
    double decibels;        // below the song's loudest note
    role taken_for;         // by a line
    role played_as;         // in the end
} draft_note;

typedef struct draft {
    const score *song;
    beat_map beats;
    beat_grid grid;
    GPtrArray *sources;
    int length;  // in pulses
    bool is_cut; // short of the song's
} draft;

// `step` is as for beat_grid_learn().
draft *draft_new(const score *song, int step);
void draft_free(draft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(draft, draft_free)

static inline source *source_at(const draft *self, unsigned index)
{
    return self->sources->pdata[index];
}

static inline draft_note *draft_note_at(const source *from, unsigned index)
{
    return &g_array_index(from->notes, draft_note, index);
}

static inline bool draft_is_module(const draft *self)
{
    return self->song->program_names->len;
}

static inline unsigned pitch_class(int key)
{
    return (unsigned)(key % OCTAVE + OCTAVE) % OCTAVE;
}

// A key for a hash table, the same for notes that double each other.
static inline void *doubling_key(const draft_note *note)
{
    return GUINT_TO_POINTER((unsigned)note->start * OCTAVE + pitch_class(note->key));
}

// The first of a source's notes that starts at `pulse` or later.
unsigned source_find(const source *from, int pulse);
// The value that this share of `values`, which are doubles, lie below. Sorts them.
double quantile(GArray *values, double share);

// ---- strokes.c ----

// Adds to `notes` the plain notes that a listener hears in one that bends, slides or arpeggiates.
// `cents` is added to its pitch first.
void add_strokes(const score *song, const score_note *written, double cents, GArray *notes);

// ---- samples.c: what a module does not say about its samples ----

typedef struct sample_reading {
    bool is_drum;
    const chip_table *drum;
    double seconds; // until it has died away; infinite if it loops
    double cents;   // to add to its notes' pitches, which puts them on semitones
    int third;      // as in a heard_pitch
} sample_reading;

// From each instrument_sample that the song plays to a sample_reading.
GHashTable *read_samples(const score *song);

// ---- partials.c ----

typedef struct heard_pitch {
    double cents; // absolute, or 0 if it has no pitch; of a chord, its root
    int third;    // in semitones, if it is a major or minor chord; or else 0
} heard_pitch;

// Of a sample played at `rate`. `by_period` is the pitch at which it repeats, or 0 if it does not.
heard_pitch hear_pitch(const instrument_sample *sample, double rate, double by_period);

// ---- programs.c: General MIDI ----

// NULL for a program that has a pitch.
const chip_table *drum_of_program(unsigned program);
bool is_sound_effect(unsigned program);
// How much likelier than usual a source is to have a role, going by its program and its name.
double source_leaning(const draft *self, const source *from, role wanted);
// The name of the built-in instrument that stands in for a source.
const char *source_instrument(const draft *self, const source *from, role played_as);
