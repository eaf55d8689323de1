// A channel's low-frequency oscillator, which gives tremolo and vibrato.
#include "chips/aica_internal.h"

enum { SAW, SQUARE, TRIANGLE, NOISE };
enum { PHASES = 256, TOP = PHASES - 1, UNITY = 1024, DEEPEST = 7 };

static uint32_t frames_per_phase(uint32_t rate)
{
    return (128U >> rate / 4) * (8 - rate % 4) - 4;
}

uint32_t aica_lfo_period(uint32_t rate)
{
    return frames_per_phase(rate) * PHASES;
}

static uint32_t wave_at(uint32_t wave, uint32_t phase)
{
    switch (wave & 3) {
    case SAW:
        return phase;
    case SQUARE:
        return phase < PHASES / 2 ? 0 : TOP;
    case TRIANGLE:
        return 2 * (phase < PHASES / 2 ? phase : TOP - phase);
    default:
        return (phase + 1) * (phase + 1) * 2654435761U >> 24; // the chip's own is not known
    }
}

// 231 cents either way at the deepest, as e^x to three terms.
static uint32_t vibrato(uint32_t wave, uint32_t depth)
{
    enum { BITS = 16, LOG_OF_231_CENTS = 8745 };
    if (depth == 0)
        return UNITY;
    int32_t x = ((int32_t)wave - PHASES / 2) * LOG_OF_231_CENTS / (PHASES / 2 << (DEEPEST - depth));
    int32_t square = x * x >> BITS;
    return (uint32_t)(((1 << BITS) + x + square / 2 + (square * x >> BITS) / 6) * UNITY) >> BITS;
}

aica_modulation aica_lfo_run(aica_channel *channel, uint32_t *frames)
{
    uint32_t lfo = channel->reg[AICA_LFO];
    uint32_t tremolo_depth = lfo & AICA_LFO_DEPTH_MASK;
    uint32_t vibrato_depth = lfo >> AICA_VIBRATO_DEPTH_SHIFT & AICA_LFO_DEPTH_MASK;
    if (tremolo_depth == 0 && vibrato_depth == 0)
        return (aica_modulation){0, UNITY};

    uint32_t tremolo = wave_at(lfo >> AICA_TREMOLO_WAVE_SHIFT, channel->lfo_phase);
    aica_modulation result = {
        .attenuation = tremolo_depth ? 4 * (tremolo >> (DEEPEST + 2 - tremolo_depth)) : 0,
        .pitch =
            vibrato(wave_at(lfo >> AICA_VIBRATO_WAVE_SHIFT, channel->lfo_phase), vibrato_depth),
    };
    uint32_t left = frames_per_phase(lfo >> AICA_LFO_RATE_SHIFT & 31) - channel->lfo_frames;
    if (*frames < left) {
        channel->lfo_frames += *frames;
    } else {
        *frames = left;
        channel->lfo_frames = 0;
        channel->lfo_phase = (channel->lfo_phase + 1) % PHASES;
    }
    return result;
}
