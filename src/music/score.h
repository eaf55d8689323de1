// A piece of music as notes in time, whichever format it came from and whichever chip will play it.
// Programs, controllers, pedals and tracker effects are gone: each note carries their result.
#pragma once

#include "base/source_span.h"
#include "music/instrument.h"

enum {
    SCORE_MOST_SECONDS = 2 * 60 * 60,
    SCORE_MOST_NOTES = 1000000,
    SCORE_MOST_TRACKS = 32,
    SCORE_MOST_MARKERS = 4000,
};
#define SCORE_NEVER UINT32_MAX

// Pitches are absolute, in cents above MIDI's note 0: middle C is 6,000.
enum { CENTS_PER_SEMITONE = 100, MIDDLE_C_CENTS = 6000 };

typedef struct note_state {
    uint32_t tick;      // it holds from here to the next state
    double left, right; // gains
    double pitch;
    double vibrato_cents;
} note_state;

typedef struct score_note {
    instrument instrument;
    double reverb; // 0 to 1
    unsigned track;
    unsigned program; // General MIDI's, or else an index into the score's `program_names`
    unsigned key;     // as struck in a MIDI file, where it tells the drums apart
    unsigned channel; // MIDI's, from 0
    uint32_t key_up;  // which a pedal may put before `release`; SCORE_NEVER if there is no key
    unsigned part;    // see the score's `part_count`
    size_t offset;    // in the score's `text`
    uint32_t start, release, end;
    bool is_cut;    // it is still audible at `end`, and has to be silenced there
    GArray *states; // note_state; the first is at `start`
} score_note;

typedef enum cue_kind { CUE_BAR, CUE_BEAT, CUE_MARKER } cue_kind;

typedef struct score_cue {
    uint32_t tick;
    cue_kind kind;
    unsigned marker;
} score_cue;

typedef struct score_tempo {
    uint32_t tick;
    double seconds, tick_seconds;
} score_tempo;

typedef struct score {
    GArray *notes;  // score_note
    GArray *tempos; // score_tempo, the first at tick 0
    GArray *cues;   // score_cue
    GPtrArray *track_names, *marker_names;
    GPtrArray *program_names; // a module's instruments, which may be ""; empty for General MIDI
    GPtrArray *ignored;       // for the report: what the file asks for and the score cannot hold
    uint32_t length;          // as written; notes may ring on past it
    uint32_t loop_start, loop_end;
    bool has_loop;        // without one, the two above span the song
    bool is_cut_at_end;   // notes outlast `length` only to ring on into the loop's next pass
    bool has_ragged_loop; // the loop has no marked end, and is not a whole number of bars

    // A part is a line of notes for one channel, on which any that overlap make an arpeggio. Drums
    // need none. 0 if the format leaves it to the compiler to share out the channels.
    unsigned part_count;
    bool has_absolute_levels; // a gain of 1 means a chip's full volume, however quiet the rest is
    source_span text;         // that the notes were written in; for a binary file, only `at` is set
    GBytes *file;             // keeps a file's text alive
} score;

score *score_new(void);
void score_free(score *song);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(score, score_free)

static inline score_note *score_note_at(const score *song, unsigned index)
{
    return &g_array_index(song->notes, score_note, index);
}

static inline note_state *note_state_at(const score_note *note, unsigned index)
{
    return &g_array_index(note->states, note_state, index);
}

// Where a note was written, as nearly as its format can say.
position score_note_position(const score *song, const score_note *note);
const note_state *note_state_on(const score_note *note, uint32_t tick);
// Both sides together.
double note_state_gain(const note_state *state);
// How far a state is above the pitch that the note's sample has at its own rate.
static inline double note_sample_cents(const score_note *note, const note_state *state)
{
    return state->pitch - note->instrument.root;
}

// For sorting ticks, or structs whose first member is one.
int compare_ticks(const void *a, const void *b);
double score_seconds(const score *song, uint32_t tick);
// The first tick that is not before `seconds`.
uint32_t score_tick_at(const score *song, double seconds);
// The RMS level of a note that plays a sample, as it would be heard, both sides together.
double score_note_level(const score *song, const score_note *note, uint32_t tick);

// For the importers. Tempos and each note's states are added in order of time.
void score_set_tempo(score *song, uint32_t tick, double tick_seconds);
void score_add_cue(score *song, uint32_t tick, cue_kind kind);
void score_add_marker(score *song, uint32_t tick, const char *name);
void score_ignore(score *song, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The note lasts until it is released or cut. It stays in place until another is added.
score_note *score_add_note(score *song, instrument played, const note_state *first);
void note_set_state(score_note *note, const note_state *state);
void note_cut(score_note *note, uint32_t tick);
// For score_import(). Ends each note where it can no longer be heard, drops those that never can,
// sorts the rest by start and then by part, and tells the samples how they are used.
void score_finish(score *song);
