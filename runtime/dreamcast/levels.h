// From the engine's linear levels and rates to the AICA's logarithmic registers.
#pragma once

#include "common/arithmetic.h"
#include "dreamcast/registers.h"

typedef struct keyon_aica_levels {
    uint8_t pans[129];         // for each 128th of the way from hard left to hard right
    uint8_t attenuations[257]; // for each 256th of full level
} keyon_aica_levels;

extern const keyon_aica_levels KEYON_AICA_LEVELS;

// In the level register's steps. Zero comes out as AICA_ATTENUATION_MUTE.
KEYON_INLINE uint32_t keyon_aica_attenuation(uint32_t level)
{
    enum { EIGHTH = 3 * 16 };
    if (KEYON_LIKELY(level >= KEYON_UNITY / 8))
        return KEYON_AICA_LEVELS.attenuations[level >> 6];
    if (level >= KEYON_UNITY / 64)
        return KEYON_AICA_LEVELS.attenuations[level >> 3] + EIGHTH;
    return KEYON_AICA_LEVELS.attenuations[level] + 2 * EIGHTH;
}

KEYON_INLINE uint32_t keyon_aica_send_level(uint32_t level)
{
    return AICA_SEND_FULL - keyon_min((keyon_aica_attenuation(level) + 4) / 8, AICA_SEND_FULL);
}

KEYON_INLINE uint32_t keyon_aica_pan(int32_t pan)
{
    return KEYON_AICA_LEVELS.pans[(pan >> 8) + (KEYON_UNITY >> 8)];
}

// From 172 Hz, below which the chip cannot go, to just under 176,400 Hz, from which it is said to
// play ADPCM an octave too high.
KEYON_INLINE uint32_t keyon_aica_pitch(uint32_t rate)
{
    enum {
        TOP = KEYON_RATE_BITS + 1,
        LOWEST = 1 << (KEYON_RATE_BITS - 8),
        OCTAVE = AICA_FRACTION_MASK + 1
    };
    uint32_t steps = (TOP - KEYON_RATE_BITS - 1) * OCTAVE;
    rate = keyon_min(rate, (2 << TOP) - (1 << (TOP - 10)));
    if (rate < 1 << (TOP - 3)) {
        rate = rate < LOWEST ? LOWEST : rate;
        do {
            rate <<= 4;
            steps -= 4 * OCTAVE;
        } while (rate < 1 << (TOP - 3));
    }
    if (rate < 1 << (TOP - 1)) {
        rate <<= 2;
        steps -= 2 * OCTAVE;
    }
    if (rate < 1 << TOP) {
        rate <<= 1;
        steps -= OCTAVE;
    }
    steps += (rate + (1 << (TOP - 11))) >> (TOP - 10); // the leading one counts as an octave
    return (steps + (steps & ~AICA_FRACTION_MASK)) << 17 >> 17;
}
