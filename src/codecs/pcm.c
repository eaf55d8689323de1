#include "codecs/pcm.h"

void pcm16_encode(const int16_t *pcm, size_t frames, uint8_t *out)
{
    for (size_t i = 0; i < frames; i++) {
        out[2 * i] = (uint8_t)pcm[i];
        out[2 * i + 1] = (uint8_t)(pcm[i] >> 8);
    }
}

void pcm16_decode(const uint8_t *restrict data, size_t frames, int16_t *restrict pcm)
{
    for (size_t i = 0; i < frames; i++)
        pcm[i] = (int16_t)(data[2 * i] | data[2 * i + 1] << 8);
}

void pcm8_encode(const int16_t *pcm, size_t frames, uint8_t *out)
{
    for (size_t i = 0; i < frames; i++)
        out[i] = (uint8_t)(pcm_clamp(pcm[i] + 128) >> 8);
}

void pcm8_decode(const uint8_t *data, size_t frames, int16_t *pcm)
{
    for (size_t i = 0; i < frames; i++)
        pcm[i] = (int16_t)(data[i] << 8);
}

double pcm_energy(const int16_t *pcm, size_t frames)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < frames; i++)
        sum += (uint32_t)(pcm[i] * pcm[i]);
    return (double)sum;
}

double pcm_squared_error(const int16_t *a, const int16_t *b, size_t frames)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < frames; i++) {
        uint16_t error = (uint16_t)(a[i] > b[i] ? a[i] - b[i] : b[i] - a[i]);
        sum += (uint32_t)error * error;
    }
    return (double)sum;
}
