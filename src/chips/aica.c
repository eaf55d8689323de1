// The AICA's registers, timers and mixer.
#include "chips/aica_internal.h"

#include <stddef.h>

enum { TIMER_PERIOD = 256, MONITOR_QUIETEST = 0x3BF };

static uint16_t *common(aica_chip *chip, uint32_t offset)
{
    return &chip->common[aica_common_index(offset)];
}

void aica_chip_reset(aica_chip *chip, aica_behaviour behaviour)
{
    __builtin_memset(chip, 0, sizeof *chip);
    chip->behaviour = behaviour;
    aica_fill_envelope_gains(chip);
    for (int i = 0; i < AICA_CHANNELS; i++)
        aica_channel_silence(&chip->channels[i]);
}

static void commit_key(const aica_chip *chip, aica_channel *channel)
{
    if (!(channel->reg[AICA_CONTROL] & AICA_KEY_ON)) {
        channel->amplitude.phase = AICA_RELEASE;
        channel->cutoff.phase = AICA_RELEASE;
    } else if (channel->amplitude.phase == AICA_RELEASE) {
        channel->active = true;
        channel->looped = false;
        aica_envelope_start(channel);
        aica_filter_start(channel);
        aica_source_start(chip, channel);
    }
}

static void write_channel(aica_chip *chip, aica_channel *channel, uint32_t index, uint32_t value)
{
    if (index >= AICA_CHANNEL_REGISTERS)
        return;
    channel->reg[index] = (uint16_t)value;
    if (index == AICA_LFO) {
        channel->lfo_frames = 0;
        if (value & AICA_LFO_RESET)
            channel->lfo_phase = 0;
    } else if (index == AICA_CONTROL && (value & AICA_KEY_COMMIT)) {
        channel->reg[index] &= (uint16_t)~AICA_KEY_COMMIT;
        for (int i = 0; i < AICA_CHANNELS; i++)
            commit_key(chip, &chip->channels[i]);
    }
}

void aica_chip_write(aica_chip *chip, uint32_t offset, uint32_t value)
{
    uint16_t *pending = common(chip, AICA_ARM_INTERRUPT_PENDING);
    if (offset < AICA_RETURNS) {
        write_channel(chip, &chip->channels[offset / AICA_CHANNEL_STRIDE],
                      offset % AICA_CHANNEL_STRIDE / 4, value);
    } else if (offset == AICA_ARM_INTERRUPT_CLEAR) {
        *pending &= (uint16_t)~value;
    } else if (offset == AICA_ARM_INTERRUPT_PENDING) {
        *pending |= value & AICA_INTERRUPT_SOFTWARE;
    } else if (offset < AICA_REGISTERS_END) {
        *common(chip, offset) = (uint16_t)value;
        if (offset >= AICA_TIMER_A && offset <= AICA_TIMER_C)
            chip->timer_frames[(offset - AICA_TIMER_A) / 4] = 0;
        chip->dsp.stale |= offset >= AICA_DSP_COEFFICIENTS;
    }
}

static aica_channel *monitored(aica_chip *chip)
{
    uint32_t select = *common(chip, AICA_MONITOR_SELECT);
    return &chip->channels[(select >> AICA_MONITOR_CHANNEL_SHIFT) % AICA_CHANNELS];
}

static uint32_t read_monitor_state(aica_chip *chip)
{
    aica_channel *channel = monitored(chip);
    bool filter = *common(chip, AICA_MONITOR_SELECT) & AICA_MONITOR_FILTER;
    const aica_envelope *envelope = filter ? &channel->cutoff : &channel->amplitude;
    uint32_t level = (uint32_t)envelope->level >> 16;
    if (!filter && level > MONITOR_QUIETEST)
        level = AICA_MONITOR_SILENT;
    uint32_t looped = channel->looped ? AICA_MONITOR_LOOPED : 0;
    channel->looped = false;
    return looped | (uint32_t)envelope->phase << AICA_MONITOR_PHASE_SHIFT | level;
}

uint32_t aica_chip_read(aica_chip *chip, uint32_t offset)
{
    if (offset < AICA_RETURNS) {
        uint32_t index = offset % AICA_CHANNEL_STRIDE / 4;
        const aica_channel *channel = &chip->channels[offset / AICA_CHANNEL_STRIDE];
        return index < AICA_CHANNEL_REGISTERS ? channel->reg[index] : 0;
    }
    if (offset == AICA_MONITOR_STATE)
        return read_monitor_state(chip);
    if (offset == AICA_MONITOR_POSITION)
        return monitored(chip)->active ? monitored(chip)->cursor.position : 0;
    return offset < AICA_REGISTERS_END ? *common(chip, offset) : 0;
}

static uint32_t timer_prescale(uint32_t timer_register)
{
    return timer_register >> AICA_TIMER_PRESCALE_SHIFT & 7;
}

static void run_timers(aica_chip *chip, uint32_t frames)
{
    uint16_t *pending = common(chip, AICA_ARM_INTERRUPT_PENDING);
    for (uint32_t i = 0; i < AICA_TIMERS; i++) {
        uint16_t *timer = common(chip, AICA_TIMER_A + 4 * i);
        uint32_t elapsed = chip->timer_frames[i] + frames;
        uint32_t count = (*timer & AICA_TIMER_COUNT_MASK) + (elapsed >> timer_prescale(*timer));
        chip->timer_frames[i] = elapsed % (1U << timer_prescale(*timer));
        if (count >= TIMER_PERIOD)
            *pending |= (uint16_t)(AICA_INTERRUPT_TIMER_A << i);
        *timer = (uint16_t)((*timer & ~AICA_TIMER_COUNT_MASK) | count % TIMER_PERIOD);
    }
    *pending |= AICA_INTERRUPT_SAMPLE;
}

uint32_t aica_chip_frames_to_interrupt(const aica_chip *chip)
{
    uint32_t enabled = chip->common[aica_common_index(AICA_ARM_INTERRUPT_ENABLE)];
    if (enabled & chip->common[aica_common_index(AICA_ARM_INTERRUPT_PENDING)])
        return 0;
    uint32_t soonest = enabled & AICA_INTERRUPT_SAMPLE ? 1 : UINT32_MAX;
    for (uint32_t i = 0; i < AICA_TIMERS; i++) {
        uint32_t timer = chip->common[aica_common_index(AICA_TIMER_A) + i];
        uint32_t counts = TIMER_PERIOD - (timer & AICA_TIMER_COUNT_MASK);
        uint32_t frames = (counts << timer_prescale(timer)) - chip->timer_frames[i];
        if ((enabled & AICA_INTERRUPT_TIMER_A << i) && frames < soonest)
            soonest = frames;
    }
    return soonest;
}

// Factors of 16 bits let the compiler use vectors.
static inline void accumulate(int32_t *restrict sum, const int16_t *restrict samples, int32_t gain,
                              int shift, uint32_t frames)
{
    if (gain == 0)
        return;
    int16_t negated = (int16_t)-gain; // unity would not fit as it is
    for (uint32_t i = 0; i < frames; i++)
        sum[i] += -(samples[i] * negated) >> shift;
}

static void mix_channel(const aica_chip *chip, const aica_channel *channel, const int32_t *wide,
                        aica_mix *mix, uint32_t frames)
{
    uint32_t level = channel->reg[AICA_LEVEL];
    bool mame = chip->behaviour == AICA_AS_MAME;
    uint32_t attenuation = (level & AICA_LEVEL_OFF) && !mame ? 0 : level >> AICA_ATTENUATION_SHIFT;
    int16_t samples[AICA_BLOCK];
    for (uint32_t i = 0; i < frames; i++)
        samples[i] = (int16_t)wide[i];
    int32_t gains[2];
    aica_side_gains(chip->behaviour, attenuation, channel->reg[AICA_DIRECT], gains);
    for (int side = 0; side < 2; side++)
        accumulate(mix->side[side], samples, gains[side],
                   mame ? AICA_MAME_GAIN_BITS : AICA_GAIN_BITS, frames);

    uint32_t send = channel->reg[AICA_SEND];
    int32_t gain = aica_gain(chip->behaviour, attenuation, send >> AICA_SEND_LEVEL_SHIFT & 15, 0);
    accumulate(mix->bus[send & AICA_SEND_BUS_MASK], samples, gain, AICA_GAIN_BITS - 4, frames);
}

static void run_channel(const aica_chip *chip, aica_channel *channel, aica_mix *mix,
                        uint32_t frames)
{
    int32_t samples[AICA_BLOCK];
    uint32_t done = 0;
    while (done < frames && channel->active) {
        uint32_t span = frames - done;
        aica_modulation lfo = aica_lfo_run(channel, &span);
        int32_t *part = samples + done;
        span = aica_source_run(chip, channel, lfo.pitch, part, span);
        if (chip->behaviour == AICA_AS_CONSOLE)
            aica_filter_apply(channel, part, span);
        aica_envelope_apply(chip, channel, lfo.attenuation, part, span);
        done += span;
    }
    if (!channel->active)
        aica_channel_silence(channel);
    mix_channel(chip, channel, samples, mix, done);
}

static void write_output(aica_chip *chip, const aica_mix *mix, int16_t *out, uint32_t frames)
{
    enum { MAME_HEADROOM_BITS = 3 };
    uint32_t master = *common(chip, AICA_MASTER);
    int64_t gain = aica_gain(AICA_AS_CONSOLE, 0, master & AICA_MASTER_LEVEL_MASK, 0);
    int shift = AICA_GAIN_BITS + (chip->behaviour == AICA_AS_MAME ? MAME_HEADROOM_BITS : 0);
    for (uint32_t i = 0; i < frames; i++) {
        for (int side = 0; side < 2; side++) {
            int32_t sum = master & AICA_MASTER_MONO ? (mix->side[0][i] + mix->side[1][i]) >> 1
                                                    : mix->side[side][i];
            *out++ = (int16_t)aica_clamp((int32_t)(sum * gain >> shift), INT16_MIN, INT16_MAX);
        }
    }
}

void aica_chip_render(aica_chip *chip, int16_t *out, uint32_t frames)
{
    run_timers(chip, frames);
    while (frames > 0) {
        uint32_t block = frames < AICA_BLOCK ? frames : AICA_BLOCK;
        aica_mix mix = {0};
        for (int i = 0; i < AICA_CHANNELS; i++) {
            if (chip->channels[i].active)
                run_channel(chip, &chip->channels[i], &mix, block);
        }
        if (chip->behaviour == AICA_AS_CONSOLE)
            aica_dsp_run(chip, &mix, block);
        write_output(chip, &mix, out, block);
        out += (size_t)2 * block;
        frames -= block;
    }
}
