// Finds the shapes that a song's notes have in common, such as an instrument's envelope, and
// stores each once as a curve.
#pragma once

#include <glib.h>
#include <stdbool.h>

// What a curve moves. Values are in the player's units, but need not be whole.
typedef enum lane { LANE_LEVEL, LANE_PAN, LANE_PITCH, LANES } lane;

// Part of a plan: a curve that plays some steps, or else one plain change.
typedef struct lane_move {
    unsigned first, steps; // `steps` is 0 for a plain change
    unsigned offset;       // in the book's bytes
    int base;              // a curve's scale or shift
} lane_move;

typedef struct lane_plan {
    GArray *moves; // lane_move
    int *played;   // the value that the moves give at each step
} lane_plan;

typedef struct curve_book curve_book;

curve_book *curve_book_new(void);
void curve_book_free(curve_book *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(curve_book, curve_book_free)

// How to follow `wanted`, a value for each step, from the value `held`. Step 0 is never a curve's.
// Equal requests get equal plans, so passages that repeat still do. The book owns the plan. It is
// smallest if the longest notes are planned first.
const lane_plan *curve_book_plan(curve_book *book, lane kind, int held, const float *wanted,
                                 unsigned count);
const GByteArray *curve_book_bytes(const curve_book *book);

// As the operand of SONG_BEND.
void append_bend(GByteArray *bytes, int change);
