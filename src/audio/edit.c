#include "audio/edit.h"

#include "audio/loop_cut.h"

#include <ebur128.h>
#include <math.h>
#include <string.h>

#define CANCELLED 0.1f            // a mix whose peak is under this share of its source's
#define LOUDNESS_GATE_SECONDS 0.4 // the least that has a loudness

sample_shape shape_of(const clip *audio)
{
    return (sample_shape){audio->rate, audio->frames, audio->loop_start, audio->loop_end,
                          audio->channels};
}

void clip_replace_samples(clip *audio, clip *other)
{
    g_free(audio->samples);
    audio->samples = g_steal_pointer(&other->samples);
    audio->frames = other->frames;
    audio->channels = other->channels;
    clip_free(other);
}

int recipe_channels(const sample_recipe *recipe, int source_channels)
{
    if (recipe->channels)
        return recipe->channels;
    return recipe->stream || recipe->codec == SAMPLE_XA ? MIN(source_channels, 2) : 1;
}

// Capitals are front speakers, c goes to both sides and w is the subwoofer.
static int place_of(const clip *audio, int channel)
{
    static const char BY_MASK_BIT[] = "LRcwlrLRclrclcrlcr";
    static const char *const USUAL[] = {"",      "c",      "LR",      "LRc",     "LRlr",
                                        "LRclr", "LRcwlr", "LRcwclr", "LRcwlrlr"};
    for (int bit = 0, found = 0; BY_MASK_BIT[bit]; bit++) {
        if (audio->speakers >> bit & 1 && found++ == channel && audio->channels > 2)
            return BY_MASK_BIT[bit];
    }
    return audio->channels < (int)G_N_ELEMENTS(USUAL) ? USUAL[audio->channels][channel]
                                                      : "LR"[channel % 2];
}

// How much of a source channel goes to one side of a stereo mix.
static float share_of_side(int place, int side)
{
    if (place == "LR"[side])
        return 1;
    return place == "lr"[side] || place == 'c' || place == 'w' ? (float)G_SQRT2 / 2 : 0;
}

static void mix_channel(const clip *from, clip *to, int channel)
{
    g_autofree float *shares = g_new(float, from->channels);
    float total = 0;
    for (int i = 0; i < from->channels; i++)
        total += shares[i] = to->channels == 2 ? share_of_side(place_of(from, i), channel) : 1;
    for (size_t frame = 0; total > 0 && frame < from->frames; frame++) {
        float sum = 0;
        for (int i = 0; i < from->channels; i++)
            sum += from->samples[frame * from->channels + i] * shares[i];
        to->samples[frame * to->channels + channel] = sum / total;
    }
}

static bool mix_channels(clip *audio, int channels, GError **error)
{
    if (channels == audio->channels)
        return true;
    if (channels > 2 && audio->channels > 1)
        return audio_fail(error, "cannot mix %d channels into %d; ask for 1, 2 or %d",
                          audio->channels, channels, audio->channels);
    clip *mixed = clip_new(audio->frames, channels, audio->rate);
    for (int channel = 0; channel < channels; channel++)
        mix_channel(audio, mixed, channel);
    if (audio->channels == 2 && clip_peak(mixed) < clip_peak(audio) * CANCELLED)
        clip_warn(audio, "its two channels cancel when mixed to mono; keep both, or invert one");
    clip_replace_samples(audio, mixed);
    return true;
}

// Never cuts into a loop.
static bool trim(clip *audio, double decibels, GError **error)
{
    if (decibels >= 0)
        return true;
    float threshold = clip_peak(audio) * (float)pow(10, decibels / 20);
    if (threshold == 0)
        return audio_fail(error, "it is silent, so trimming would leave nothing");
    size_t first = 0, last = audio->frames * audio->channels - 1;
    while (fabsf(audio->samples[first]) < threshold)
        first++;
    while (fabsf(audio->samples[last]) < threshold)
        last--;
    size_t start = first / audio->channels, end = last / audio->channels + 1;
    if (audio->loop_end)
        loop_keep_range(audio, MIN(start, audio->loop_start), audio->loop_end);
    else
        loop_keep_range(audio, start, end);
    return true;
}

// EBU R 128. A clip too short to measure is heard repeating.
static double loudness(const clip *audio)
{
    ebur128_state *meter =
        ebur128_init((unsigned)audio->channels, (unsigned long)lround(audio->rate), EBUR128_MODE_I);
    double lufs = -INFINITY;
    if (!meter)
        return lufs;
    for (size_t fed = 0; (double)fed <= audio->rate * LOUDNESS_GATE_SECONDS; fed += audio->frames)
        ebur128_add_frames_float(meter, audio->samples, audio->frames);
    ebur128_loudness_global(meter, &lufs);
    ebur128_destroy(&meter);
    return lufs;
}

static void amplify(clip *audio, float gain)
{
    for (size_t i = 0; i < audio->frames * audio->channels; i++)
        audio->samples[i] *= gain;
}

static bool normalize(clip *audio, const sample_recipe *recipe, GError **error)
{
    if (recipe->normalize == SAMPLE_LEVEL_KEEP)
        return true;
    float peak = clip_peak(audio);
    // From full scale, since the meter ignores whatever is very quiet.
    double level = -INFINITY;
    if (isnormal(peak)) {
        amplify(audio, 1 / peak);
        level = recipe->normalize == SAMPLE_LEVEL_PEAK ? 0 : loudness(audio);
    }
    if (!isfinite(level))
        return audio_fail(error, "it is silent, so it cannot be normalized");
    double gain_db = MIN(recipe->level - level, recipe->headroom_db);
    if (gain_db < recipe->level - level)
        clip_warn(audio,
                  "it reaches only %.1f LUFS, not %.1f, before its peaks would clip; ask for less, "
                  "or compress it",
                  level + gain_db, recipe->level);
    amplify(audio, (float)pow(10, gain_db / 20));
    return true;
}

// Positions count from the start of the file, so a loop that has any is cut before trimming.
static bool loop_has_positions(const clip *audio, const sample_loop *loop)
{
    if (loop->kind == SAMPLE_LOOP_CUT)
        return loop->start.seconds > 0 || loop->start.frames;
    return loop->kind == SAMPLE_LOOP_POINTS ||
           (audio->loop_end && (loop->kind == SAMPLE_LOOP_OWN || loop->kind == SAMPLE_LOOP_ALWAYS));
}

bool edit_clip(clip *audio, const sample_recipe *recipe, GError **error)
{
    if (!audio->frames)
        return audio_fail(error, "it has no samples");
    if (!mix_channels(audio, recipe_channels(recipe, audio->channels), error))
        return false;
    if (loop_has_positions(audio, &recipe->loop)) {
        if (!loop_cut(audio, &recipe->loop, error) || !trim(audio, recipe->trim_db, error))
            return false;
    } else {
        audio->loop_start = audio->loop_end = 0;
        if (!trim(audio, recipe->trim_db, error) || !loop_cut(audio, &recipe->loop, error))
            return false;
    }
    return normalize(audio, recipe, error);
}
