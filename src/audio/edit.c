#include "audio/edit.h"

#include "audio/loop_cut.h"

#include <ebur128.h>
#include <math.h>
#include <string.h>

#define MOST_SHARE_OVER 0.05 // of the samples that are not near silence
#define NEAR_SILENCE 0.001f
#define MOST_KEPT_PEAK 2.0f       // a rare peak above this would take the room of all the rest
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

float recipe_most_peak(const sample_recipe *recipe)
{
    return (float)pow(10, recipe->headroom_db / 20);
}

bool clip_is_rarely_over(const clip *audio, float limit)
{
    size_t over = 0, sounding = 0;
    for (size_t i = 0; i < audio->frames * audio->channels; i++) {
        over += fabsf(audio->samples[i]) > limit;
        sounding += fabsf(audio->samples[i]) > NEAR_SILENCE;
    }
    return (double)over <= MOST_SHARE_OVER * (double)sounding;
}

// Floats can pass full scale, as a loud Ogg's do, and every player clips them there. They are kept
// only where that costs no loudness, or where the whole recording is to be given a new level.
static void limit_to_full_scale(clip *audio, const sample_recipe *recipe)
{
    float peak = clip_peak(audio);
    if (peak <= MIN(recipe_most_peak(recipe), MOST_KEPT_PEAK))
        return;
    if (!clip_is_rarely_over(audio, 1)) {
        if (recipe->normalize || peak <= recipe_most_peak(recipe) || peak > CLIP_MOST_PEAK)
            return;
        clip_warn(audio,
                  "much of it is over full scale, by up to %.1f dB, and was clipped as a player "
                  "would; normalize it to keep its shape",
                  20 * log10f(peak));
    }
    clip_limit(audio, 1);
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

static bool normalize(clip *audio, const sample_recipe *recipe, GError **error)
{
    if (recipe->normalize == SAMPLE_LEVEL_KEEP)
        return true;
    float peak = clip_peak(audio);
    // From full scale, since the meter ignores whatever is very quiet.
    double level = -INFINITY;
    if (isnormal(peak)) {
        clip_amplify(audio, 1 / peak);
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
    clip_amplify(audio, (float)pow(10, gain_db / 20));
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
    if (recipe->path)
        limit_to_full_scale(audio, recipe);
    if (!mix_down(audio, recipe, error))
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
