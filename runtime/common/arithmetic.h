// Fixed-point arithmetic that stays within 32 bits and within ARMv3.
#pragma once

#include <keyon/keyon.h>

#define KEYON_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KEYON_WORDS_OF(type) ((uint32_t)(sizeof(type) / sizeof(uint32_t)))
#define KEYON_INLINE static inline __attribute__((always_inline))
#define KEYON_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define KEYON_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define KEYON_OUT_OF_LINE __attribute__((noinline))

enum {
    KEYON_UNITY_BITS = 14,
    KEYON_OCTAVE_BITS = 13, // the engine counts pitch in 8192ths of an octave
    KEYON_OCTAVE = 1 << KEYON_OCTAVE_BITS,
    KEYON_RATE_BITS = 16, // a rate is the samples played for each one at 44,100 Hz
};

// Hides a value from GCC, which would otherwise narrow its load to a halfword or turn a division
// by it into a long multiply. The ARM7DI has neither.
KEYON_INLINE uint32_t keyon_opaque(uint32_t value)
{
#ifdef __arm__
    __asm__("" : "+r"(value));
#endif
    return value;
}

KEYON_INLINE int32_t keyon_clamp(int32_t value, int32_t least, int32_t most)
{
    return value < least ? least : value > most ? most : value;
}

KEYON_INLINE uint32_t keyon_min(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

// For a product that fits 32 bits.
KEYON_INLINE uint32_t keyon_scale(uint32_t value, uint32_t factor)
{
    return value * factor >> KEYON_UNITY_BITS;
}

// For any product whose result fits, with a factor under 16.
KEYON_INLINE uint32_t keyon_scale_wide(uint32_t value, uint32_t factor)
{
#ifdef __arm__
    return (value >> KEYON_UNITY_BITS) * factor + keyon_scale(value & (KEYON_UNITY - 1), factor);
#else
    return (uint32_t)((uint64_t)value * factor >> KEYON_UNITY_BITS);
#endif
}

// Whether `a` comes before `b` on a clock or a serial number that wraps.
KEYON_INLINE bool keyon_is_before(uint32_t a, uint32_t b)
{
    return (int32_t)(a - b) < 0;
}

KEYON_INLINE int32_t keyon_cents_to_pitch(int32_t cents)
{
    enum { PITCH_PER_CENT = (KEYON_OCTAVE << 15) / 1200 };
    return (cents * PITCH_PER_CENT + (1 << 14)) >> 15;
}

KEYON_INLINE int32_t keyon_pitch_to_cents(int32_t pitch)
{
    return (pitch * 1200 + KEYON_OCTAVE / 2) >> KEYON_OCTAVE_BITS;
}

KEYON_INLINE uint32_t keyon_rate_to_hertz(uint32_t rate)
{
    enum { QUARTER_OF_44100 = 11025 }; // which keeps the product within 32 bits
    return (rate * QUARTER_OF_44100 + KEYON_UNITY / 2) >> (KEYON_RATE_BITS - 2);
}

enum { KEYON_OCTAVE_STEPS = 32 };
// Each holds 2^(i / 32) in its top half, with 15 bits of fraction, and the rise to the next below.
extern const uint32_t KEYON_OCTAVE_TABLE[KEYON_OCTAVE_STEPS];

// value * 2^(pitch / KEYON_OCTAVE) within 0.2 cents, for a value under 2^17 and 13 octaves.
KEYON_INLINE uint32_t keyon_transpose(uint32_t value, int32_t pitch)
{
    uint32_t entry = keyon_opaque(KEYON_OCTAVE_TABLE[(pitch >> 8) & (KEYON_OCTAVE_STEPS - 1)]);
    uint32_t factor = ((entry >> 16) + ((entry & 0xFFFF) * (pitch & 0xFF) >> 8)) >> 1;
    return value * factor >> (KEYON_UNITY_BITS - (pitch >> KEYON_OCTAVE_BITS));
}

// The index of the lowest set bit; `bits` is not zero.
uint32_t keyon_lowest_bit(uint32_t bits);

// Both work in whole words, as the ARM and its bus need.
void keyon_zero(void *words, size_t bytes);
void keyon_copy_words(uint32_t *to, const uint32_t *from, uint32_t count);

// Adds words to a running checksum, which starts at zero. A change to any one always shows.
uint32_t keyon_checksum(uint32_t sum, const uint32_t *words, uint32_t count);
