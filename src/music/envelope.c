#include "music/envelope.h"

#include "chips/aica.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

static const double RANGE_DB = 96;
static const double CHIP_RATE = 44100;

static double height_to_amplitude(double height)
{
    return height > 0 ? pow(10, (height - 1) * RANGE_DB / 20) : 0;
}

static double amplitude_to_height(double amplitude)
{
    return amplitude > 0 ? 1 + 20 * log10(amplitude) / RANGE_DB : 0;
}

static double fallen(double time, double whole_range_time)
{
    return whole_range_time > 0 ? time / whole_range_time : 1;
}

static double decay_start(const envelope *shape)
{
    return shape->delay + shape->attack + shape->hold;
}

// The attack is a straight line in amplitude, but falls are straight lines in decibels.
static double held_height(const envelope *shape, double time, bool is_volume)
{
    if (time < shape->delay)
        return 0;
    if (time < shape->delay + shape->attack) {
        double risen = (time - shape->delay) / shape->attack;
        return fmax(0, amplitude_to_height(is_volume ? risen : risen * risen));
    }
    if (time <= decay_start(shape))
        return 1;
    return fmax(shape->sustain, 1 - fallen(time - decay_start(shape), shape->decay));
}

static double height_at(const envelope *shape, double time, double held, bool is_volume)
{
    if (time <= held)
        return held_height(shape, time, is_volume);
    return fmax(0, held_height(shape, held, is_volume) - fallen(time - held, shape->release));
}

double envelope_amplitude(const envelope *shape, double time, double held)
{
    return height_to_amplitude(height_at(shape, time, held, true));
}

double envelope_modulation(const envelope *shape, double time, double held)
{
    return height_at(shape, time, held, false);
}

double envelope_time_to_fall(const envelope *shape, double floor, double held)
{
    double height = CLAMP(amplitude_to_height(floor), 0, 1);
    double by_decay = decay_start(shape) + (1 - height) * shape->decay;
    if (shape->sustain <= height && by_decay <= held)
        return by_decay;
    if (isinf(held))
        return held;
    return held + fmax(0, held_height(shape, held, true) - height) * shape->release;
}

// Both chips fall at one rate to a knee and at another after it, and neither can hold at the top.
// Every fall of theirs heads exponentially for a level at or below zero.

enum { MOST_CURVES = 256, MOST_KNEES = 32, FIT_POINTS = 16 };

typedef struct curve {
    double time_constant, undershoot;
    uint32_t bits;
} curve;

typedef struct curve_set {
    curve curves[MOST_CURVES];
    unsigned count;
} curve_set;

typedef struct generator {
    curve_set first, second, release;
    struct {
        double level;
        uint32_t bits;
    } knees[MOST_KNEES];
    unsigned knee_count;
} generator;

// What a fall should sound like.
typedef struct contour {
    double time[FIT_POINTS], loudness[FIT_POINTS];
} contour;

// Stevens's power law, under which tails count too.
static double loudness_of(double amplitude)
{
    return pow(amplitude, 0.6);
}

static void add_curve(curve_set *set, double time_constant, double undershoot, uint32_t bits)
{
    set->curves[set->count++] = (curve){time_constant, undershoot, bits};
}

static double curve_level(const curve *fall, double from, double time)
{
    return fmax(0, (from + fall->undershoot) * exp(-time / fall->time_constant) - fall->undershoot);
}

static double curve_time_to(const curve *fall, double level)
{
    if (level >= 1)
        return 0;
    return fall->time_constant * log((1 + fall->undershoot) / (level + fall->undershoot));
}

static contour contour_of(const envelope *shape, double span, double held)
{
    contour wanted;
    for (unsigned i = 0; i < FIT_POINTS; i++) {
        double fraction = (i + 1.0) / FIT_POINTS;
        wanted.time[i] = span * fraction * fraction;
        wanted.loudness[i] = loudness_of(envelope_amplitude(shape, wanted.time[i], held));
    }
    return wanted;
}

// Over the points from `start` to `end`, where the curve is at `from` at `start`. Gives up at
// `most`.
static double misfit(const contour *wanted, const curve *fall, double from, double start,
                     double end, double most)
{
    double sum = 0;
    for (unsigned i = FIT_POINTS; i-- > 0 && wanted->time[i] > start && sum < most;) {
        if (wanted->time[i] > end)
            continue;
        double error =
            loudness_of(curve_level(fall, from, wanted->time[i] - start)) - wanted->loudness[i];
        sum += error * error;
    }
    return sum;
}

// The best curve from `start` on, if it comes under `*least`; otherwise NULL.
static const curve *best_curve(const contour *wanted, const curve_set *set, double from,
                               double start, double *least)
{
    const curve *best = NULL;
    for (unsigned i = 0; i < set->count; i++) {
        double error = misfit(wanted, &set->curves[i], from, start, INFINITY, *least);
        if (error < *least) {
            *least = error;
            best = &set->curves[i];
        }
    }
    return best;
}

static uint32_t fit_decay(const generator *chip, const envelope *shape, double span)
{
    envelope fall = {.hold = shape->hold, .decay = shape->decay, .sustain = shape->sustain};
    contour wanted = contour_of(&fall, fmax(span - shape->attack, 0.05), INFINITY);
    double least = INFINITY;
    uint32_t bits = 0;
    for (unsigned k = 0; k < chip->knee_count; k++) {
        for (unsigned i = 0; i < chip->first.count; i++) {
            const curve *first = &chip->first.curves[i];
            double knee = chip->knees[k].level, knee_time = curve_time_to(first, knee);
            double before = misfit(&wanted, first, 1, 0, knee_time, least), after = least - before;
            if (after <= 0)
                continue;
            const curve *second = best_curve(&wanted, &chip->second, knee, knee_time, &after);
            if (second) {
                least = before + after;
                bits = first->bits | chip->knees[k].bits | second->bits;
            }
        }
    }
    return bits;
}

static uint32_t fit_release(const generator *chip, const envelope *shape)
{
    static const double SHORTEST = 0.008; // anything quicker clicks
    static const double HEARD_SHARE = 0.5;
    envelope fall = {.sustain = 1, .release = fmax(shape->release, SHORTEST)};
    contour wanted = contour_of(&fall, fall.release * HEARD_SHARE, 0);
    double least = INFINITY;
    return best_curve(&wanted, &chip->release, 1, 0, &least)->bits;
}

// The rate, from `first` to `last`, whose time is nearest by ratio.
static uint32_t nearest_rate(double (*seconds_at)(int), int first, int last, double seconds)
{
    int best = first;
    seconds = fmax(seconds, 1 / CHIP_RATE);
    for (int rate = first; rate <= last; rate++)
        if (fabs(log(seconds_at(rate) / seconds)) < fabs(log(seconds_at(best) / seconds)))
            best = rate;
    return (uint32_t)best;
}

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
    return ldexp(SPU_FULL, (rate >> 2) - SPU_PLAIN_SHIFT) / (largest_step - (rate & 3)) / CHIP_RATE;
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

uint32_t envelope_for_spu(const envelope *shape, double span)
{
    enum { FASTEST_SHIFT = 4, DECAY_SHIFTS = 16, LEVELS = 16 };
    generator chip = {0};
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
    uint32_t attack = nearest_rate(spu_attack_seconds, 0, SPU_SLOWEST_RATE, shape->attack);
    return attack << SPU_ATTACK_SHIFT | fit_decay(&chip, shape, span) | fit_release(&chip, shape);
}

// With key scaling off, the chip doubles the rate in its register.
static double aica_attack_seconds(int rate)
{
    return fmax(aica_attack_microseconds(2 * (uint32_t)rate) / 1e6, 1 / CHIP_RATE);
}

uint32_t envelope_for_aica(const envelope *shape, double span)
{
    static const double FALL_HALVINGS = AICA_ENVELOPE_STEPS / 64.0;
    enum { SECOND_REGISTER = 16 };
    generator chip = {0};
    add_curve(&chip.second, INFINITY, 0, 0);
    for (uint32_t rate = 1; rate <= AICA_RATE_FASTEST; rate++) {
        double time_constant = aica_decay_microseconds(2 * rate) / 1e6 / (FALL_HALVINGS * G_LN2);
        add_curve(&chip.first, time_constant, 0, rate << AICA_DECAY1_SHIFT);
        add_curve(&chip.second, time_constant, 0, rate << AICA_DECAY2_SHIFT);
        add_curve(&chip.release, time_constant, 0, rate << SECOND_REGISTER);
    }
    for (uint32_t level = 0; level < MOST_KNEES; level++, chip.knee_count++) {
        chip.knees[level].level = exp2(-FALL_HALVINGS * level / MOST_KNEES);
        chip.knees[level].bits = level << AICA_DECAY_LEVEL_SHIFT << SECOND_REGISTER;
    }
    return AICA_KEY_SCALE_OFF << AICA_KEY_SCALE_SHIFT << SECOND_REGISTER |
           nearest_rate(aica_attack_seconds, 1, AICA_RATE_FASTEST, shape->attack) |
           fit_decay(&chip, shape, span) | fit_release(&chip, shape);
}
