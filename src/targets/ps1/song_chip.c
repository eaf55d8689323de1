// What the song compiler needs to know of the SPU.
#include "targets/ps1/ps1.h"
#include "targets/sampled/song/envelope_fit.h"

#include <math.h>

enum {
    SPU_FULL = 0x8000,
    SPU_SLOWEST_RATE = 0x6F,
    SPU_HELD_RATE = 0x7F,
    SPU_PLAIN_SHIFT = 11, // one step a sample
    SPU_DECAY_SHIFT = 4,
    SPU_ATTACK_SHIFT = 8,
    SPU_RELEASE_SHIFT = 16,
    SPU_SUSTAIN_SHIFT = 22,
};
static const uint32_t SPU_RELEASE_EXPONENTIAL = 1U << 21, SPU_SUSTAIN_FALLS = 1U << 30,
                      SPU_SUSTAIN_EXPONENTIAL = 1U << 31;

static double spu_sweep_seconds(int rate, int largest_step)
{
    return ldexp(SPU_FULL, (rate >> 2) - SPU_PLAIN_SHIFT) / (largest_step - (rate & 3)) /
           SAMPLE_OUTPUT_RATE;
}

static double spu_attack_seconds(int rate)
{
    return spu_sweep_seconds(rate, 7);
}

static void add_spu_exponential(curve_set *set, int rate, uint32_t bits)
{
    // Each scaled step is rounded away from zero, by half a unit on average.
    double step = ldexp(8 - (rate & 3), MAX(0, SPU_PLAIN_SHIFT - (rate >> 2)));
    add_curve(set, spu_sweep_seconds(rate, 8), 0.5 / step, bits);
}

static void add_spu_linear(curve_set *set, int rate, uint32_t bits)
{
    static const double FAR_BELOW = 1000;
    add_curve(set, spu_sweep_seconds(rate, 8) * FAR_BELOW, FAR_BELOW, bits);
}

static uint32_t fit_envelope(const envelope *shape, double span)
{
    enum { FASTEST_SHIFT = 4, DECAY_SHIFTS = 16, LEVELS = 16 };
    envelope_generator chip = {0};
    for (int shift = FASTEST_SHIFT; shift < DECAY_SHIFTS; shift++)
        add_spu_exponential(&chip.first, shift << 2, (uint32_t)shift << SPU_DECAY_SHIFT);
    for (uint32_t level = LEVELS; level-- > 0; chip.knee_count++) {
        chip.knees[chip.knee_count].level = (level + 1.0) / LEVELS;
        chip.knees[chip.knee_count].bits = level;
    }
    add_curve(&chip.second, INFINITY, 0, (uint32_t)SPU_HELD_RATE << SPU_SUSTAIN_SHIFT);
    for (int rate = SPU_SLOWEST_RATE; rate >= FASTEST_SHIFT << 2; rate--) {
        uint32_t bits = SPU_SUSTAIN_FALLS | (uint32_t)rate << SPU_SUSTAIN_SHIFT;
        add_spu_exponential(&chip.second, rate, bits | SPU_SUSTAIN_EXPONENTIAL);
        add_spu_linear(&chip.second, rate, bits);
    }
    for (int shift = 0; shift <= SPU_SLOWEST_RATE >> 2; shift++) {
        uint32_t bits = (uint32_t)shift << SPU_RELEASE_SHIFT;
        add_spu_exponential(&chip.release, shift << 2, bits | SPU_RELEASE_EXPONENTIAL);
        add_spu_linear(&chip.release, shift << 2, bits);
    }
    uint32_t attack = envelope_nearest_rate(spu_attack_seconds, 0, SPU_SLOWEST_RATE, shape->attack);
    return attack << SPU_ATTACK_SHIFT | envelope_fit_falls(&chip, shape, span);
}

const sampled_song_chip PS1_SONG_CHIP = {
    .fit_envelope = fit_envelope,
    .slowest_hertz = 2400, // below it, a note may be over 4 cents from any pitch that the SPU has
};
