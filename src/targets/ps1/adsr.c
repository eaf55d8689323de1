// The SPU's two envelope registers, from a sound's `envelope` or `adsr`, or for a song's
// instrument.
#include "ps1/registers.h"
#include "targets/ps1/ps1.h"
#include "targets/sampled/song/envelope_fit.h"

#include <math.h>

enum { FULL_LEVEL = 0x8000, SUSTAIN_STEPS = 16, SILENT_DB = -60, RATES_PER_SHIFT = 4 };
enum { SHIFT_OF_ONE_STEP_A_SAMPLE = 11 };

// A straight rise from silence, or an exponential fall.
typedef struct stage {
    seconds_key time;
    int from, to;
    int slowest, stride; // the rates that the register can give
} stage;

// A fall rounds each step up, so its tail is straight and much shorter than a true exponential's.
static double steps_to_fall(int full_step, int level, int to)
{
    double steps = 0;
    while (level > to) {
        int step = (full_step * level + FULL_LEVEL - 1) / FULL_LEVEL;
        int same_step_above = MAX(to, (step - 1) * FULL_LEVEL / full_step);
        int count = (level - same_step_above + step - 1) / step;
        level -= count * step;
        steps += count;
    }
    return steps;
}

static double seconds_at_rate(stage wanted, int rate)
{
    int shift = rate / RATES_PER_SHIFT - SHIFT_OF_ONE_STEP_A_SAMPLE;
    bool is_falling = wanted.to < wanted.from;
    int step = ((is_falling ? 8 : 7) - rate % RATES_PER_SHIFT) << MAX(-shift, 0);
    double steps =
        is_falling ? steps_to_fall(step, wanted.from, wanted.to) : (double)wanted.to / step;
    return ldexp(steps, MAX(shift, 0)) / SAMPLE_OUTPUT_RATE;
}

static int nearest_rate(stage wanted, diagnostics *diag)
{
    int best = 0;
    double best_error = INFINITY;
    for (int rate = 0; wanted.time.value > 0 && rate <= wanted.slowest; rate += wanted.stride) {
        double error = fabs(log(seconds_at_rate(wanted, rate) / wanted.time.value));
        if (error < best_error) {
            best = rate;
            best_error = error;
        }
    }
    // Strides are a factor of two at most, so more than this means that the range has run out.
    if (best > 0 && best_error > log(1.5))
        report_warning(diag, wanted.time.from.at, "the nearest '%s' that the SPU has is %.3gs",
                       wanted.time.from.name, seconds_at_rate(wanted, best));
    return best;
}

// `level` is the sustain level. At zero, the sustain phase carries the decay on to silence.
static uint32_t convert_decay(const envelope_keys *keys, int level, diagnostics *diag)
{
    stage decay = {keys->decay, FULL_LEVEL, level, KEYON_SPU_SLOWEST_DECAY * RATES_PER_SHIFT,
                   RATES_PER_SHIFT};
    int rate = level == FULL_LEVEL ? decay.slowest : nearest_rate(decay, diag);
    uint32_t adsr = KEYON_SPU_ADSR_DECAY(rate / RATES_PER_SHIFT) |
                    KEYON_SPU_ADSR_SUSTAIN_LEVEL(MAX(level * SUSTAIN_STEPS / FULL_LEVEL - 1, 0));
    if (level && keys->fade.value == 0)
        return adsr | (level == FULL_LEVEL ? 0 : KEYON_SPU_ADSR_SUSTAIN(KEYON_SPU_RATE_NEVER));

    stage fade = {keys->fade, level, 0, KEYON_SPU_RATE_NEVER - 1, 1};
    return adsr | KEYON_SPU_ADSR_SUSTAIN_FALLING | KEYON_SPU_ADSR_SUSTAIN_EXPONENTIAL |
           KEYON_SPU_ADSR_SUSTAIN(level ? nearest_rate(fade, diag) : rate);
}

static uint32_t convert_envelope(const envelope_keys *keys, diagnostics *diag)
{
    const double shortest_curved_release = 0.02;
    int level =
        FULL_LEVEL / SUSTAIN_STEPS * (int)lround(SUSTAIN_STEPS * pow(10, keys->sustain.value / 20));
    if (!level && keys->sustain.value > SILENT_DB)
        report_warning(diag, keys->sustain.from.at,
                       "the SPU sustains at -24dB or above, so this will decay to silence");

    stage attack = {keys->attack, 0, FULL_LEVEL, KEYON_SPU_RATE_NEVER - 1, 1};
    uint32_t adsr =
        KEYON_SPU_ADSR_ATTACK(nearest_rate(attack, diag)) | convert_decay(keys, level, diag);
    if (keys->release.value < shortest_curved_release)
        return adsr | KEYON_SPU_ADSR_RELEASE(KEYON_SPU_DECLICK_SHIFT);
    stage release = {keys->release, level ? level : FULL_LEVEL, 0,
                     (KEYON_SPU_SLOWEST_RELEASE - 1) * RATES_PER_SHIFT, RATES_PER_SHIFT};
    return adsr | KEYON_SPU_ADSR_RELEASE_EXPONENTIAL |
           KEYON_SPU_ADSR_RELEASE(nearest_rate(release, diag) / RATES_PER_SHIFT);
}

uint32_t ps1_read_adsr(const sound_keys *keys, diagnostics *diag)
{
    if (GIVEN(keys->adsr))
        return (uint32_t)keys->adsr.items[1].value << 16 | (uint32_t)keys->adsr.items[0].value;
    return GIVEN(keys->envelope) ? convert_envelope(&keys->envelope, diag) : KEYON_SPU_ADSR_GATE;
}

// How long the steps of a fall would take over the whole range, if they were not scaled.
static double sweep_seconds(int rate)
{
    return ldexp(FULL_LEVEL, (rate >> 2) - SHIFT_OF_ONE_STEP_A_SAMPLE) / (8 - (rate & 3)) /
           SAMPLE_OUTPUT_RATE;
}

static double attack_seconds(int rate)
{
    return seconds_at_rate((stage){.to = FULL_LEVEL}, rate);
}

static void add_exponential(curve_set *set, int rate, uint32_t bits)
{
    // Each scaled step is rounded away from zero, by half a unit on average.
    double step = ldexp(8 - (rate & 3), MAX(0, SHIFT_OF_ONE_STEP_A_SAMPLE - (rate >> 2)));
    add_curve(set, sweep_seconds(rate), 0.5 / step, bits);
}

static void add_linear(curve_set *set, int rate, uint32_t bits)
{
    static const double FAR_BELOW = 1000;
    add_curve(set, sweep_seconds(rate) * FAR_BELOW, FAR_BELOW, bits);
}

static uint32_t fit_envelope(const envelope *shape, double span)
{
    enum { FASTEST_SHIFT = 4, SLOWEST_RATE = 0x6F };
    if (shape->spu.is_given)
        return shape->spu.adsr;
    envelope_generator chip = {0};
    for (int shift = FASTEST_SHIFT; shift <= KEYON_SPU_SLOWEST_DECAY; shift++)
        add_exponential(&chip.first, shift << 2, KEYON_SPU_ADSR_DECAY(shift));
    for (uint32_t level = SUSTAIN_STEPS; level-- > 0;)
        chip.knees[chip.knee_count++] = (envelope_knee){(level + 1.0) / SUSTAIN_STEPS, level};
    add_curve(&chip.second, INFINITY, 0, KEYON_SPU_ADSR_SUSTAIN(KEYON_SPU_RATE_NEVER));
    for (int rate = SLOWEST_RATE; rate >= FASTEST_SHIFT << 2; rate--) {
        uint32_t bits = KEYON_SPU_ADSR_SUSTAIN_FALLING | KEYON_SPU_ADSR_SUSTAIN(rate);
        add_exponential(&chip.second, rate, bits | KEYON_SPU_ADSR_SUSTAIN_EXPONENTIAL);
        add_linear(&chip.second, rate, bits);
    }
    for (int shift = 0; shift <= SLOWEST_RATE >> 2; shift++) {
        uint32_t bits = KEYON_SPU_ADSR_RELEASE(shift);
        add_exponential(&chip.release, shift << 2, bits | KEYON_SPU_ADSR_RELEASE_EXPONENTIAL);
        add_linear(&chip.release, shift << 2, bits);
    }
    uint32_t attack = envelope_nearest_rate(attack_seconds, 0, SLOWEST_RATE, shape->attack);
    return KEYON_SPU_ADSR_ATTACK(attack) | envelope_fit_falls(&chip, shape, span);
}

const sampled_song_chip PS1_SONG_CHIP = {
    .fit_envelope = fit_envelope,
    .changes_a_second = 12 * 50, // the note chip's `most_updates` in each of PAL's frames
    .slowest_hertz = 2400, // below it, a note may be over 4 cents from any pitch that the SPU has
};
