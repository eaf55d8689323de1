// Where the SoundFont specification and the players that composers use differ, this follows
// FluidSynth: attenuation counts 0.4 of its stated value, and velocity leaves the filter alone.
#include "music/soundfont_modulators.h"

#include <math.h>

enum {
    SOURCE_NONE = 0,
    SOURCE_VELOCITY = 2,
    SOURCE_KEY = 3,
    SOURCE_KEY_PRESSURE = 10,
    SOURCE_PRESSURE = 13,
    SOURCE_BEND = 14,
    SOURCE_BEND_RANGE = 16,
    SOURCE_INDEX = 0x7F,
    SOURCE_IS_CONTROLLER = 0x80,
    SOURCE_WHICH = SOURCE_IS_CONTROLLER | SOURCE_INDEX,
    SOURCE_IS_REVERSED = 0x100,
    SOURCE_IS_BIPOLAR = 0x200,
    SOURCE_CURVE_SHIFT = 10,
};
enum { CURVE_LINEAR, CURVE_CONCAVE, CURVE_CONVEX, CURVE_SWITCH };
enum { TRANSFORM_ABSOLUTE = 2 };

typedef struct sources {
    const soundfont_region *region;
    unsigned key, velocity;
    const midi_controls *controls;
} sources;

unsigned region_fixed_or(const soundfont_region *region, unsigned generator, unsigned played)
{
    int fixed = region->generators[generator];
    return fixed >= 0 && fixed < MIDI_VALUES ? (unsigned)fixed : played;
}

// From 0 to 128.
static double source_position(unsigned source, const sources *from)
{
    const midi_controls *controls = from->controls;
    if (source & SOURCE_IS_CONTROLLER)
        return controls->controllers[source & SOURCE_INDEX];
    switch (source & SOURCE_INDEX) {
    case SOURCE_VELOCITY:
        return region_fixed_or(from->region, GEN_VELOCITY, from->velocity);
    case SOURCE_KEY:
        return region_fixed_or(from->region, GEN_KEY, from->key);
    case SOURCE_KEY_PRESSURE:
        return controls->key_pressure[from->key];
    case SOURCE_PRESSURE:
        return controls->pressure;
    case SOURCE_BEND:
        return (controls->bend + 1) * MIDI_VALUES / 2;
    case SOURCE_BEND_RANGE:
        return controls->bend_range_cents / 100;
    default:
        return 0;
    }
}

// Over 96 dB of attenuation, this makes amplitude the square of a controller's position.
static double concave(double x)
{
    return x >= 1 ? 1 : fmin(1, -40.0 / 96 * log10(1 - x));
}

static double shaped(unsigned source, double place)
{
    unsigned curve = source >> SOURCE_CURVE_SHIFT;
    bool is_bipolar = source & SOURCE_IS_BIPOLAR;
    double x = fmin(1, place / (is_bipolar ? MIDI_VALUES : MIDI_VALUES - 1));
    if (curve == CURVE_SWITCH)
        x = x >= 0.5;
    if (source & SOURCE_IS_REVERSED)
        x = 1 - x;
    if (is_bipolar)
        x = 2 * x - 1;
    if (curve == CURVE_CONCAVE)
        return copysign(concave(fabs(x)), x);
    return curve == CURVE_CONVEX ? copysign(1 - concave(1 - fabs(x)), x) : x;
}

static double source_value(unsigned source, const sources *from)
{
    return (source & SOURCE_WHICH) == SOURCE_NONE ? 1
                                                  : shaped(source, source_position(source, from));
}

// One with no source does nothing, nor does the specification's own from velocity to cutoff.
static bool is_idle(const soundfont_modulator *modulator)
{
    enum {
        SOFTNESS = SOURCE_VELOCITY | SOURCE_IS_REVERSED,
        IS_LOUD = SOURCE_VELOCITY | CURVE_SWITCH << SOURCE_CURVE_SHIFT,
    };
    return !modulator->amount || (modulator->source & SOURCE_WHICH) == SOURCE_NONE ||
           (modulator->source == SOFTNESS && modulator->amount_source == IS_LOUD &&
            modulator->destination == GEN_CUTOFF);
}

voice_settings region_settings(const soundfont_region *region, unsigned key, unsigned velocity,
                               const midi_controls *controls)
{
    static const double ATTENUATION_SHARE = 0.4;
    sources from = {region, key, velocity, controls};
    voice_settings now;
    for (unsigned i = 0; i < GEN_COUNT; i++)
        now.of[i] = region->generators[i] + controls->generators[i];
    now.of[GEN_ATTENUATION] -= region->generators[GEN_ATTENUATION] * (1 - ATTENUATION_SHARE);
    for (unsigned i = 0; i < region->modulators->len; i++) {
        const soundfont_modulator *each =
            &g_array_index(region->modulators, soundfont_modulator, i);
        if (is_idle(each))
            continue;
        double change = each->amount * source_value(each->source, &from) *
                        source_value(each->amount_source, &from);
        now.of[each->destination] += each->transform == TRANSFORM_ABSOLUTE ? fabs(change) : change;
    }
    return now;
}

static bool uses_source(const soundfont_region *region, unsigned source)
{
    for (unsigned i = 0; i < region->modulators->len; i++) {
        const soundfont_modulator *each =
            &g_array_index(region->modulators, soundfont_modulator, i);
        bool is_source = (each->source & SOURCE_WHICH) == source ||
                         (each->amount_source & SOURCE_WHICH) == source;
        if (is_source && !is_idle(each) && each->destination != GEN_CHORUS)
            return true;
    }
    return false;
}

bool region_uses_controller(const soundfont_region *region, unsigned number)
{
    return uses_source(region, SOURCE_IS_CONTROLLER | number);
}

bool region_uses_key_pressure(const soundfont_region *region)
{
    return uses_source(region, SOURCE_KEY_PRESSURE);
}

double balance_centibels(unsigned place)
{
    return 960 * shaped(SOURCE_IS_BIPOLAR | CURVE_CONCAVE << SOURCE_CURVE_SHIFT, place);
}

// A generator whose range is too wide for fourteen bits moves in larger steps.
int generator_step(unsigned generator)
{
    if (generator == GEN_MOD_LFO + 1 || generator == GEN_VIBRATO + 1)
        return 4;
    if (generator >= GEN_MOD_ENVELOPE && generator < GEN_INSTRUMENT) {
        unsigned stage = (generator - GEN_MOD_ENVELOPE) % (GEN_VOLUME_ENVELOPE - GEN_MOD_ENVELOPE);
        return stage == STAGE_SUSTAIN || stage > STAGE_RELEASE ? 1 : 2;
    }
    if (generator >= GEN_INSTRUMENT)
        return generator == GEN_ATTENUATION || generator == GEN_COARSE_TUNE ||
               generator == GEN_FINE_TUNE || generator == GEN_SCALE_TUNING;
    bool is_cents = generator >= GEN_MOD_LFO_TO_PITCH && generator <= GEN_MOD_ENVELOPE_TO_CUTOFF &&
                    generator != GEN_RESONANCE;
    return is_cents || generator == GEN_MOD_LFO || generator == GEN_VIBRATO ? 2 : 1;
}
