// An envelope that is given as the SPU's two ADSR registers, as a VAB's are.
#pragma once

#include "music/envelope.h"

// The registers' fields, as one word with the first in the low half.
enum {
    ADSR_SUSTAIN_LEVEL = 0x0000000F,
    ADSR_DECAY = 0x000000F0,
    ADSR_ATTACK = 0x00007F00,
    ADSR_ATTACK_CURVED = 0x00008000,
    ADSR_RELEASE = 0x001F0000,
    ADSR_RELEASE_CURVED = 0x00200000,
    ADSR_SUSTAIN = 0x1FC00000,
    ADSR_SUSTAIN_FALLS = 0x40000000,
};
#define ADSR_SUSTAIN_CURVED 0x80000000U

static inline uint32_t adsr_field(uint32_t adsr, uint32_t field)
{
    return (adsr & field) / (field & -field);
}

// A value that is too large loses its high bits.
static inline uint32_t adsr_with(uint32_t adsr, uint32_t field, uint32_t value)
{
    return (adsr & ~field) | (value * (field & -field) & field);
}

// Its `attack` and `release` are the nearest that those stages have to the registers'.
envelope spu_envelope(uint32_t adsr);
// As envelope_amplitude() and envelope_time_to_fall(), which call them.
double spu_envelope_amplitude(uint32_t adsr, double time, double held);
double spu_envelope_time_to_fall(uint32_t adsr, double floor, double held);
