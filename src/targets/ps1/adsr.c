#include "targets/ps1/adsr.h"

#include "project/quantity.h"
#include "ps1/registers.h"
#include "targets/sampled/sampled.h"

#include <math.h>

enum { FULL_LEVEL = 0x8000, SUSTAIN_STEPS = 16, SILENT_DB = -60, STEPS_PER_SHIFT = 4 };

// What a rate adds to or takes from a full level in a second.
static double level_per_second(int rate, bool is_falling)
{
    int step = (is_falling ? 8 : 7) - rate % STEPS_PER_SHIFT, shift = rate / STEPS_PER_SHIFT;
    return ldexp(step, 11 - shift) * SAMPLE_OUTPUT_RATE / FULL_LEVEL;
}

typedef struct stage {
    const node *value; // may be NULL
    double seconds;
    double distance; // of a rise, or of an exponential fall in nepers
    bool is_falling;
    int slowest, stride; // the rates that the register can give
} stage;

static int nearest_rate(stage wanted, diagnostics *diag)
{
    int best = 0;
    double best_error = INFINITY, best_seconds = 0;
    for (int rate = 0; wanted.seconds > 0 && rate <= wanted.slowest; rate += wanted.stride) {
        double seconds = wanted.distance / level_per_second(rate, wanted.is_falling);
        double error = fabs(log(seconds / wanted.seconds));
        if (error < best_error) {
            best = rate;
            best_error = error;
            best_seconds = seconds;
        }
    }
    // Strides are a factor of two at most, so more than this means that the range has run out.
    if (wanted.value && best > 0 && best_error > log(1.5))
        report_warning(diag, wanted.value->at, "the nearest '%s' that the SPU has is %.3gs",
                       wanted.value->name, best_seconds);
    return best;
}

static double db_to_nepers(double db)
{
    return -db / 20 * log(10);
}

static uint32_t convert_decay(const node *keys, const sampled_envelope *shape, diagnostics *diag)
{
    int steps = (int)lround(SUSTAIN_STEPS * pow(10, shape->sustain_db / 20));
    // Below the lowest sustain level, the sustain phase carries the decay on to silence.
    bool falls_silent = steps == 0;
    if (falls_silent && shape->sustain_db > SILENT_DB)
        report_warning(diag, node_get(keys, "sustain")->at,
                       "the SPU sustains at -24dB or above, so this will decay to silence");
    steps = MAX(steps, 1);
    double level_db = 20 * log10((double)steps / SUSTAIN_STEPS);
    stage decay = {node_get(keys, "decay"),
                   shape->decay,
                   db_to_nepers(falls_silent ? SILENT_DB : level_db),
                   true,
                   KEYON_SPU_SLOWEST_DECAY * STEPS_PER_SHIFT,
                   STEPS_PER_SHIFT};
    int shift = steps == SUSTAIN_STEPS ? KEYON_SPU_SLOWEST_DECAY
                                       : nearest_rate(decay, diag) / STEPS_PER_SHIFT;
    uint32_t adsr = KEYON_SPU_ADSR_DECAY(shift) | KEYON_SPU_ADSR_SUSTAIN_LEVEL(steps - 1);

    stage fade = {node_get(keys, "fade"),
                  shape->fade,
                  db_to_nepers(SILENT_DB - level_db),
                  true,
                  KEYON_SPU_RATE_NEVER - 1,
                  1};
    if (shape->fade > 0 || falls_silent)
        return adsr | KEYON_SPU_ADSR_SUSTAIN_FALLING | KEYON_SPU_ADSR_SUSTAIN_EXPONENTIAL |
               KEYON_SPU_ADSR_SUSTAIN(falls_silent ? shift * STEPS_PER_SHIFT
                                                   : nearest_rate(fade, diag));
    return adsr | (steps == SUSTAIN_STEPS ? 0 : KEYON_SPU_ADSR_SUSTAIN(KEYON_SPU_RATE_NEVER));
}

static uint32_t convert_envelope(const node *keys, diagnostics *diag)
{
    const double shortest_curved_release = 0.02;
    sampled_envelope shape = sampled_read_envelope(keys, diag);
    stage attack = {node_get(keys, "attack"), shape.attack, 1, false, KEYON_SPU_RATE_NEVER - 1, 1};
    uint32_t adsr =
        KEYON_SPU_ADSR_ATTACK(nearest_rate(attack, diag)) | convert_decay(keys, &shape, diag);
    if (shape.release < shortest_curved_release)
        return adsr | KEYON_SPU_ADSR_RELEASE(KEYON_SPU_DECLICK_SHIFT);
    stage release = {node_get(keys, "release"),
                     shape.release,
                     db_to_nepers(SILENT_DB),
                     true,
                     (KEYON_SPU_SLOWEST_RELEASE - 1) * STEPS_PER_SHIFT,
                     STEPS_PER_SHIFT};
    return adsr | KEYON_SPU_ADSR_RELEASE_EXPONENTIAL |
           KEYON_SPU_ADSR_RELEASE(nearest_rate(release, diag) / STEPS_PER_SHIFT);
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
