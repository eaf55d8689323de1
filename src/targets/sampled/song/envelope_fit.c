#include "targets/sampled/song/envelope_fit.h"

#include "audio/sample.h"
#include "music/spu_envelope.h"

#include <math.h>

enum { FIT_POINTS = 16 };

// What a fall should sound like.
typedef struct contour {
    double time[FIT_POINTS], loudness[FIT_POINTS];
} contour;

// Stevens's power law. Comparing loudness, not amplitude, makes quiet tails count too.
static double loudness_of(double amplitude)
{
    return pow(amplitude, 0.6);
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

// The squared error between the times `start` and `end`, of a curve that starts at level `from`.
// It stops adding once it has reached `most`.
static double fit_error(const contour *wanted, const curve *fall, double from, double start,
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
        double error = fit_error(wanted, &set->curves[i], from, start, INFINITY, *least);
        if (error < *least) {
            *least = error;
            best = &set->curves[i];
        }
    }
    return best;
}

static uint32_t fit_decay(const envelope_generator *chip, const envelope *shape, double span)
{
    envelope fall = {.hold = shape->hold, .decay = shape->decay, .sustain = shape->sustain};
    fall.spu = shape->spu;
    fall.spu.adsr &= ~(uint32_t)ADSR_ATTACK;
    contour wanted = contour_of(&fall, fmax(span - shape->attack, 0.05), INFINITY);
    double least = INFINITY;
    uint32_t bits = 0;
    for (unsigned k = 0; k < chip->knee_count; k++) {
        for (unsigned i = 0; i < chip->first.count; i++) {
            const curve *first = &chip->first.curves[i];
            double knee = chip->knees[k].level, knee_time = curve_time_to(first, knee);
            double before = fit_error(&wanted, first, 1, 0, knee_time, least),
                   after = least - before;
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

static uint32_t fit_release(const envelope_generator *chip, const envelope *shape)
{
    static const double SHORTEST = 0.008; // anything quicker clicks
    static const double HEARD_SHARE = 0.5;
    envelope fall = {.sustain = 1, .release = fmax(shape->release, SHORTEST)};
    contour wanted = contour_of(&fall, fall.release * HEARD_SHARE, 0);
    double least = INFINITY;
    return best_curve(&wanted, &chip->release, 1, 0, &least)->bits;
}

uint32_t envelope_fit_falls(const envelope_generator *chip, const envelope *shape, double span)
{
    return fit_decay(chip, shape, span) | fit_release(chip, shape);
}

uint32_t envelope_nearest_rate(double (*seconds_at)(int), int first, int last, double seconds)
{
    int best = first;
    seconds = fmax(seconds, 1.0 / SAMPLE_OUTPUT_RATE);
    for (int rate = first; rate <= last; rate++)
        if (fabs(log(seconds_at(rate) / seconds)) < fabs(log(seconds_at(best) / seconds)))
            best = rate;
    return (uint32_t)best;
}
