// ADSR envelopes and volume sweeps, which share one rate generator.
#include "chips/spu_internal.h"

enum {
    COUNTER_FULL = 0x8000,
    KNEE = 0x6000,   // an exponential rise is four times slower from here
    EVEN_SHIFT = 11, // the shift at which a plain step comes every frame
    RATE_MASK = 0x7F,
    RELEASE_RATE_MASK = 0x7C,

    SWEEP_ON = 1 << 15,
    SWEEP_EXPONENTIAL = 1 << 14,
    SWEEP_FALLING = 1 << 13,
    SWEEP_INVERTED = 1 << 12,
};

// How a level moves while it stays within low..high. Leaving that range ends the segment.
typedef struct segment {
    int32_t step;
    uint32_t pace;     // added to the counter each frame
    bool proportional; // the step is scaled by the level
    int32_t low, high;
} segment;

// `frozen` is the all-ones rate, which never moves.
static segment segment_for(uint32_t rate, uint32_t frozen, bool downwards, bool past_knee)
{
    int32_t shift = (int32_t)rate / 4 + (past_knee ? 2 : 0);
    int32_t step = downwards ? (int32_t)rate % 4 - 8 : 7 - (int32_t)rate % 4;
    int32_t step_shift = shift < EVEN_SHIFT ? EVEN_SHIFT - shift : 0;
    uint32_t pace = COUNTER_FULL >> (shift > EVEN_SHIFT ? shift - EVEN_SHIFT : 0);
    return (segment){.step = step * (1 << step_shift),
                     .pace = pace == 0 && rate != frozen ? 1 : pace,
                     .low = INT16_MIN,
                     .high = INT16_MAX};
}

static segment rise(uint32_t rate, bool exponential, int32_t level)
{
    segment up = segment_for(rate, RATE_MASK, false, exponential && level >= KNEE);
    if (exponential && level < KNEE)
        up.high = KNEE - 1;
    return up;
}

static segment fall(uint32_t rate, uint32_t frozen, bool exponential)
{
    segment down = segment_for(rate, frozen, true, false);
    down.proportional = exponential;
    down.low = 0;
    return down;
}

// Runs until the level leaves the segment's range, and returns the frames used.
static uint32_t follow(spu_ramp *ramp, segment path, int16_t *levels, uint32_t frames)
{
    int32_t level = ramp->level;
    uint32_t counter = ramp->counter;
    uint32_t done = 0;
    while (done < frames) {
        levels[done++] = (int16_t)level;
        counter += path.pace;
        if (counter < COUNTER_FULL)
            continue;
        counter = 0;
        level += path.proportional ? level * path.step >> 15 : path.step;
        if (level < path.low || level > path.high)
            break;
    }
    *ramp = (spu_ramp){level, counter};
    return done;
}

// The level cannot move, but the counter still turns.
static void hold(spu_ramp *ramp, uint32_t pace, int16_t *levels, uint32_t frames)
{
    fill_frames(levels, ramp->level, frames);
    ramp->counter += pace * frames;
    if (pace && ramp->counter >= COUNTER_FULL)
        ramp->counter = ramp->counter % COUNTER_FULL / pace * pace;
}

static segment envelope_segment(spu_phase phase, uint32_t adsr, int32_t level)
{
    if (phase == SPU_PHASE_ATTACK) {
        segment attack = rise(adsr >> 8 & RATE_MASK, adsr >> 15 & 1, level);
        if (attack.high == INT16_MAX)
            attack.high--; // reaching the top ends it
        return attack;
    }
    if (phase == SPU_PHASE_DECAY) {
        segment decay = fall((adsr >> 4 & 15) * 4, RELEASE_RATE_MASK, true);
        decay.low = (int32_t)((adsr & 15) + 1) * 0x800;
        return decay;
    }
    if (phase == SPU_PHASE_RELEASE)
        return fall((adsr >> 16 & 31) * 4, RELEASE_RATE_MASK, adsr >> 21 & 1);
    uint32_t rate = adsr >> 22 & RATE_MASK;
    return adsr >> 30 & 1 ? fall(rate, RATE_MASK, adsr >> 31) : rise(rate, adsr >> 31, level);
}

void spu_envelope_run(spu_chip_voice *voice, uint32_t adsr, int16_t *levels, uint32_t frames)
{
    spu_ramp *envelope = &voice->envelope;
    while (frames > 0) {
        if (voice->phase == SPU_PHASE_ATTACK && envelope->level == INT16_MAX)
            voice->phase = SPU_PHASE_DECAY;
        segment path = envelope_segment(voice->phase, adsr, envelope->level);
        bool at_end = envelope->level == (path.step < 0 ? 0 : INT16_MAX);
        if (path.pace == 0 || (at_end && voice->phase != SPU_PHASE_DECAY)) {
            hold(envelope, path.pace, levels, frames);
            return;
        }
        uint32_t done = follow(envelope, path, levels, frames);
        bool stepped = envelope->counter == 0;
        if (voice->phase == SPU_PHASE_DECAY && stepped && envelope->level < path.low)
            voice->phase = SPU_PHASE_SUSTAIN;
        envelope->level = path.step < 0 && envelope->level < 0 ? 0 : clamp16(envelope->level);
        levels += done;
        frames -= done;
    }
}

// An inverted sweep mirrors a plain one about -1/2, except that an exponential fall ignores it.
static segment sweep_segment(uint16_t setting, int32_t level)
{
    uint32_t rate = setting & RATE_MASK;
    bool exponential = setting & SWEEP_EXPONENTIAL;
    bool inverted = setting & SWEEP_INVERTED;
    if (setting & SWEEP_FALLING) {
        segment down = segment_for(rate, RATE_MASK, exponential || !inverted, false);
        down.proportional = exponential;
        if (!inverted)
            down.low = 1;
        else if (!exponential)
            down.high = -1;
        return down;
    }
    // The knee is tested without the sign, so a level on the wrong side of zero passes one too.
    int32_t rising_level = inverted ? ~level : level;
    bool past_knee = exponential && (rising_level & INT16_MAX) >= KNEE;
    segment up = segment_for(rate, RATE_MASK, inverted, past_knee);
    int32_t top = INT16_MAX;
    if (exponential)
        top = (rising_level & INT16_MIN) + (past_knee ? INT16_MAX : KNEE - 1);
    if (inverted)
        up.low = ~top;
    else
        up.high = top;
    return up;
}

static void jump_to(spu_ramp *volume, int32_t level, int16_t *levels, uint32_t frames)
{
    fill_frames(levels, level, frames);
    levels[0] = (int16_t)volume->level;
    volume->level = level;
}

void spu_sweep_run(spu_ramp *volume, uint16_t setting, spu_rounding rounding, int16_t *levels,
                   uint32_t frames)
{
    if (!(setting & SWEEP_ON)) {
        jump_to(volume, (int16_t)(setting * 2), levels, frames);
        return;
    }
    bool falling = setting & SWEEP_FALLING;
    while (frames > 0) {
        segment path = sweep_segment(setting, volume->level);
        if (volume->level < path.low || volume->level > path.high) {
            jump_to(volume, 0, levels, frames);
            return;
        }
        if (!falling && volume->level == (path.step < 0 ? INT16_MIN : INT16_MAX)) {
            hold(volume, path.pace, levels, frames);
            return;
        }
        uint32_t done = follow(volume, path, levels, frames);
        // Mednafen lets a fall overshoot zero for one frame.
        bool overshot = falling && (volume->level < path.low || volume->level > path.high);
        volume->level = overshot && rounding == SPU_ROUND_CONSOLE ? 0 : clamp16(volume->level);
        levels += done;
        frames -= done;
    }
}
