// A tune as it is written, in fractions of a whole note. Private to the notes reader.
#pragma once

#include "music/notes.h"

// Every usual length, with its dots, triplets and quintuplets, is a whole number of these.
enum { SCORE_TICKS_PER_WHOLE = 256 * 9 * 5 * 7, SCORE_MOST_VOICES = 8 };

typedef struct score_note {
    int64_t start, length;
    double gate, decibels;
    int pitch;
    unsigned voice, place_in_chord;
    size_t offset;
} score_note;

typedef struct score_tempo {
    int64_t start;
    double quarters_per_minute;
} score_tempo;

typedef struct score {
    GArray *notes;  // score_note
    GArray *tempos; // score_tempo, in any order
    int64_t length;
    int64_t loop_start; // negative without a mark
} score;

// Gives each note its time and its part.
tune *score_perform(const score *written);
