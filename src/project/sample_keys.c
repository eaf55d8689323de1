#include "project/sample_keys.h"

#include "codecs/xa_adpcm.h"
#include "yaml/quantity.h"

#include <math.h>
#include <string.h>

#define DEFAULT_TRIM_DB (-60.0)
#define DEFAULT_LUFS (-18.0)
#define MOST_RATE 48000.0

bool read_effort(const node *value, codec_effort *effort, diagnostics *diag)
{
    static const codec_effort EFFORTS[] = {EFFORT_FAST, EFFORT_NORMAL, EFFORT_BEST};
    int index = 0;
    if (!value || !read_choice(value, WORDS("fast", "normal", "best"), &index, diag))
        return !value;
    *effort = EFFORTS[index];
    return true;
}

static bool read_sample_time(const node *value, sample_time *time, diagnostics *diag)
{
    duration given = {0};
    if (!value || !read_audio_duration(value, &given, diag))
        return !value;
    if (given.is_counted && given.amount != floor(given.amount))
        return report_error(diag, value->at, "'%s' takes a whole number of samples, not '%.60s'",
                            value->name, value->text);
    *time = given.is_counted ? (sample_time){.frames = (size_t)given.amount}
                             : (sample_time){.seconds = given.amount};
    return true;
}

static bool is_zero(sample_time time)
{
    return time.seconds == 0 && time.frames == 0;
}

bool read_loop_nodes(loop_nodes given, sample_loop *loop, diagnostics *diag)
{
    // With a crossfade alone, the loop is as much of the recording as the fade leaves.
    bool is_cut = given.length || (!given.start && !given.end);
    *loop = (sample_loop){.kind = is_cut ? SAMPLE_LOOP_CUT : SAMPLE_LOOP_POINTS};
    bool ok = read_sample_time(given.start, &loop->start, diag);
    ok &= read_sample_time(given.end, &loop->end, diag);
    ok &= read_sample_time(given.length, &loop->length, diag);
    ok &= read_sample_time(given.crossfade, &loop->crossfade, diag);
    if (given.length && given.end)
        return report_error(diag, given.end->at, "a loop has both '%s' and '%s'; keep one",
                            given.length->name, given.end->name);
    const node *extent = given.length ? given.length : given.end;
    if (ok && extent && is_zero(given.length ? loop->length : loop->end))
        return report_error(diag, extent->at, "'%s' is %.60s, so the loop is empty; raise it",
                            extent->name, extent->text);
    return ok;
}

static bool read_loop(const node *value, sample_loop *loop, diagnostics *diag)
{
    if (!value)
        return true;
    if (value->kind == NODE_MAP && value->count) {
        bool ok = node_check_keys(value, WORDS("start", "end", "length", "crossfade"), diag);
        loop_nodes given = {node_get(value, "start"), node_get(value, "end"),
                            node_get(value, "length"), node_get(value, "crossfade")};
        return read_loop_nodes(given, loop, diag) && ok;
    }
    bool loops = false;
    if (node_is_bool(value) && read_bool(value, &loops, diag))
        *loop = (sample_loop){.kind = loops ? SAMPLE_LOOP_ALWAYS : SAMPLE_LOOP_NONE};
    else if (node_is_text(value, "auto"))
        *loop = (sample_loop){.kind = SAMPLE_LOOP_AUTO};
    else if (node_is_text(value, "whole"))
        *loop = (sample_loop){.kind = SAMPLE_LOOP_WHOLE};
    else
        return report_error(diag, value->at,
                            "'loop' takes true, false, whole, auto, {start: TIME, end: TIME} or "
                            "{length: TIME, crossfade: TIME}%s%.60s%s",
                            *value->text ? ", not '" : "", value->text, *value->text ? "'" : "");
    return true;
}

bool read_trim(const node *value, sample_recipe *recipe, diagnostics *diag)
{
    bool trims = false;
    if (!value || !node_is_bool(value))
        return read_decibels(value, -120, -1, &recipe->trim_db, diag);
    read_bool(value, &trims, diag);
    recipe->trim_db = trims ? DEFAULT_TRIM_DB : 0;
    return true;
}

bool read_normalize(const node *value, sample_recipe *recipe, diagnostics *diag)
{
    bool normalizes = false;
    if (!value)
        return true;
    if (node_is_bool(value) && read_bool(value, &normalizes, diag)) {
        recipe->normalize = normalizes ? SAMPLE_LEVEL_LOUDNESS : SAMPLE_LEVEL_KEEP;
        recipe->level = DEFAULT_LUFS;
        return true;
    }
    g_autofree char *lower = g_strstrip(g_ascii_strdown(value->text, -1));
    if (g_str_has_suffix(lower, "db") || g_str_has_suffix(lower, "dbfs")) {
        recipe->normalize = SAMPLE_LEVEL_PEAK;
        return read_decibels(value, -60, 0, &recipe->level, diag);
    }
    if (!g_str_has_suffix(lower, "lufs"))
        return report_error(diag, value->at,
                            "'%s' takes true, a loudness such as -18LUFS or a peak such as -1dB, "
                            "not '%.60s'",
                            value->name, value->text);
    node number = *value;
    lower[strlen(lower) - strlen("lufs")] = '\0';
    number.text = lower;
    recipe->normalize = SAMPLE_LEVEL_LOUDNESS;
    return read_number(&number, -60, 0, &recipe->level, diag);
}

static bool read_rate(const node *value, sample_recipe *recipe, diagnostics *diag)
{
    if (!value || !read_hertz(value, SAMPLE_LEAST_RATE, MOST_RATE, &recipe->rate, diag))
        return !value;
    // A rate in kHz may miss the whole number of hertz by its last bits.
    recipe->rate = round(recipe->rate * 1000) / 1000;
    if (recipe->codec != SAMPLE_XA || recipe->rate == XA_ADPCM_FULL_RATE ||
        recipe->rate == XA_ADPCM_HALF_RATE)
        return true;
    return report_error(diag, value->at, "XA has no rate of %.60s; choose 37800 or 18900",
                        value->text);
}

bool read_channels(const node *value, int most, int *channels, diagnostics *diag)
{
    if (!node_is_text(value, "mono") && !node_is_text(value, "stereo"))
        return read_integer(value, 1, most, channels, diag);
    *channels = node_is_text(value, "mono") ? 1 : 2;
    return true;
}

bool read_recipe_channels(const node *value, int most, sample_recipe *recipe, diagnostics *diag)
{
    if (!value || !g_ascii_isalpha(*value->text))
        return read_integer(value, 1, most, &recipe->channels, diag);
    static const sample_side SIDES[] = {SAMPLE_BOTH_SIDES, SAMPLE_BOTH_SIDES, SAMPLE_LEFT,
                                        SAMPLE_RIGHT};
    int index = 0;
    if (!read_choice(value, WORDS("mono", "stereo", "left", "right"), &index, diag))
        return false;
    recipe->channels = index == 1 ? 2 : 1;
    recipe->side = SIDES[index];
    return true;
}

bool sample_keys_read(const node *keys, sample_recipe *recipe, diagnostics *diag)
{
    bool ok = read_rate(node_get(keys, "rate"), recipe, diag);
    ok &= read_recipe_channels(node_get(keys, "channels"), 2, recipe, diag);
    ok &= read_loop(node_get(keys, "loop"), &recipe->loop, diag);
    ok &= read_trim(node_get(keys, "trim"), recipe, diag);
    ok &= read_normalize(node_get(keys, "normalize"), recipe, diag);
    ok &= read_effort(node_get(keys, "effort"), &recipe->effort, diag);
    ok &= read_bool(node_get(keys, "compensate"), &recipe->compensate, diag);
    return ok;
}
