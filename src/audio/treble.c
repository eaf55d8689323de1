#include "audio/treble.h"

#include "audio/layout.h"

#include <math.h>
#include <string.h>

enum { PHASES = 4, DESIGN_POINTS = 128, RUN = 1024 };

// The interpolator's response at every quarter frame from its centre, from the chip's table.
static const double KERNEL[] = {22963, 20974, 15901.5, 9856, 4839, 1772.5, 418, 38};

// At 44,100 and 22,050 Hz the chip uses only one or two of its phases. At other rates it uses
// them all, which four approximate.
static int phases_at(double rate)
{
    double ratio = SAMPLE_OUTPUT_RATE / nearest_playable_rate(SAMPLE_SPU, rate);
    return ratio == 1 ? 1 : ratio == 2 ? 2 : PHASES;
}

// `angle` is in radians a source frame.
static double response(double angle, int phases)
{
    double sum = KERNEL[0];
    for (int i = PHASES / phases; i < (int)G_N_ELEMENTS(KERNEL); i += PHASES / phases)
        sum += 2 * KERNEL[i] * cos(angle * i / PHASES);
    return sum;
}

static void design(double rate, float taps[TREBLE_REACH + 1])
{
    int phases = phases_at(rate);
    double sums[TREBLE_REACH + 1] = {0}, total = 0;
    for (int point = 0; point < DESIGN_POINTS; point++) {
        double angle = G_PI * (point + 0.5) / DESIGN_POINTS, heard = 0;
        for (int image = 0; image < phases; image++)
            heard += pow(response(angle + 2 * G_PI * image, phases), 2);
        double gain = response(angle, phases) * response(0, phases) / heard;
        for (int i = 0; i <= TREBLE_REACH; i++)
            sums[i] += gain * cos(angle * i);
    }
    // Halving the last tap cancels the ripple that cutting off the rest leaves in the bass.
    sums[TREBLE_REACH] /= 2;
    for (int i = 0; i <= TREBLE_REACH; i++)
        total += i ? 2 * sums[i] : sums[i];
    for (int i = 0; i <= TREBLE_REACH; i++)
        taps[i] = (float)(sums[i] / total);
}

static void filter_run(const float *restrict from, ptrdiff_t stride, const float *taps,
                       size_t count, float *restrict to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] * taps[0];
    for (ptrdiff_t tap = 1; tap <= TREBLE_REACH; tap += 2) {
        const float *before = from - tap * stride, *after = from + tap * stride;
        for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
            to[i] += (before[i] + after[i]) * taps[tap] +
                     (before[i - stride] + after[i + stride]) * taps[tap + 1];
    }
}

clip *treble_boost(const clip *audio)
{
    float taps[TREBLE_REACH + 1];
    design(audio->rate, taps);
    clip *boosted = clip_new(audio->frames, audio->channels, audio->rate);
    size_t total = audio->frames * audio->channels, margin = (size_t)TREBLE_REACH * audio->channels;
    g_autofree float *window = g_new(float, RUN + 2 * margin);
    for (size_t at = 0; at < total; at += RUN) {
        size_t before = MIN(at, margin), after = MIN(total - at, RUN + margin);
        memset(window, 0, (RUN + 2 * margin) * sizeof *window);
        memcpy(window + margin - before, audio->samples + at - before,
               (before + after) * sizeof *window);
        filter_run(window + margin, audio->channels, taps, MIN(total - at, RUN),
                   boosted->samples + at);
    }
    return boosted;
}

void treble_limit(clip *boosted, const clip *plain, float limit)
{
    if (clip_peak(boosted) <= limit)
        return;
    limit = MAX(limit, clip_peak(plain));
    size_t total = plain->frames * plain->channels;
    float strength = 1;
    for (size_t i = 0; i < total; i++) {
        float from = plain->samples[i], to = boosted->samples[i];
        if (fabsf(to) > limit)
            strength = fminf(strength, (copysignf(limit, to) - from) / (to - from));
    }
    for (size_t i = 0; i < total; i++)
        boosted->samples[i] =
            plain->samples[i] + (boosted->samples[i] - plain->samples[i]) * strength;
}

void treble_error_weights(double rate, int weights[2])
{
    // The minimum-phase filters with the interpolator's power response, in 256ths.
    weights[0] = phases_at(rate) == 1 ? 113 : 148;
    weights[1] = 13;
}
