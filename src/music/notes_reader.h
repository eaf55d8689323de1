// What the two halves of the `notes` importer share: notes.c, and notes_chords.c for the words
// that take time.
#pragma once

#include "music/importers.h"
#include "music/score.h"

enum {
    // Every usual length, with its dots, triplets and quintuplets, is a whole number of ticks.
    TICKS_PER_WHOLE = 256 * 9 * 5 * 7,
    TICKS_PER_QUARTER = TICKS_PER_WHOLE / 4,
    MOST_WHOLES = 50000, // keeps ticks within 32 bits
    MOST_VOICES = 8,
    DEFAULT_TEMPO = 120,
    MOST_WORDS = 200000, // with repeats played out
    MOST_NESTING = 8,
    MOST_PASSES = 999,
    MOST_DOTS = 2,
    SHORTEST_LENGTH = 96,
    HIGHEST_PITCH = 127,
};

// What carries over from note to note within a voice.
typedef struct note_style {
    uint32_t length;
    double gate, decibels;
    int transpose;
    const chip_table *table;
    bool is_skipped; // on this machine
} note_style;

typedef struct notes_voice {
    note_style style;
    uint32_t now;
    unsigned chord_start, chord_size; // its latest notes, for a tie; none after a rest
    uint32_t chord_length;
    double chord_gate;
    unsigned widest_chord; // without its drums
    bool has_begun, has_drums;
} notes_voice;

typedef struct notes_repeat {
    const char *start;
    note_style style;
    int pass;
} notes_repeat;

typedef struct notes_reader {
    const import_request *request;
    const char *text;
    diagnostics *diag;
    bool failed, has_skipped;
    const char *word, *next;
    score *song;
    GArray *tempos; // score_tempo, in the order of writing
    notes_voice voices[MOST_VOICES], *current;
    notes_repeat repeats[MOST_NESTING];
    unsigned depth;
} notes_reader;

position notes_word_position(const notes_reader *in);
// Reports the present word, followed by `problem`. Returns false.
bool notes_fail(notes_reader *in, const char *problem);

// The instrument of that name, or NULL after reporting that there is none or that it is a drum.
const chip_table *notes_find_instrument(notes_reader *in, const char *name);
// A note, a drum, a chord of them, a rest or a tie.
void notes_read_chord(notes_reader *in);
