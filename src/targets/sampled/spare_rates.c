// ADPCM is noisy, and the chips' interpolation dull, where a sample has sound up to half its rate,
// as a tracker's often do. Stored at a higher rate it has neither fault, so spare RAM goes on that.
#include "audio/layout.h"
#include "targets/sampled/steps.h"

#include <math.h>

// There are few of these, so that a change to one sound seldom changes any other.
static const double CEILINGS[] = {32000, 22050, 16000};

// 0 if it would gain too little.
static double raised_rate(const sampled_build *build, unsigned index, double ceiling)
{
    static const double LEAST_GAIN = 1.3, MOST_GAIN = 4;
    const sample_job *job = ELEMENT(build->jobs, sample_job, index);
    double own = recipe_rate(&job->recipe, job->outline.shape.rate);
    double most = ELEMENT(build->encodings, sampled_encoding, index)->spare_rate;
    double rate = floor(fmin(fmin(ceiling, most), own * MOST_GAIN));
    return rate >= own * LEAST_GAIN ? rate : 0;
}

static bool is_in_set(const sampled_build *build, unsigned index, const bank_set *set)
{
    return bank_set_meets(&ELEMENT(build->encodings, sampled_encoding, index)->banks, set);
}

static size_t added_bytes(const sampled_build *build, const bank_set *set, double ceiling)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < build->jobs->len; i++) {
        const sample_job *job = ELEMENT(build->jobs, sample_job, i);
        double rate = is_in_set(build, i, set) ? raised_rate(build, i, ceiling) : 0;
        size_t raised = rate ? sample_layout_at(&job->recipe, &job->outline.shape, rate).bytes : 0;
        bytes += raised - MIN(raised, job->outline.layout.bytes);
    }
    return bytes;
}

// Half of what is spare stays so, for streams and for the game to grow into.
static double affordable_ceiling(const sampled_build *build, const bank_set *set)
{
    double spare =
        (double)build->samples_end - build->samples_start - sampled_set_bytes(build, set);
    for (size_t i = 0; i < G_N_ELEMENTS(CEILINGS); i++)
        if ((double)added_bytes(build, set, CEILINGS[i]) <= spare / 2)
            return CEILINGS[i];
    return 0;
}

static float frame_at(const clip *audio, int64_t frame, bool is_in_loop)
{
    int64_t start = (int64_t)audio->loop_start, period = (int64_t)audio->loop_end - start;
    if (period > 0 && (is_in_loop || frame >= start))
        frame = start + ((frame - start) % period + period) % period;
    return frame >= 0 && frame < (int64_t)audio->frames ? audio->samples[frame] : 0;
}

// The resampler would cut off sharply below half the old rate. The players that such music is
// written on have short filters, which keep some treble above that, so this one does too.
static clip *doubled(const clip *audio)
{
    static const float TAPS[] = {0.59F, -0.105F, 0.015F};
    clip *out = clip_new(2 * audio->frames, 1, 2 * audio->rate);
    out->loop_start = 2 * audio->loop_start;
    out->loop_end = 2 * audio->loop_end;
    for (size_t i = 0; i < audio->frames; i++) {
        bool is_in_loop = i >= audio->loop_start;
        float between = 0;
        for (int k = 0; k < (int)G_N_ELEMENTS(TAPS); k++)
            between += TAPS[k] * (frame_at(audio, (int64_t)i - k, is_in_loop) +
                                  frame_at(audio, (int64_t)i + 1 + k, is_in_loop));
        out->samples[2 * i] = audio->samples[i];
        out->samples[2 * i + 1] = between;
    }
    return out;
}

bool sampled_raise_rates(sampled_build *build)
{
    g_autofree double *ceilings = g_new0(double, build->sets->len);
    for (unsigned set = 0; set < build->sets->len; set++)
        ceilings[set] = affordable_ceiling(build, ELEMENT(build->sets, bank_set, set));
    bool has_raised = false;
    for (unsigned i = 0; i < build->jobs->len; i++) {
        double ceiling = CEILINGS[0];
        for (unsigned set = 0; set < build->sets->len; set++)
            if (is_in_set(build, i, ELEMENT(build->sets, bank_set, set)))
                ceiling = fmin(ceiling, ceilings[set]);
        double rate = raised_rate(build, i, ceiling);
        if (!rate)
            continue;
        sample_recipe *recipe = &ELEMENT(build->jobs, sample_job, i)->recipe;
        if (recipe->clip->rate < rate)
            recipe->clip = sampled_keep_clip(build, doubled(recipe->clip));
        recipe->rate = rate;
        has_raised = true;
    }
    return has_raised;
}
