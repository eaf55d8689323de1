// Plain samples as the AICA and CD audio store them: signed, and little-endian.
#pragma once

#include <stddef.h>
#include <stdint.h>

void pcm16_encode(const int16_t *pcm, size_t frames, uint8_t *out);
void pcm16_decode(const uint8_t *data, size_t frames, int16_t *pcm);
void pcm8_encode(const int16_t *pcm, size_t frames, uint8_t *out);
void pcm8_decode(const uint8_t *data, size_t frames, int16_t *pcm);

double pcm_energy(const int16_t *pcm, size_t frames);
double pcm_squared_error(const int16_t *a, const int16_t *b, size_t frames);

static inline int pcm_clamp(int value)
{
    return value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value;
}
