// What plays a note: a sample, or a table for a chip that makes its own tones.
#pragma once

#include "music/instrument_sample.h"

// The level of a square wave through a note. The last row holds until the note is released.
typedef struct chip_table {
    double row_seconds;
    unsigned row_count;
    const double *decibels;
} chip_table;

// The second starts louder than it holds, so that a repeated note is heard without a gap.
extern const chip_table HELD_TONE, STRUCK_TONE;

typedef struct instrument {
    const chip_table *table;   // NULL if the format gave a sample
    instrument_sample *sample; // NULL if it gave a table, until instrument_render_table()
    double root;               // the absolute pitch that the sample has at its own rate
    bool is_drum;              // its notes have no pitch that a listener would follow
    envelope shape;            // of the sample's volume
    double vibrato_delay, vibrato_hertz;
} instrument;

double chip_table_decibels(const chip_table *table, double seconds);
// Gives an instrument a sample of its table, for notes near `pitch`.
void instrument_render_table(instrument *self, double pitch, sample_pool *pool);
