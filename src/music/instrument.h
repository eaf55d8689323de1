// What plays a note: a sample, or a table for a chip that makes its own tones.
#pragma once

#include "music/chip_table.h"
#include "music/instrument_sample.h"

typedef struct instrument {
    const chip_table *table;   // NULL if the format gave a sample
    instrument_sample *sample; // NULL if it gave a table, until that is rendered
    double root;               // the absolute pitch that the sample has at its own rate
    bool is_drum;              // its notes have no pitch that a listener would follow
    envelope shape;            // of the sample's volume
    double vibrato_delay, vibrato_hertz;
    double cents_before; // for a table that slides: how far the note before is above this one
} instrument;

// Plays a table, which must outlast it.
static inline instrument instrument_of_table(const chip_table *table)
{
    return (instrument){table, .is_drum = table->is_drum};
}
