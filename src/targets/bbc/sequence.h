// The stages by which a tune becomes a sequence. runtime/bbc/sequence.s describes the bytes.
#pragma once

#include "targets/bbc/tune.h"
#include "targets/tonal/repeats.h"

enum { BBC_MOST_ROWS = 0x8000 };

// ---- Rows: a level or a pitch for each tick of a note

typedef struct bbc_rows bbc_rows;

// A level is 0 to 15. A pitch is its semitones as a byte, above four bits of fraction.
bbc_rows *bbc_rows_new(bool of_pitch);
void bbc_rows_free(bbc_rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bbc_rows, bbc_rows_free)

// Asks for rows that start with these values, and returns a number for the request. Those of one
// `family` get the same rows if they can.
unsigned bbc_rows_request(bbc_rows *rows, const void *family, const GArray *values);
// Makes as few rows as serve every request. False if they cannot fit the machine.
bool bbc_rows_settle(bbc_rows *rows);
unsigned bbc_first_row(const bbc_rows *rows, unsigned request_number);
// Returns the address of each row.
GArray *bbc_rows_append(const bbc_rows *rows, GByteArray *bytes);

// ---- Notes, as the player has them

typedef struct bbc_played_note {
    double at;                // in ticks
    unsigned key, volume;     // as in their operations
    unsigned levels, pitches; // requests for rows
    unsigned release;         // sixteenths of a step in each tick
    int held;                 // ticks until that starts, or 0 if the player is not to release it
    long ticks;               // until it is silent or replaced
} bbc_played_note;

typedef struct bbc_sequence {
    bbc_tune *tune;
    bbc_rows *levels, *pitches;
    GArray
        *notes[BBC_CHANNELS]; // bbc_played_note, the first at tick 0; empty for an unused channel
} bbc_sequence;

// `room` is the ticks until the channel's next note.
bbc_played_note bbc_play_strike(bbc_sequence *sequence, const bbc_strike *strike, long room);
bbc_played_note bbc_play_silence(bbc_sequence *sequence);

// ---- Tracks

typedef enum bbc_op {
    BBC_OP_RETURN,
    BBC_OP_CALL,
    BBC_OP_JUMP,
    BBC_OP_HOLD,
    BBC_OP_END,
    BBC_OP_LENGTH,
    BBC_OP_FRACTION,
    BBC_OP_GATE,
    BBC_OP_LEVELS, // its operand is a row, in 16 bits, and a release above
    BBC_OP_PITCHES,
    BBC_OP_VOLUME = 0x10,
    BBC_OP_NOTE = 0x20,
    BBC_OP_PHRASE = 0x80,
} bbc_op;

void bbc_append_op(token_table *tokens, GArray *line, unsigned op, unsigned operand);
// `lines` has two for each channel: what comes before the loop, and the loop or the rest.
GByteArray *bbc_pack_sequence(const bbc_sequence *sequence, const token_table *tokens,
                              GPtrArray *lines);
