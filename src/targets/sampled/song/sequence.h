// Writes a score in the player's format; see runtime/engine/song_format.h.
#pragma once

#include "targets/sampled/sampled.h"
#include "targets/sampled/song/slots.h"

// How a sample went into the bank.
typedef struct stored_sample {
    uint32_t sample;      // among the song's own
    double typical_cents; // how far the stored sample's rate is above the instrument's
    double gain;
} stored_sample;

typedef struct sequence_setup {
    const score *song;
    const slot_plan *plan;
    GHashTable *stored; // from instrument_sample to stored_sample
    double cents;       // by which to transpose it
    const sampled_song_chip *chip;
    GHashTable *envelopes; // fitted envelopes, kept between songs; from sequence_table_new()
} sequence_setup;

GHashTable *sequence_table_new(void);

// NULL if the song has more patches than the format holds. `gain` is set to what the loudest
// note must be played at.
GByteArray *sequence_write(const sequence_setup *setup, double *gain);
