
#include "audio/edit.h"
#include "audio/treble.h"

#include <math.h>
#include <soxr.h>
#include <string.h>

// Frames, at the lower of the two rates, beyond which the filters no longer feel an edge.
enum { SETTLING_FRAMES = 384 };

static bool resample(clip *audio, double rate, size_t frames, GError **error)
{
    // Doubles inside, so that the result does not depend on which vector unit soxr picks.
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_VHQ, 0);
    soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
    soxr_error_t problem = NULL;
    static GMutex shared_tables; // which soxr sets up on first use
    g_mutex_lock(&shared_tables);
    soxr_t resampler = soxr_create(audio->rate, rate, (unsigned)audio->channels, &problem, NULL,
                                   &quality, &one_thread);
    g_mutex_unlock(&shared_tables);

    enum { RUN = 1 << 14 }; // frames at a time, which stay in the CPU's cache
    clip *result = clip_new(frames, audio->channels, rate);
    for (size_t read = 0, written = 0; !problem && written < frames;) {
        size_t count = MIN(audio->frames - read, RUN), made = 0;
        problem = soxr_process(resampler, count ? audio->samples + read * audio->channels : NULL,
                               count, NULL, result->samples + written * audio->channels,
                               frames - written, &made);
        if (!count && !made)
            break;
        read += count;
        written += made;
    }
    soxr_delete(resampler);
    clip_replace_samples(audio, result);
    audio->rate = rate;
    return !problem || audio_fail(error, "cannot resample to %.0f Hz: %s", rate, problem);
}

static void copy_frame(clip *audio, size_t to, size_t from)
{
    memcpy(audio->samples + to * audio->channels, audio->samples + from * audio->channels,
           audio->channels * sizeof(float));
}

static void unroll_loop(clip *audio, size_t frames)
{
    audio->samples = g_renew(float, audio->samples, MAX(frames, audio->frames) * audio->channels);
    for (size_t i = audio->frames; i < frames; i++)
        copy_frame(audio, i, i - (audio->loop_end - audio->loop_start));
    audio->frames = frames;
}

// The loop's first frames still feel what came before them, so they are taken from a later pass.
// So are the frames before the loop, if they too are part of the source's.
static void fold_loop(clip *audio, const sample_layout *plan, size_t settled_end, bool has_intro)
{
    size_t length = plan->loop_end - plan->loop_start;
    for (size_t i = plan->loop_end; i < settled_end; i++)
        copy_frame(audio, plan->loop_start + (i - plan->loop_start) % length, i);
    for (size_t i = plan->loop_start; !has_intro && i--;)
        copy_frame(audio, i, i + length);
    audio->frames = plan->loop_end;
}

bool waveform_make(clip *audio, const sample_layout *plan, const sample_recipe *recipe,
                   GError **error)
{
    double ratio = plan->rate / audio->rate;
    size_t settling = (size_t)(SETTLING_FRAMES * MAX(ratio, 1)), frames = plan->frames;
    if (plan->loop_end) {
        frames = plan->loop_end + settling + TREBLE_REACH;
        unroll_loop(audio, (size_t)ceil((double)(frames + settling) / ratio));
    }
    if (plan->rate != audio->rate && !resample(audio, plan->rate, frames, error))
        return false;

    // Resampling overshoots at a clipped peak.
    float most_peak = recipe_most_peak(recipe);
    if (recipe->path && clip_peak(audio) > most_peak && clip_is_rarely_over(audio, most_peak))
        clip_limit(audio, most_peak);

    bool compensates = recipe->compensate && recipe->codec == SAMPLE_SPU;
    clip *boosted = compensates ? treble_boost(audio) : NULL;
    if (plan->loop_end) {
        fold_loop(audio, plan, plan->loop_end + settling, audio->loop_start);
        if (boosted)
            fold_loop(boosted, plan, plan->loop_end + settling, audio->loop_start);
    }
    if (boosted) {
        treble_limit(boosted, audio, most_peak);
        clip_replace_samples(audio, boosted);
    }
    return true;
}
