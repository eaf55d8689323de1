// A channel's amplitude envelope: attack, two decays and release over 96 dB.
#include "chips/aica_internal.h"

enum {
    RATES = 64,
    LEVEL_BITS = 16,
    SILENT = (AICA_ENVELOPE_STEPS - 1) << LEVEL_BITS,
    ATTACK_START = 0x280 << LEVEL_BITS,
    INSTANT_ATTACK = 62,
    DECAY_LEVEL_STEP = 32,
    CURVE_BITS = 30,
};

// Yamaha's times for each rate.
static const uint32_t attack_times[RATES] = {
    0,       0,       8100000, 6900000, 6000000, 4800000, 4000000, 3400000, 3000000, 2400000,
    2000000, 1700000, 1500000, 1200000, 1000000, 860000,  760000,  600000,  500000,  430000,
    380000,  300000,  250000,  220000,  190000,  150000,  130000,  110000,  95000,   76000,
    63000,   55000,   47000,   38000,   31000,   27000,   24000,   19000,   15000,   13000,
    12000,   9400,    7900,    6800,    6000,    4700,    3800,    3400,    3000,    2400,
    2000,    1800,    1600,    1300,    1100,    930,     850,     650,     530,     440,
    400,     350,     0,       0};
static const uint32_t decay_times[RATES] = {
    0,        0,        118200000, 101300000, 88600000, 70900000, 59100000, 50700000,
    44300000, 35500000, 29600000,  25300000,  22200000, 17700000, 14800000, 12700000,
    11100000, 8900000,  7400000,   6300000,   5500000,  4400000,  3700000,  3200000,
    2800000,  2200000,  1800000,   1600000,   1400000,  1100000,  920000,   790000,
    690000,   550000,   460000,    390000,    340000,   270000,   230000,   200000,
    170000,   140000,   110000,    98000,     85000,    68000,    57000,    49000,
    43000,    34000,    28000,     25000,     22000,    18000,    14000,    12000,
    11000,    8500,     7100,      6100,      5400,     4300,     3600,     3100};

uint32_t aica_attack_microseconds(uint32_t rate)
{
    return attack_times[rate];
}

uint32_t aica_decay_microseconds(uint32_t rate)
{
    return decay_times[rate];
}

// Unless key scaling is off, higher notes have faster envelopes.
static uint32_t scaled_rate(aica_behaviour behaviour, const aica_channel *channel, uint32_t rate)
{
    int32_t scale = channel->reg[AICA_ENVELOPE_RELEASE] >> AICA_KEY_SCALE_SHIFT & 15;
    int32_t scaled = 2 * (int32_t)(rate & AICA_RATE_MASK);
    if (scale != AICA_KEY_SCALE_OFF) {
        int32_t octave = aica_octave(channel);
        scaled += channel->reg[AICA_PITCH] >> 9 & 1;
        scaled += behaviour == AICA_AS_MAME ? octave + 2 * scale
                                            : aica_clamp(2 * (octave + scale), 0, RATES);
    }
    return (uint32_t)aica_clamp(scaled, 0, RATES - 1);
}

// The share of `whole` that falls to each frame of a time.
static int64_t per_frame(int64_t whole, uint32_t microseconds)
{
    return microseconds ? whole * 1000000 / ((int64_t)microseconds * AICA_RATE) : 0;
}

int32_t aica_decay_step(aica_behaviour behaviour, const aica_channel *channel, uint32_t rate)
{
    return (int32_t)per_frame(SILENT, decay_times[scaled_rate(behaviour, channel, rate)]);
}

// The attack takes a fixed share of what is left each frame, so as to go from 640 steps to one in
// its time: 1 - e^-x, where x is ln(640) over the frames.
static int64_t attack_share(uint32_t rate)
{
    const int64_t log_640 = 6937948625; // with CURVE_BITS of fraction
    int64_t x = per_frame(log_640, attack_times[rate]);
    int64_t square = x * x >> CURVE_BITS;
    return x - square / 2 + (square * x >> CURVE_BITS) / 6;
}

void aica_envelope_start(aica_channel *channel)
{
    channel->amplitude = (aica_envelope){AICA_ATTACK, ATTACK_START};
}

void aica_channel_silence(aica_channel *channel)
{
    channel->active = false;
    channel->amplitude = (aica_envelope){AICA_RELEASE, SILENT};
    channel->reg[AICA_CONTROL] &= (uint16_t)~AICA_KEY_ON;
}

static int32_t gain_at(const aica_chip *chip, uint32_t attenuation)
{
    return attenuation < AICA_ENVELOPE_STEPS ? chip->envelope_gain[attenuation] : 0;
}

// MAME counts upwards, so its whole steps round the other way.
static uint32_t rounding(const aica_chip *chip)
{
    return chip->behaviour == AICA_AS_MAME ? (1 << LEVEL_BITS) - 1 : 0;
}

static uint32_t whole_steps(const aica_chip *chip, int32_t level)
{
    return ((uint32_t)level + rounding(chip)) >> LEVEL_BITS;
}

static void scale(int32_t *samples, uint32_t frames, int32_t gain)
{
    for (uint32_t i = 0; i < frames && gain != 1 << AICA_GAIN_BITS; i++)
        samples[i] = samples[i] * gain >> AICA_GAIN_BITS;
}

// Each phase works on samples until it is over, and returns how many it took.
static uint32_t console_attack(const aica_chip *chip, aica_channel *channel, uint32_t tremolo,
                               int32_t *samples, uint32_t frames)
{
    aica_envelope *envelope = &channel->amplitude;
    uint32_t rate = scaled_rate(AICA_AS_CONSOLE, channel, channel->reg[AICA_ENVELOPE_RATES]);
    int64_t share = attack_share(rate);
    bool waits = channel->reg[AICA_ENVELOPE_RELEASE] & AICA_ATTACK_UNTIL_LOOP;
    for (uint32_t i = 0; i < frames; i++) {
        if (rate >= INSTANT_ATTACK || envelope->level < 1 << LEVEL_BITS)
            envelope->level = 0;
        if (envelope->level == 0 && !waits) {
            envelope->phase = AICA_DECAY1;
            return i;
        }
        scale(samples + i, 1, gain_at(chip, whole_steps(chip, envelope->level) + tremolo));
        if (share != 0 && envelope->level != 0)
            envelope->level -= (int32_t)(envelope->level * share >> CURVE_BITS) + 1;
    }
    return frames;
}

// MAME's attack is linear in amplitude, and never ends if the first decay's rate is zero.
static uint32_t mame_attack(const aica_chip *chip, aica_channel *channel, uint32_t tremolo,
                            int32_t *samples, uint32_t frames)
{
    aica_envelope *envelope = &channel->amplitude;
    uint32_t rates = channel->reg[AICA_ENVELOPE_RATES];
    uint32_t rate = scaled_rate(AICA_AS_MAME, channel, rates);
    int32_t step = rate >= INSTANT_ATTACK ? SILENT : (int32_t)per_frame(SILENT, attack_times[rate]);
    bool ends = aica_decay_step(AICA_AS_MAME, channel, rates >> AICA_DECAY1_SHIFT) != 0 &&
                !(channel->reg[AICA_ENVELOPE_RELEASE] & AICA_ATTACK_UNTIL_LOOP);
    uint32_t i = 0;
    for (; i < frames && envelope->phase == AICA_ATTACK; i++) {
        envelope->level = aica_clamp(envelope->level - step, 0, SILENT);
        int32_t linear = (SILENT - envelope->level) >> LEVEL_BITS;
        scale(samples + i, 1, gain_at(chip, tremolo) * linear / AICA_ENVELOPE_STEPS);
        if (envelope->level == 0 && ends)
            envelope->phase = AICA_DECAY1;
    }
    return i;
}

static uint32_t falling_rate(const aica_channel *channel)
{
    uint32_t rates = channel->reg[AICA_ENVELOPE_RATES];
    if (channel->amplitude.phase == AICA_RELEASE)
        return channel->reg[AICA_ENVELOPE_RELEASE];
    return rates >>
           (channel->amplitude.phase == AICA_DECAY1 ? AICA_DECAY1_SHIFT : AICA_DECAY2_SHIFT);
}

static uint32_t fall(const aica_chip *chip, aica_channel *channel, uint32_t tremolo,
                     int32_t *samples, uint32_t frames)
{
    aica_envelope *envelope = &channel->amplitude;
    int32_t step = aica_decay_step(chip->behaviour, channel, falling_rate(channel));
    int32_t floor = SILENT;
    if (envelope->phase == AICA_DECAY1) {
        int32_t level = channel->reg[AICA_ENVELOPE_RELEASE] >> AICA_DECAY_LEVEL_SHIFT & 31;
        floor = (level * DECAY_LEVEL_STEP << LEVEL_BITS) - (int32_t)rounding(chip);
    }
    uint32_t i = 0;
    if (step == 0 && envelope->level < floor) {
        scale(samples, frames, gain_at(chip, whole_steps(chip, envelope->level) + tremolo));
        return frames;
    }
    int32_t level = envelope->level;
    for (; i < frames && level < floor; i++) {
        level += step;
        samples[i] =
            samples[i] * gain_at(chip, whole_steps(chip, level) + tremolo) >> AICA_GAIN_BITS;
    }
    envelope->level = level < SILENT ? level : SILENT;
    if (level >= floor && envelope->phase == AICA_DECAY1)
        envelope->phase = AICA_DECAY2;
    else if (level >= floor)
        channel->active = false;
    return i;
}

void aica_envelope_apply(const aica_chip *chip, aica_channel *channel, uint32_t tremolo,
                         int32_t *samples, uint32_t frames)
{
    aica_envelope *envelope = &channel->amplitude;
    bool mame = chip->behaviour == AICA_AS_MAME;
    int32_t unheard[AICA_BLOCK];
    if (!mame && (channel->reg[AICA_LEVEL] & AICA_LEVEL_OFF))
        samples = __builtin_memset(unheard, 0, sizeof unheard);

    uint32_t done = 0;
    while (done < frames && (envelope->level < SILENT || envelope->phase < AICA_DECAY2)) {
        if (envelope->phase != AICA_ATTACK)
            done += fall(chip, channel, tremolo, samples + done, frames - done);
        else if (mame)
            done += mame_attack(chip, channel, tremolo, samples + done, frames - done);
        else
            done += console_attack(chip, channel, tremolo, samples + done, frames - done);
    }
    scale(samples + done, frames - done, 0);

    bool waits = channel->reg[AICA_ENVELOPE_RELEASE] & AICA_ATTACK_UNTIL_LOOP;
    if (waits && envelope->phase == AICA_ATTACK &&
        channel->cursor.position >= channel->reg[AICA_LOOP_START])
        envelope->phase = AICA_DECAY1;
}
