// The PlayStation's parts of a bank, and its map of sound RAM.
#pragma once

#include "common/bank_format.h"
#include "ps1/registers.h"

#define KEYON_TARGET_PS1 KEYON_FOURCC('P', 'S', '1', ' ')

enum {
    KEYON_PS1_PARKING = 0x1000, // below it, the SPU writes its captures
    KEYON_PS1_PARKING_REGISTER = KEYON_PS1_PARKING / KEYON_SPU_ADDRESS_UNIT,
    KEYON_PS1_RUN_OUT = KEYON_PS1_PARKING + KEYON_SPU_BLOCK_BYTES,
    KEYON_PS1_FIRST_FREE = KEYON_PS1_PARKING + KEYON_BANK_UNIT,
};

// A sample's chip words.
typedef struct keyon_ps1_sample {
    uint32_t adsr;
} keyon_ps1_sample;

// The project's chip words, which are left out when it has no reverb.
typedef struct keyon_ps1_reverb {
    uint32_t bytes;                                    // at the top of sound RAM
    uint32_t volume;                                   // of its output; 0x7FFF is full
    uint32_t settings[KEYON_SPU_REVERB_REGISTERS / 2]; // two registers each, the first low
} keyon_ps1_reverb;
