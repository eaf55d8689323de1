// From a `synth` key to a recipe in seconds, octaves and decibels.
#include "project/recipe.h"

#include <math.h>

#define LONGEST_SECONDS 60.0
#define SHORTEST_SECONDS 0.001
#define DEFAULT_TONE_HERTZ 440.0
#define DEFAULT_NOISE_HERTZ 3000.0
#define TIME_SLACK 1e-9 // keeps rounding from moving a time across a boundary that it is on

typedef struct reader {
    double frame_rate;
    diagnostics *diag;
} reader;

// `most` after an error, so that a bad length does not fault the curves too.
static double seconds_within(const reader *in, time_key time, double least, double most)
{
    double asked = duration_seconds(time.value, in->frame_rate);
    if (asked >= least && asked <= most + TIME_SLACK)
        return asked;
    report_error(in->diag, time.from.at, "%s is out of range; give a time from %gs to %gs",
                 time.from.text, least, most);
    return most;
}

static double audible_decibels(double decibels)
{
    return MAX(decibels, SYNTH_SILENT_DB);
}

// Points without times are spread evenly over the layer.
static synth_curve curve_of(const reader *in, const curve_key *given, double length, double usual,
                            double (*scale)(double))
{
    synth_curve curve = {MAX(given->count, 1), {{0, scale(usual)}}};
    for (unsigned i = 0; i < given->count; i++) {
        curve.points[i].value = scale(given->items[i].value);
        curve.points[i].seconds = given->names ? seconds_within(in, given->names[i], 0, length)
                                               : length * i / MAX(1, given->count - 1);
        if (given->names && i > 0 && curve.points[i].seconds < curve.points[i - 1].seconds)
            report_error(in->diag, given->names[i].from.at,
                         "%s is before the point above it; put the points in order of time",
                         given->names[i].from.text);
    }
    return curve;
}

static void fill_layer(const reader *in, const layer_keys *keys, synth_layer *layer)
{
    synth_wave wave = (synth_wave)keys->wave.value;
    if (GIVEN(keys->duty) && wave != SYNTH_PULSE)
        report_error(in->diag, keys->duty.from.at, "a %s wave has no duty; use 'wave: pulse'",
                     synth_wave_name(wave));
    double length = seconds_within(in, keys->length, SHORTEST_SECONDS, LONGEST_SECONDS);
    double hertz = wave == SYNTH_NOISE ? DEFAULT_NOISE_HERTZ : DEFAULT_TONE_HERTZ;
    *layer = (synth_layer){
        .at = keys->from.at,
        .pitch_at = keys->pitch.from.at,
        .volume_at = keys->volume.from.at,
        .wave = wave,
        .duty = wave == SYNTH_PULSE ? keys->duty.value : 0.5,
        .delay = seconds_within(in, keys->delay, 0, LONGEST_SECONDS),
        .length = length,
        .octaves = curve_of(in, &keys->pitch, length, hertz, log2),
        .decibels = curve_of(in, &keys->volume, length, 0, audible_decibels),
        .vibrato_cents = keys->vibrato.depth.value,
        .vibrato_hertz = keys->vibrato.rate.value,
        .step_count = keys->arpeggio.steps.count,
        .step_seconds = seconds_within(in, keys->arpeggio.every, SHORTEST_SECONDS, LONGEST_SECONDS),
    };
    for (unsigned i = 0; i < layer->octaves.count; i++)
        layer->octaves.points[i].value += keys->detune.value / 1200;
    for (unsigned i = 0; i < layer->step_count; i++)
        layer->step_cents[i] = keys->arpeggio.steps.items[i].value;
}

synth *synth_from_keys(const sound_keys *keys, double frame_rate, diagnostics *diag)
{
    unsigned errors_before = diagnostics_error_count(diag);
    g_autofree synth *result = g_malloc0(sizeof *result + keys->synth.count * sizeof(synth_layer));
    result->layer_count = keys->synth.count;
    for (unsigned i = 0; i < result->layer_count; i++) {
        synth_layer *layer = &result->layers[i];
        fill_layer(&(reader){frame_rate, diag}, &keys->synth.items[i], layer);
        result->length = MAX(result->length, layer->delay + layer->length);
    }
    return diagnostics_error_count(diag) == errors_before ? g_steal_pointer(&result) : NULL;
}
