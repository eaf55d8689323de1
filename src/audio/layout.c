#include "audio/layout.h"

#include "base/bytes.h"
#include "codecs/xa_adpcm.h"

#include <math.h>

enum {
    SPU_PITCH_UNITY = 4096,
    AICA_PITCH_STEPS = 1024,     // in an octave
    MOST_FRAMES_FOR_RATE = 8192, // to which a loop may be repeated so that its rate is kept
};

#define IN_TUNE_CENTS 0.5
#define MOST_RATE_CHANGE 0.02
// A loop that plays a set number of times gets these wider limits, so that it need not be repeated.
#define COUNTED_CENTS 1.0
#define MOST_COUNTED_RATE_RISE 0.25

typedef struct codec_rules {
    size_t block_frames, block_bytes;
    size_t loop_unit, least_loop;
    // Frames of the loop that must sound before its start, so that the decoder enters it as it
    // will at the jump.
    size_t settling_frames;
} codec_rules;

static const codec_rules RULES[] = {
    [SAMPLE_SPU] = {SPU_ADPCM_FRAMES, SPU_ADPCM_BYTES, SPU_ADPCM_FRAMES, SPU_ADPCM_FRAMES, 2},
    // The AICA's step needs this long to settle, after key-on or after an abrupt seam.
    [SAMPLE_AICA] = {2, 1, 8, AICA_ADPCM_CLOSING_FRAMES, 24},
    [SAMPLE_PCM16] = {1, 2, 2, 16, 0},
    [SAMPLE_PCM8] = {1, 1, 4, 16, 0},
    [SAMPLE_XA] = {XA_ADPCM_SAMPLES, XA_ADPCM_BYTES, 1, 1, 0},
};

static double wanted_rate(const sample_recipe *recipe, double source_rate)
{
    if (recipe->rate)
        return recipe->rate;
    if (recipe->codec == SAMPLE_XA)
        return XA_ADPCM_FULL_RATE;
    double ceiling = recipe->most_rate ? recipe->most_rate : SAMPLE_OUTPUT_RATE;
    return MAX(MIN(source_rate, ceiling), SAMPLE_LEAST_RATE);
}

double recipe_rate(const sample_recipe *recipe, double source_rate)
{
    double rate = wanted_rate(recipe, source_rate);
    double most_rise = recipe->has_loop_count ? MOST_COUNTED_RATE_RISE : MOST_RATE_CHANGE;
    return recipe->rate_limit ? MIN(rate, floor(recipe->rate_limit / (1 + most_rise))) : rate;
}

static bool loops_by_seek(const sample_recipe *recipe)
{
    return recipe->loops_by_seek || recipe->codec == SAMPLE_XA;
}

size_t recipe_loop_unit(const sample_recipe *recipe)
{
    return loops_by_seek(recipe) ? 1 : RULES[recipe->codec].loop_unit;
}

double nearest_playable_rate(sample_codec codec, double rate)
{
    if (codec == SAMPLE_XA)
        return rate;
    double ratio = rate / SAMPLE_OUTPUT_RATE;
    double steps = codec == SAMPLE_SPU ? SPU_PITCH_UNITY : ldexp(AICA_PITCH_STEPS, -ilogb(ratio));
    return round(ratio * steps) / steps * SAMPLE_OUTPUT_RATE;
}

static double cents_apart(double a, double b)
{
    return fabs(1200 * log2(a / b));
}

// The whole number of units that best holds `seconds` near `rate`, in tune; or 0. If `keeps_rate`,
// it must be in tune at that very rate.
static size_t fit_length(const sample_recipe *recipe, double seconds, double rate, bool keeps_rate)
{
    double unit = (double)recipe_loop_unit(recipe), ideal = seconds * rate;
    double nearest = round(ideal / unit) * unit, direction = ideal < nearest ? -unit : unit;
    for (int attempt = 0;; attempt++) {
        int distance = (attempt + 1) / 2;
        double length = nearest + (attempt % 2 ? direction : -direction) * distance;
        double fitted = length / seconds;
        if (length < (double)RULES[recipe->codec].least_loop ||
            fabs(length / ideal - 1) > MOST_RATE_CHANGE)
            return 0;
        double played = nearest_playable_rate(recipe->codec, keeps_rate ? rate : fitted);
        if (cents_apart(fitted, played) <= IN_TUNE_CENTS)
            return (size_t)length;
        if (keeps_rate)
            return 0;
    }
}

// The shortest length above the ideal that is in tune, or 0.
static size_t stretch_length(const sample_recipe *recipe, double seconds, double rate)
{
    size_t unit = recipe_loop_unit(recipe);
    size_t least = MAX((size_t)ceil(seconds * rate), RULES[recipe->codec].least_loop);
    for (size_t length = round_up(least, unit);; length += unit) {
        double fitted = (double)length / seconds;
        if (fitted > rate * (1 + MOST_COUNTED_RATE_RISE))
            return 0;
        if (cents_apart(fitted, nearest_playable_rate(recipe->codec, fitted)) <= COUNTED_CENTS)
            return length;
    }
}

// A loop must be whole blocks. Stretching it to fit changes its rate and not its pitch; repeating
// it first keeps that change small.
static sample_layout fit_loop(const sample_recipe *recipe, double seconds, double rate)
{
    bool keeps_rate = recipe->keeps_rate || loops_by_seek(recipe);
    bool avoids_repeats = recipe->has_loop_count && !keeps_rate;
    for (int repeats = 1;; repeats++) {
        size_t length = fit_length(recipe, repeats * seconds, rate, keeps_rate);
        if (!length && avoids_repeats)
            length = stretch_length(recipe, repeats * seconds, rate);
        if (length)
            return (sample_layout){.rate = (double)length / (repeats * seconds),
                                   .loop_end = length,
                                   .loop_repeats = repeats};
        if (keeps_rate && (repeats + 1) * seconds * rate > MOST_FRAMES_FOR_RATE) {
            keeps_rate = false;
            repeats = 0;
        }
    }
}

static sample_layout plan_loop(const sample_recipe *recipe, const sample_shape *shape, double rate)
{
    const codec_rules *rules = &RULES[recipe->codec];
    sample_layout plan =
        fit_loop(recipe, (double)(shape->loop_end - shape->loop_start) / shape->rate, rate);
    // Division leaves the last bits uncertain, and an unchanged rate must compare equal.
    if (fabs(plan.rate / rate - 1) < 1e-12)
        plan.rate = rate;
    size_t start = (size_t)ceil((double)shape->loop_start * (plan.rate / shape->rate));
    plan.loop_start = round_up(start + rules->settling_frames, recipe_loop_unit(recipe));
    plan.loop_end += plan.loop_start;
    plan.frames = plan.loop_end;
    if (loops_by_seek(recipe)) // the drive has no other rates
        plan.rate = rate;
    return plan;
}

sample_layout sample_layout_at(const sample_recipe *recipe, const sample_shape *shape, double rate)
{
    sample_layout plan = {.rate = rate};
    if (shape->loop_end)
        plan = plan_loop(recipe, shape, rate);
    else
        plan.frames = (size_t)MAX(1, llround((double)shape->frames * (rate / shape->rate)));

    codec_rules rules = RULES[recipe->codec];
    if (recipe->codec == SAMPLE_XA)
        rules.block_frames /= (size_t)shape->channels;
    if (recipe->codec == SAMPLE_AICA && recipe->stream)
        plan.frames = round_up(MAX(plan.frames, AICA_ADPCM_CLOSING_FRAMES), rules.loop_unit);
    plan.frames = round_up(plan.frames, rules.block_frames);
    plan.bytes = plan.frames / rules.block_frames * rules.block_bytes;
    if (recipe->codec == SAMPLE_SPU && !recipe->stream && !plan.loop_end)
        plan.bytes += SPU_ADPCM_BYTES;
    return plan;
}
