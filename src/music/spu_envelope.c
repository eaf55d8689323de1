// The chip's steps as smooth curves. Levels run from 0 to 1.
#include "music/spu_envelope.h"

#include "audio/sample.h"

#include <math.h>

enum { RATES_PER_SHIFT = 4, EVEN_SHIFT = 11, SLOWEST_SHIFT = 26, FULL_LEVEL = 0x8000 };

// The slowest releases take hours, or never end. No voice is kept for longer than this.
static const double LONGEST_RELEASE = 30;
static const double RISE_KNEE = 0.75, SLOWER_PAST_KNEE = 4;

typedef struct slope {
    double step, steps_a_second;
    bool is_curved;
} slope;

static slope slope_of(uint32_t rate, bool falls, bool is_curved)
{
    int shift = (int)MIN(rate / RATES_PER_SHIFT, SLOWEST_SHIFT) - EVEN_SHIFT;
    double step = ldexp((falls ? 8 : 7) - (int)(rate % RATES_PER_SHIFT), MAX(-shift, 0));
    return (slope){step / FULL_LEVEL, ldexp(SAMPLE_OUTPUT_RATE, -MAX(shift, 0)), is_curved};
}

static double speed_of(slope way)
{
    return way.step * way.steps_a_second;
}

// A curved fall rounds each step up, by half a unit on average, and so heads for below zero.
static double undershoot_of(slope way)
{
    return 0.5 / FULL_LEVEL / way.step;
}

static double level_after_fall(slope way, double from, double time)
{
    double gone = speed_of(way) * time, under = undershoot_of(way);
    return fmax(0, way.is_curved ? (from + under) * exp(-gone) - under : from - gone);
}

static double time_to_fall(slope way, double from, double to)
{
    double under = undershoot_of(way);
    return fmax(0, way.is_curved ? log((from + under) / (to + under)) : from - to) / speed_of(way);
}

static double level_after_rise(slope way, double from, double time)
{
    double level = from + speed_of(way) * time, knee = fmax(from, RISE_KNEE);
    return fmin(1,
                way.is_curved && level > knee ? knee + (level - knee) / SLOWER_PAST_KNEE : level);
}

typedef struct stages {
    slope attack, decay, sustain, release;
    bool sustain_falls;
    double sustain_level, decay_start, sustain_start;
} stages;

static stages stages_of(uint32_t adsr)
{
    stages all = {
        slope_of(adsr_field(adsr, ADSR_ATTACK), false, adsr & ADSR_ATTACK_CURVED),
        slope_of(adsr_field(adsr, ADSR_DECAY) * RATES_PER_SHIFT, true, true),
        slope_of(adsr_field(adsr, ADSR_SUSTAIN), adsr & ADSR_SUSTAIN_FALLS,
                 adsr & ADSR_SUSTAIN_CURVED),
        slope_of(adsr_field(adsr, ADSR_RELEASE) * RATES_PER_SHIFT, true,
                 adsr & ADSR_RELEASE_CURVED),
        .sustain_falls = adsr & ADSR_SUSTAIN_FALLS,
    };
    double climb = all.attack.is_curved ? RISE_KNEE + (1 - RISE_KNEE) * SLOWER_PAST_KNEE : 1;
    all.decay_start = climb / speed_of(all.attack);
    // The decay takes whole steps, and at least one. The fastest halves the level.
    double goal = (adsr_field(adsr, ADSR_SUSTAIN_LEVEL) + 1.0) / (ADSR_SUSTAIN_LEVEL + 1);
    all.sustain_level = pow(1 - all.decay.step, fmax(1, ceil(log(goal) / log1p(-all.decay.step))));
    all.sustain_start = all.decay_start + time_to_fall(all.decay, 1, all.sustain_level);
    return all;
}

static double held_level(const stages *all, double time)
{
    if (time < all->decay_start)
        return level_after_rise(all->attack, 0, time);
    if (time < all->sustain_start)
        return level_after_fall(all->decay, 1, time - all->decay_start);
    return (all->sustain_falls ? level_after_fall : level_after_rise)(
        all->sustain, all->sustain_level, time - all->sustain_start);
}

double spu_envelope_amplitude(uint32_t adsr, double time, double held)
{
    stages all = stages_of(adsr);
    return time <= held ? held_level(&all, time)
                        : level_after_fall(all.release, held_level(&all, held), time - held);
}

double spu_envelope_time_to_fall(uint32_t adsr, double floor, double held)
{
    stages all = stages_of(adsr);
    double by_sustain = all.sustain_start + time_to_fall(all.sustain, all.sustain_level, floor);
    if (all.sustain_falls && by_sustain <= held)
        return by_sustain;
    if (isinf(held))
        return held;
    return held + fmin(time_to_fall(all.release, held_level(&all, held), floor), LONGEST_RELEASE);
}

envelope spu_envelope(uint32_t adsr)
{
    // An envelope's release is the time to fall 96 dB. It is matched where the SPU's has fallen 12.
    static const double MATCHED_LEVEL = 0.25, SUCH_FALLS = 8;
    stages all = stages_of(adsr);
    double release = SUCH_FALLS * time_to_fall(all.release, 1, MATCHED_LEVEL);
    return (envelope){.attack = all.decay_start,
                      .release = fmin(release, SUCH_FALLS * LONGEST_RELEASE),
                      .spu = {true, adsr}};
}
