#include "project/synth_keys.h"

#include "yaml/quantity.h"

#include <math.h>

#define LONGEST_SECONDS 60.0
#define SHORTEST_SECONDS 0.001
#define LOWEST_HERTZ 1.0
#define HIGHEST_HERTZ 20000.0
#define DEFAULT_TONE_HERTZ 440.0
#define DEFAULT_NOISE_HERTZ 3000.0
#define DEFAULT_DUTY 0.25
#define NARROWEST_DUTY 0.05
#define DEFAULT_VIBRATO_HERTZ 6.0
#define FASTEST_VIBRATO_HERTZ 100.0
#define DEFAULT_STEP_SECONDS 0.05
#define CENTS_PER_OCTAVE 1200.0
#define WIDEST_CENTS (4 * CENTS_PER_OCTAVE)
#define TIME_SLACK 1e-9 // keeps rounding from moving a time across a boundary that it is on

static const char *const WAVE_NAMES[] = {"square", "pulse", "buzz", "noise", NULL};

typedef struct reader {
    double frame_rate;
    diagnostics *diag;
} reader;

typedef bool value_reader(const node *value, double *number, diagnostics *diag);

static bool read_time(const reader *in, const node *value, double least, double most,
                      double *seconds)
{
    duration time;
    if (!value || !read_video_duration(value, &time, in->diag))
        return !value;
    double asked = duration_seconds(time, in->frame_rate);
    if (asked < least || asked > most + TIME_SLACK)
        return report_error(in->diag, value->at, "%s is out of range; give a time from %gs to %gs",
                            value->text, least, most);
    *seconds = asked;
    return true;
}

static bool read_octaves(const node *value, double *octaves, diagnostics *diag)
{
    double hertz = DEFAULT_TONE_HERTZ;
    bool ok = read_pitch(value, LOWEST_HERTZ, HIGHEST_HERTZ, &hertz, diag);
    *octaves = log2(hertz);
    return ok;
}

static bool read_level(const node *value, double *decibels, diagnostics *diag)
{
    enum { QUIETEST_WRITTEN_DB = -120 };
    bool ok = read_decibels(value, QUIETEST_WRITTEN_DB, 0, decibels, diag);
    *decibels = MAX(*decibels, SYNTH_SILENT_DB);
    return ok;
}

static void read_point_times(const reader *in, const node *map, double length, synth_curve *curve)
{
    double previous = 0;
    for (unsigned i = 0; i < curve->count; i++) {
        double *seconds = &curve->points[i].seconds;
        if (!read_time(in, map->keys[i], 0, length, seconds))
            continue;
        if (*seconds < previous)
            report_error(in->diag, map->keys[i]->at,
                         "%s is before the point above it; put the points in order of time",
                         map->keys[i]->text);
        previous = *seconds;
    }
}

// One value, a list spread evenly over the layer, or a map from times to values.
static void read_curve(const reader *in, const node *value, value_reader *read_value, double length,
                       synth_curve *curve)
{
    if (!value)
        return;
    unsigned count = value->kind == NODE_TEXT ? 1 : value->count;
    if (count == 0 || count > SYNTH_MOST_POINTS) {
        report_error(in->diag, value->at, "'%s' has %u points; give it 1 to %d", value->name, count,
                     SYNTH_MOST_POINTS);
        return;
    }
    curve->count = count;
    for (unsigned i = 0; i < count; i++) {
        curve->points[i].seconds = length * i / MAX(1, count - 1);
        read_value(value->kind == NODE_TEXT ? value : value->items[i], &curve->points[i].value,
                   in->diag);
    }
    if (value->kind == NODE_MAP)
        read_point_times(in, value, length, curve);
}

static void read_vibrato(const reader *in, const node *value, synth_layer *layer)
{
    const node *depth = value;
    if (value && value->kind != NODE_TEXT) {
        node_check_keys(value, WORDS("depth", "rate"), in->diag);
        depth = value->kind == NODE_MAP ? node_require(value, "depth", in->diag) : NULL;
    }
    read_cents(depth, 0, WIDEST_CENTS, &layer->vibrato_cents, in->diag);
    read_hertz(node_get(value, "rate"), 0, FASTEST_VIBRATO_HERTZ, &layer->vibrato_hertz, in->diag);
}

static void read_arpeggio(const reader *in, const node *value, synth_layer *layer)
{
    const node *steps = value;
    if (value && value->kind == NODE_MAP) {
        node_check_keys(value, WORDS("steps", "every"), in->diag);
        steps = node_require(value, "steps", in->diag);
        read_time(in, node_get(value, "every"), SHORTEST_SECONDS, LONGEST_SECONDS,
                  &layer->step_seconds);
    }
    unsigned count = node_list_count(steps);
    if (steps && (count == 0 || count > SYNTH_MOST_STEPS)) {
        report_error(in->diag, steps->at, "the arpeggio has %u steps; give it 1 to %d", count,
                     SYNTH_MOST_STEPS);
        return;
    }
    layer->step_count = count;
    for (unsigned i = 0; i < count; i++) {
        const node *step = node_list_item(steps, i);
        if (!node_is_text(step, "0"))
            read_cents(step, -WIDEST_CENTS, WIDEST_CENTS, &layer->step_cents[i], in->diag);
    }
}

static void read_wave(const reader *in, const node *keys, synth_layer *layer)
{
    int wave = SYNTH_SQUARE;
    bool is_known = read_choice(node_get(keys, "wave"), WAVE_NAMES, &wave, in->diag);
    layer->wave = (synth_wave)wave;
    layer->duty = wave == SYNTH_PULSE ? DEFAULT_DUTY : 0.5;
    const node *duty = node_get(keys, "duty");
    if (duty && is_known && wave != SYNTH_PULSE)
        report_error(in->diag, duty->at, "a %s wave has no duty; use 'wave: pulse'",
                     WAVE_NAMES[wave]);
    else
        read_ratio(duty, NARROWEST_DUTY, 1 - NARROWEST_DUTY, &layer->duty, in->diag);
}

static void read_layer(const reader *in, const node *keys, synth_layer *layer)
{
    if (!node_expect_map(keys, in->diag))
        return;
    node_check_keys(
        keys, WORDS("wave", "duty", "pitch", "volume", "length", "delay", "vibrato", "arpeggio"),
        in->diag);
    const node *pitch = node_get(keys, "pitch"), *volume = node_get(keys, "volume");
    *layer = (synth_layer){
        .at = keys->at,
        .pitch_at = (pitch ? pitch : keys)->at,
        .volume_at = (volume ? volume : keys)->at,
        .length = LONGEST_SECONDS, // so that a bad length does not fault the curves too
        .octaves.count = 1,
        .decibels.count = 1,
        .vibrato_hertz = DEFAULT_VIBRATO_HERTZ,
        .step_seconds = DEFAULT_STEP_SECONDS,
    };
    read_wave(in, keys, layer);
    read_time(in, node_require(keys, "length", in->diag), SHORTEST_SECONDS, LONGEST_SECONDS,
              &layer->length);
    read_time(in, node_get(keys, "delay"), 0, LONGEST_SECONDS, &layer->delay);
    layer->octaves.points[0].value =
        log2(layer->wave == SYNTH_NOISE ? DEFAULT_NOISE_HERTZ : DEFAULT_TONE_HERTZ);
    read_curve(in, pitch, read_octaves, layer->length, &layer->octaves);
    read_curve(in, volume, read_level, layer->length, &layer->decibels);
    read_vibrato(in, node_get(keys, "vibrato"), layer);
    read_arpeggio(in, node_get(keys, "arpeggio"), layer);
}

synth *synth_read(const node *recipe, double frame_rate, diagnostics *diag)
{
    unsigned count = recipe->kind == NODE_LIST ? recipe->count : 1;
    if (count == 0 || count > SYNTH_MOST_LAYERS) {
        report_error(diag, recipe->at, "the recipe has %u layers; give it 1 to %d", count,
                     SYNTH_MOST_LAYERS);
        return NULL;
    }
    unsigned errors_before = diagnostics_error_count(diag);
    g_autofree synth *result = g_malloc0(sizeof *result + count * sizeof(synth_layer));
    result->layer_count = count;
    for (unsigned i = 0; i < count; i++) {
        synth_layer *layer = &result->layers[i];
        read_layer(&(reader){frame_rate, diag},
                   recipe->kind == NODE_LIST ? recipe->items[i] : recipe, layer);
        result->length = MAX(result->length, layer->delay + layer->length);
    }
    return diagnostics_error_count(diag) == errors_before ? g_steal_pointer(&result) : NULL;
}
