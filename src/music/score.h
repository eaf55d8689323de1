// A song as notes in time, whichever kind of file it came from and whichever chip will play it.
// Programs, controllers, pedals and tracker effects are gone: each note carries their result.
#pragma once

#include "base/diagnostics.h"
#include "music/waveform.h"

enum {
    SCORE_MOST_SECONDS = 2 * 60 * 60,
    SCORE_MOST_NOTES = 1000000,
    SCORE_MOST_TRACKS = 32,
    SCORE_MOST_MARKERS = 4000,
};
#define SCORE_NEVER UINT32_MAX

typedef struct note_state {
    uint32_t tick; // from when it holds
    double left, right;
    double cents; // above the waveform's own rate
    double vibrato_cents;
} note_state;

typedef struct score_note {
    waveform *wave;
    envelope shape;
    double vibrato_delay, vibrato_hertz;
    double reverb; // 0 to 1
    unsigned track;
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
    GPtrArray *ignored; // phrases, each once
    uint32_t length;    // as written; notes may ring on past it
    uint32_t loop_start, loop_end;
    bool has_loop;        // without one, the two above span the song
    bool has_ragged_loop; // its end is unmarked, and not where its start is in the bar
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

double score_seconds(const score *song, uint32_t tick);
// The first tick that is not before `seconds`.
uint32_t score_tick_at(const score *song, double seconds);
// The RMS level of a note as it would be heard, both sides together.
double score_note_level(const score *song, const score_note *note, uint32_t tick);

// For the readers. Tempos and each note's states are added in order of time.
void score_set_tempo(score *song, uint32_t tick, double tick_seconds);
void score_add_cue(score *song, uint32_t tick, cue_kind kind);
void score_add_marker(score *song, uint32_t tick, const char *name);
void score_ignore(score *song, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The note lasts until it is released or cut. It stays in place until another is added.
score_note *score_add_note(score *song, waveform *wave, const note_state *first);
void note_set_state(score_note *note, const note_state *state);
void note_cut(score_note *note, uint32_t tick);
// Ends each note where it can no longer be heard, drops those that never can, puts everything in
// order of time and tells the waveforms how they are used.
void score_finish(score *song);
