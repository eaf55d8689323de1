// A channel's resonant two-pole low-pass, and the envelope that moves its cutoff.
#include "chips/aica_internal.h"

enum {
    LEVEL_BITS = 16,
    COEFFICIENT_BITS = 30,
    EXTRA_BITS = 4, // the filter works on 20-bit samples
    LIMIT = 1 << 19,
};

typedef struct coefficients {
    int64_t input, newer, older;
} coefficients;

void aica_filter_start(aica_channel *channel)
{
    int32_t start = channel->reg[AICA_CUTOFF] & AICA_CUTOFF_MASK;
    channel->cutoff = (aica_envelope){AICA_ATTACK, start << LEVEL_BITS};
    channel->filter_remainder = 0;
    channel->filtered[0] = channel->filtered[1] = 0;
}

static bool is_bypassed(const aica_channel *channel)
{
    uint32_t level = channel->reg[AICA_LEVEL];
    if (level & AICA_FILTER_OFF)
        return true;
    bool open = (level & AICA_RESONANCE_MASK) == AICA_RESONANCE_FLAT;
    for (int i = AICA_CUTOFF; i < AICA_FILTER_ATTACK; i++)
        open &= (channel->reg[i] & AICA_CUTOFF_MASK) >= AICA_CUTOFF_OPEN;
    return open;
}

// Cutoff and resonance are both small floating-point numbers. Damping halves every 8 steps.
static coefficients design(uint32_t cutoff, uint32_t resonance)
{
    int64_t frequency = (int64_t)(cutoff % 512 + 512) << (cutoff / 512 + COEFFICIENT_BITS - 25);
    uint32_t steps = resonance + 8 - AICA_RESONANCE_FLAT;
    int64_t loss = frequency * (16 - steps % 8) >> (3 + steps / 8);
    int64_t input = frequency * frequency >> COEFFICIENT_BITS;
    int64_t one = 1 << COEFFICIENT_BITS;
    return (coefficients){input, 2 * one - loss - input, one - loss};
}

static uint32_t envelope_rate(const aica_channel *channel)
{
    aica_phase phase = channel->cutoff.phase;
    uint32_t pair = channel->reg[phase < AICA_DECAY2 ? AICA_FILTER_ATTACK : AICA_FILTER_RELEASE];
    return phase == AICA_ATTACK || phase == AICA_DECAY2 ? pair >> AICA_FILTER_RATE_SHIFT : pair;
}

// Returns whether the envelope went on to its next phase.
static bool move_cutoff(aica_channel *channel, int32_t step)
{
    aica_envelope *envelope = &channel->cutoff;
    int32_t target = channel->reg[AICA_CUTOFF + 1 + envelope->phase] & AICA_CUTOFF_MASK;
    int32_t distance = (target << LEVEL_BITS) - envelope->level;
    envelope->level += aica_clamp(distance, -step, step);
    if (distance != 0 || envelope->phase >= AICA_DECAY2)
        return false;
    envelope->phase++;
    return true;
}

void aica_filter_apply(aica_channel *channel, int32_t *samples, uint32_t frames)
{
    if (is_bypassed(channel))
        return;
    uint32_t resonance = channel->reg[AICA_LEVEL] & AICA_RESONANCE_MASK;
    int32_t step = aica_decay_step(AICA_AS_CONSOLE, channel, envelope_rate(channel));
    uint32_t designed_for = UINT32_MAX;
    coefficients k = {0};
    int32_t newer = channel->filtered[0];
    int32_t older = channel->filtered[1];
    int64_t remainder = channel->filter_remainder;
    for (uint32_t i = 0; i < frames; i++) {
        uint32_t cutoff = (uint32_t)channel->cutoff.level >> LEVEL_BITS;
        if (cutoff != designed_for)
            k = design(designed_for = cutoff, resonance);
        // The chip's filter inverts.
        int64_t sum = k.newer * newer - k.older * older - k.input * samples[i] * (1 << EXTRA_BITS);
        sum += remainder;
        remainder = sum & ((1 << COEFFICIENT_BITS) - 1);
        older = newer;
        newer = aica_clamp((int32_t)(sum >> COEFFICIENT_BITS), -LIMIT, LIMIT - 1);
        samples[i] = newer >> EXTRA_BITS;
        if (move_cutoff(channel, step))
            step = aica_decay_step(AICA_AS_CONSOLE, channel, envelope_rate(channel));
    }
    channel->filtered[0] = newer;
    channel->filtered[1] = older;
    channel->filter_remainder = remainder;
}
