#include "targets/ps1/adsr.h"

#include "ps1/registers.h"
#include "targets/sampled/sampled.h"
#include "yaml/quantity.h"

#include <math.h>

enum { FULL_LEVEL = 0x8000, SUSTAIN_STEPS = 16, SILENT_DB = -60, RATES_PER_SHIFT = 4 };

// A straight rise from silence, or an exponential fall.
typedef struct stage {
    const node *value; // may be NULL
    double seconds;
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
    enum { SHIFT_OF_ONE_STEP_A_SAMPLE = 11 };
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
    for (int rate = 0; wanted.seconds > 0 && rate <= wanted.slowest; rate += wanted.stride) {
        double error = fabs(log(seconds_at_rate(wanted, rate) / wanted.seconds));
        if (error < best_error) {
            best = rate;
            best_error = error;
        }
    }
    // Strides are a factor of two at most, so more than this means that the range has run out.
    if (wanted.value && best > 0 && best_error > log(1.5))
        report_warning(diag, wanted.value->at, "the nearest '%s' that the SPU has is %.3gs",
                       wanted.value->name, seconds_at_rate(wanted, best));
    return best;
}

// `level` is the sustain level. At zero, the sustain phase carries the decay on to silence.
static uint32_t convert_decay(const node *keys, const sampled_envelope *shape, int level,
                              diagnostics *diag)
{
    stage decay = {node_get(keys, "decay"),
                   shape->decay,
                   FULL_LEVEL,
                   level,
                   KEYON_SPU_SLOWEST_DECAY * RATES_PER_SHIFT,
                   RATES_PER_SHIFT};
    int rate = level == FULL_LEVEL ? decay.slowest : nearest_rate(decay, diag);
    uint32_t adsr = KEYON_SPU_ADSR_DECAY(rate / RATES_PER_SHIFT) |
                    KEYON_SPU_ADSR_SUSTAIN_LEVEL(MAX(level * SUSTAIN_STEPS / FULL_LEVEL - 1, 0));
    if (level && shape->fade == 0)
        return adsr | (level == FULL_LEVEL ? 0 : KEYON_SPU_ADSR_SUSTAIN(KEYON_SPU_RATE_NEVER));

    stage fade = {node_get(keys, "fade"), shape->fade, level, 0, KEYON_SPU_RATE_NEVER - 1, 1};
    return adsr | KEYON_SPU_ADSR_SUSTAIN_FALLING | KEYON_SPU_ADSR_SUSTAIN_EXPONENTIAL |
           KEYON_SPU_ADSR_SUSTAIN(level ? nearest_rate(fade, diag) : rate);
}

static uint32_t convert_envelope(const node *keys, diagnostics *diag)
{
    const double shortest_curved_release = 0.02;
    sampled_envelope shape = sampled_read_envelope(keys, diag);
    int level =
        FULL_LEVEL / SUSTAIN_STEPS * (int)lround(SUSTAIN_STEPS * pow(10, shape.sustain_db / 20));
    if (!level && shape.sustain_db > SILENT_DB)
        report_warning(diag, node_get(keys, "sustain")->at,
                       "the SPU sustains at -24dB or above, so this will decay to silence");

    stage attack = {
        node_get(keys, "attack"), shape.attack, 0, FULL_LEVEL, KEYON_SPU_RATE_NEVER - 1, 1};
    uint32_t adsr = KEYON_SPU_ADSR_ATTACK(nearest_rate(attack, diag)) |
                    convert_decay(keys, &shape, level, diag);
    if (shape.release < shortest_curved_release)
        return adsr | KEYON_SPU_ADSR_RELEASE(KEYON_SPU_DECLICK_SHIFT);
    stage release = {node_get(keys, "release"),
                     shape.release,
                     level ? level : FULL_LEVEL,
                     0,
                     (KEYON_SPU_SLOWEST_RELEASE - 1) * RATES_PER_SHIFT,
                     RATES_PER_SHIFT};
    return adsr | KEYON_SPU_ADSR_RELEASE_EXPONENTIAL |
           KEYON_SPU_ADSR_RELEASE(nearest_rate(release, diag) / RATES_PER_SHIFT);
}

uint32_t ps1_read_adsr(const node *keys, diagnostics *diag)
{
    const node *registers = node_get(keys, "adsr"), *envelope = node_get(keys, "envelope");
    if (!registers)
        return envelope ? convert_envelope(envelope, diag) : KEYON_SPU_ADSR_GATE;
    int low = 0, high = 0;
    if (node_list_count(registers) != 2) {
        report_error(diag, registers->at, "'adsr' takes the two registers, as in [0x00FF, 0x0007]");
        return 0;
    }
    read_integer(registers->items[0], 0, UINT16_MAX, &low, diag);
    read_integer(registers->items[1], 0, UINT16_MAX, &high, diag);
    return (uint32_t)high << 16 | (uint32_t)low;
}
