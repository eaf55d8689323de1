// Writes a score in the player's format; see runtime/engine/song_format.h.
#pragma once

#include "targets/sampled/sampled.h"
#include "targets/sampled/song/slots.h"

// How a waveform went into the bank.
typedef struct stored_waveform {
    uint32_t sample;      // among the song's own
    double typical_cents; // the pitch that the sample has when it is played as it is
    double gain;
} stored_waveform;

typedef struct sequence_setup {
    const score *song;
    const slot_plan *plan;
    GHashTable *stored; // from waveform to stored_waveform
    double cents;       // by which to transpose it
    const sampled_song_chip *chip;
    GHashTable *envelopes; // remembers conversions between songs; from sequence_table_new()
} sequence_setup;

GHashTable *sequence_table_new(void);

// NULL if the song has more patches than the format holds. `gain` is set to what the loudest
// note must be played at.
GByteArray *sequence_write(const sequence_setup *setup, double *gain);
