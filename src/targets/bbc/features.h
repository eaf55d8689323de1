// Which parts of the driver a project needs.
#pragma once

#include "targets/bbc/bank.h"

// Sounds that can never overlap get a smaller driver; see runtime/bbc/solo.s.
typedef enum bbc_solo { BBC_NOT_SOLO, BBC_SOLO_NOTES, BBC_SOLO_VGM } bbc_solo;

typedef struct bbc_features {
    bool queues, flushes, syncs, holds;
    bool several_notes, several_channels, any_channel; // in one sound
    bool slides, pitch_table;
    bool buses, banks, paging;
    unsigned needs; // BBC_NEEDS_ODD_WAITS and so on
    bbc_solo solo;
    unsigned solo_channel;
} bbc_features;

bbc_features bbc_find_features(const bbc_bank *bank, const bbc_settings *settings);
// Gives the assembler those, and the first ID of each kind of sound.
void bbc_define_features(asm6502 *assembler, const bbc_bank *bank, const bbc_settings *settings);
