#include "audio/synth.h"

#include <math.h>

#define CENTS_PER_OCTAVE 1200.0
#define TIME_SLACK 1e-9 // keeps rounding from moving a time across a boundary that it is on

const char *synth_wave_name(synth_wave wave)
{
    static const char *const NAMES[] = {"square", "pulse", "buzz", "noise"};
    return NAMES[wave];
}

static double curve_at(const synth_curve *curve, double seconds)
{
    unsigned next = 0;
    while (next < curve->count && curve->points[next].seconds <= seconds)
        next++;
    if (next == 0 || next == curve->count)
        return curve->points[next ? next - 1 : 0].value;
    double start = curve->points[next - 1].seconds, from = curve->points[next - 1].value;
    double progress = (seconds - start) / (curve->points[next].seconds - start);
    return from + (curve->points[next].value - from) * progress;
}

// Both times count from the layer's own start.
static synth_point evaluate(const synth_layer *layer, double curve_seconds, double seconds)
{
    double cents = layer->vibrato_cents * sin(2 * G_PI * layer->vibrato_hertz * seconds);
    if (layer->step_count) {
        unsigned step = (unsigned)(seconds / layer->step_seconds + TIME_SLACK);
        cents += layer->step_cents[step % layer->step_count];
    }
    double decibels = curve_at(&layer->decibels, curve_seconds);
    return (synth_point){
        .hertz = exp2(curve_at(&layer->octaves, curve_seconds) + cents / CENTS_PER_OCTAVE),
        .gain = decibels > SYNTH_SILENT_DB + TIME_SLACK ? pow(10, decibels / 20) : 0,
    };
}

synth_point synth_layer_at(const synth_layer *layer, double seconds)
{
    double elapsed = seconds - layer->delay, within = CLAMP(elapsed, 0, layer->length);
    synth_point point = evaluate(layer, within, within);
    if (elapsed < 0 || elapsed >= layer->length)
        point.gain = 0;
    return point;
}

static unsigned first_tick(const synth_layer *layer, double rate)
{
    return (unsigned)lround(layer->delay * rate);
}

static unsigned end_tick(const synth_layer *layer, double rate)
{
    unsigned end = (unsigned)lround((layer->delay + layer->length) * rate);
    return MAX(end, first_tick(layer, rate) + 1);
}

unsigned synth_tick_count(const synth *sound, double rate)
{
    unsigned count = 0;
    for (unsigned i = 0; i < sound->layer_count; i++)
        count = MAX(count, end_tick(&sound->layers[i], rate));
    return count;
}

synth_point synth_layer_at_tick(const synth_layer *layer, unsigned tick, double rate)
{
    unsigned first = first_tick(layer, rate), last = end_tick(layer, rate) - 1;
    unsigned elapsed = CLAMP(tick, first, last) - first;
    // The middle of the tick decides the arpeggio's step, so that steps keep even lengths.
    synth_point point =
        evaluate(layer, layer->length * elapsed / MAX(1, last - first), (elapsed + 0.5) / rate);
    if (tick < first || tick > last)
        point.gain = 0;
    return point;
}
