// Notes, envelopes and scripts as the driver reads them, whether from its binary or from a bank.
#pragma once

#include "targets/bbc/bank.h"

enum { BBC_NOTE_CELLS = 5, BBC_ENVELOPE_CELLS = 4, BBC_ENVELOPE_ROWS = 4 };

// A note's last cell has a column only where this is so.
static inline bool bbc_has_many_frames(const bbc_bank *bank)
{
    return bank->frames->len > BBC_FRAMES_IN_VOICE;
}

// Where in the driver's tables each of the project's envelopes is.
typedef struct bbc_envelope_places {
    uint8_t of[BBC_MOST_ENVELOPES];
} bbc_envelope_places;

// Those that are in the binary.
bbc_envelope_places bbc_place_own_envelopes(const bbc_bank *bank);

// These append a row's cells for each note, and for each phase.
void bbc_append_notes(GByteArray *rows, const bbc_bank *bank, const bbc_sound *sound,
                      const bbc_envelope_places *places, bool uses_osword);
void bbc_append_envelope_rows(GByteArray *rows, const bbc_envelope *envelope);

// These append bytes that can lie anywhere, for a driver that has banks.
void bbc_append_script(GByteArray *bytes, const bbc_script *script);
void bbc_append_music(GByteArray *bytes, const bbc_sound *sound);
// As a VGM header has it.
unsigned bbc_vgm_length(const bbc_sound *sound);
