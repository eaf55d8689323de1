// The bank's envelopes as the operating system takes them.
#pragma once

#include "targets/bbc/bank.h"

// The operating system's number for each of the bank's envelopes. They share numbers if need be.
typedef struct bbc_slots {
    uint8_t numbers[BBC_MOST_ENVELOPES];
    unsigned count;
} bbc_slots;

bbc_slots bbc_choose_slots(const bbc_bank *bank);

enum { BBC_ENVELOPE_BLOCK_BYTES = 1 + sizeof(bbc_envelope) };
void bbc_envelope_block(const bbc_bank *bank, const bbc_slots *slots, unsigned index,
                        uint8_t block[BBC_ENVELOPE_BLOCK_BYTES]);
