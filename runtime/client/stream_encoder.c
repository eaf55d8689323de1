// A quick encoder for PCM that a PlayStation game feeds. It takes the filter that best predicts the
// block, and quantises against what the chip will have decoded so that errors do not build up.
#include "client/stream.h"

enum { MOST_SHIFT = 12, WEIGHT_BITS = 6 };

// The chip's first three. The other two gain little for their cost.
static const struct {
    int32_t last, before;
} FILTERS[] = {{0, 0}, {60, 0}, {115, -52}};

KEYON_INLINE uint32_t raise_to(uint32_t most, int32_t value)
{
    uint32_t size = value < 0 ? -value : value;
    return size > most ? size : most;
}

// Returns the filter whose largest residual is least, and through `peak` that residual.
static uint32_t choose_filter(const keyon_spu_encoder *encoder, uint32_t *peak)
{
    uint32_t peaks[KEYON_COUNT_OF(FILTERS)] = {0};
    int32_t last = encoder->last, before = encoder->before;
    for (uint32_t frame = 0; frame < KEYON_ENCODER_FRAMES; frame++) {
        int32_t value = encoder->pcm[frame];
#pragma GCC unroll 3
        for (uint32_t i = 0; i < KEYON_COUNT_OF(FILTERS); i++) {
            int32_t guess = (last * FILTERS[i].last + before * FILTERS[i].before) >> WEIGHT_BITS;
            peaks[i] = raise_to(peaks[i], value - guess);
        }
        before = last;
        last = value;
    }
    uint32_t best = peaks[1] < peaks[0];
    best = peaks[2] < peaks[best] ? 2 : best;
    *peak = peaks[best];
    return best;
}

void keyon_spu_encode(keyon_spu_encoder *encoder, uint8_t *block)
{
    uint32_t peak, filter = choose_filter(encoder, &peak);
    uint32_t scale = 0;
    while (scale < MOST_SHIFT && peak > 7u << scale)
        scale++;
    block[0] = (uint8_t)(filter << 4 | (MOST_SHIFT - scale));
    block[1] = 0;

    int32_t last = encoder->last, before = encoder->before, step = 1 << scale;
    int32_t last_weight = FILTERS[filter].last, before_weight = FILTERS[filter].before;
    uint32_t codes = 0;
    for (uint32_t frame = 0; frame < KEYON_ENCODER_FRAMES; frame++) {
        // Rounded as the console does.
        int32_t guess = ((last * last_weight >> 5) + (before * before_weight >> 5)) >> 1;
        int32_t code = keyon_clamp((encoder->pcm[frame] - guess + step / 2) >> scale, -8, 7);
        before = last;
        last = keyon_clamp(guess + (int32_t)((uint32_t)code << scale), INT16_MIN, INT16_MAX);
        codes = codes >> 4 | (code & 15) << 4;
        if (frame % 2)
            block[2 + frame / 2] = (uint8_t)codes;
    }
    encoder->last = last;
    encoder->before = before;
}
