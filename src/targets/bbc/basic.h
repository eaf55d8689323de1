// Sounds from BBC BASIC, which is run at build time.
#pragma once

#include "targets/bbc/bank.h"

// Gives `sound` the listing's notes, and their ticks if it needs them. Its envelopes are its own,
// and else the bank's shared ones.
void bbc_read_basic(bbc_bank *bank, bbc_sound *sound, diagnostics *diag);

// Reads a listing that may make no sound, for its envelopes.
void bbc_read_envelopes(const source_span *listing, bbc_envelope_set *set, diagnostics *diag);

// Turns notes with ticks into a script that plays them `passes` times, or for ever if that is 0.
// Leaves one of each different note.
void bbc_write_listing(bbc_sound *sound, unsigned passes, diagnostics *diag);
// Gives each sound that has such a script its slot in the driver.
void bbc_choose_listing_slots(bbc_bank *bank);
