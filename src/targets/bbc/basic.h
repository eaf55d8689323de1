// SOUND and ENVELOPE statements, as they are pasted from a BBC BASIC listing.
#pragma once

#include "targets/bbc/bank.h"

// Gives `sound` the listing's notes. Its envelopes are its own, and else the bank's shared ones.
void bbc_read_basic(bbc_bank *bank, bbc_sound *sound, diagnostics *diag);

// Reads a listing that may hold only ENVELOPE statements.
void bbc_read_envelopes(const source_span *listing, bbc_envelope_set *set, diagnostics *diag);
