#include "music/envelope.h"

#include "music/spu_envelope.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

static const double RANGE_DB = 96;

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
    if (shape->spu.is_given)
        return spu_envelope_amplitude(shape->spu.adsr, time, held);
    return height_to_amplitude(height_at(shape, time, held, true));
}

double envelope_modulation(const envelope *shape, double time, double held)
{
    return height_at(shape, time, held, false);
}

double envelope_time_to_fall(const envelope *shape, double floor, double held)
{
    if (shape->spu.is_given)
        return spu_envelope_time_to_fall(shape->spu.adsr, floor, held);
    double height = CLAMP(amplitude_to_height(floor), 0, 1);
    double by_decay = decay_start(shape) + (1 - height) * shape->decay;
    if (shape->sustain <= height && by_decay <= held)
        return by_decay;
    if (isinf(held))
        return held;
    return held + fmax(0, held_height(shape, held, true) - height) * shape->release;
}

double lfo_height(const lfo_wave *wave, double time)
{
    double turns = fmax(0, time - wave->delay) * wave->hertz + 0.25;
    return 1 - 4 * fabs(turns - floor(turns) - 0.5);
}

static const double ZERO_CENTS_HERTZ = 8.176;

double hertz_of_cents(double cents)
{
    return ZERO_CENTS_HERTZ * exp2(cents / 1200);
}

double cents_of_hertz(double hertz)
{
    return 1200 * log2(hertz / ZERO_CENTS_HERTZ);
}
