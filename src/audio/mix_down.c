
#include "audio/edit.h"

#include <math.h>

// Unrelated channels keep half of their power when averaged, and opposed ones none.
#define LEAST_POWER_KEPT 0.35   // over the whole recording
#define SILENCED 0.1            // a window that keeps less of its power than this
#define MOST_SILENCED_SHARE 0.1 // of the recording's energy
#define WINDOW_SECONDS 0.1

int recipe_channels(const sample_recipe *recipe, int source_channels)
{
    if (recipe->channels)
        return recipe->channels;
    return recipe->stream || recipe->codec == SAMPLE_XA ? MIN(source_channels, 2) : 1;
}

// L and R are the front pair, l and r other speakers on those sides, c a centre, w the subwoofer.
static int speaker_of(const clip *audio, int channel)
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
static float share_of_side(int speaker, int side)
{
    if (speaker == "LR"[side])
        return 1;
    return speaker == "lr"[side] || speaker == 'c' || speaker == 'w' ? (float)G_SQRT2 / 2 : 0;
}

// Sums of products of the two channels, from which the energy of any mix of them follows.
typedef struct stereo_energy {
    double left, right, both;
} stereo_energy;

typedef struct mono_mix {
    float left, right;
} mono_mix;

static stereo_energy energy_between(const clip *stereo, size_t start, size_t end)
{
    stereo_energy sum = {0};
    for (size_t i = start; i < end; i++) {
        double left = stereo->samples[2 * i], right = stereo->samples[2 * i + 1];
        sum.left += left * left;
        sum.right += right * right;
        sum.both += left * right;
    }
    return sum;
}

static double mean_energy(stereo_energy of)
{
    return (of.left + of.right) / 2;
}

static double mixed_energy(stereo_energy of, mono_mix mix)
{
    return of.left * mix.left * mix.left + of.right * mix.right * mix.right +
           2 * of.both * mix.left * mix.right;
}

// The average of the channels, unless they cancel. One channel alone then has both what they share
// and what they oppose, and their difference serves where each also has passages of its own.
// `energy` is set to that which the mix should have.
static mono_mix choose_mono_mix(const clip *stereo, double *energy)
{
    enum { AVERAGE, LEFT, RIGHT, DIFFERENCE, CHOICES };
    static const mono_mix MIXES[CHOICES] = {{0.5f, 0.5f}, {1, 0}, {0, 1}, {0.5f, -0.5f}};
    double kept[CHOICES] = {0}, silenced[CHOICES] = {0}, total = 0;
    size_t window = (size_t)ceil(stereo->rate * WINDOW_SECONDS);
    for (size_t at = 0; at < stereo->frames; at += window) {
        stereo_energy here = energy_between(stereo, at, MIN(at + window, stereo->frames));
        total += mean_energy(here);
        for (int i = 0; i < CHOICES; i++) {
            double mixed = mixed_energy(here, MIXES[i]);
            kept[i] += mixed;
            silenced[i] += mixed < SILENCED * mean_energy(here) ? mean_energy(here) : 0;
        }
    }
    *energy = total;
    if (kept[AVERAGE] >= LEAST_POWER_KEPT * total &&
        silenced[AVERAGE] <= MOST_SILENCED_SHARE * total)
        return MIXES[AVERAGE];
    int best = kept[RIGHT] > kept[LEFT] ? RIGHT : LEFT;
    for (int i = 0; i < CHOICES; i++) {
        if (silenced[i] < silenced[best] - MOST_SILENCED_SHARE / 10 * total)
            best = i;
    }
    return MIXES[best];
}

static double channel_energy(const clip *audio, int channel)
{
    double sum = 0;
    for (size_t i = 0; i < audio->frames; i++) {
        double value = audio->samples[i * audio->channels + channel];
        sum += value * value;
    }
    return sum;
}

// Replaces the clip's samples with `mixed`, brought to `energy` as far as its peaks have room.
static void replace_with_mix(clip *audio, clip *mixed, double energy, const sample_recipe *recipe)
{
    double found = 0;
    for (int channel = 0; channel < mixed->channels; channel++)
        found += channel_energy(mixed, channel);
    double most_peak = MAX(recipe_most_peak(recipe), clip_peak(audio));
    if (found > 0)
        clip_amplify(mixed, (float)MIN(sqrt(energy / found), most_peak / clip_peak(mixed)));
    clip_replace_samples(audio, mixed);
}

static void surround_to_stereo(clip *audio, const sample_recipe *recipe)
{
    clip *stereo = clip_new(audio->frames, 2, audio->rate);
    double energy = 0;
    for (int channel = 0; channel < audio->channels; channel++) {
        for (int side = 0; side < 2; side++) {
            float share = share_of_side(speaker_of(audio, channel), side);
            energy += share * share * channel_energy(audio, channel);
            for (size_t i = 0; i < audio->frames; i++)
                stereo->samples[2 * i + side] +=
                    audio->samples[i * audio->channels + channel] * share;
        }
    }
    replace_with_mix(audio, stereo, energy, recipe);
}

static clip *mix_of(const clip *stereo, mono_mix mix)
{
    clip *mono = clip_new(stereo->frames, 1, stereo->rate);
    for (size_t i = 0; i < stereo->frames; i++)
        mono->samples[i] =
            stereo->samples[2 * i] * mix.left + stereo->samples[2 * i + 1] * mix.right;
    return mono;
}

static void stereo_to_mono(clip *audio, const sample_recipe *recipe)
{
    if (recipe->side) {
        mono_mix side = {recipe->side == SAMPLE_LEFT, recipe->side == SAMPLE_RIGHT};
        clip_replace_samples(audio, mix_of(audio, side));
        return;
    }
    double energy;
    clip *mono = mix_of(audio, choose_mono_mix(audio, &energy));
    replace_with_mix(audio, mono, energy, recipe);
}

static void copy_mono(clip *audio, int channels)
{
    clip *copies = clip_new(audio->frames, channels, audio->rate);
    for (size_t i = 0; i < audio->frames; i++) {
        for (int channel = 0; channel < channels; channel++)
            copies->samples[i * channels + channel] = audio->samples[i];
    }
    clip_replace_samples(audio, copies);
}

bool mix_down(clip *audio, const sample_recipe *recipe, GError **error)
{
    int channels = recipe_channels(recipe, audio->channels);
    if (channels == audio->channels)
        return true;
    if (audio->channels == 1) {
        copy_mono(audio, channels);
        return true;
    }
    if (channels > 2)
        return audio_fail(error, "cannot mix %d channels into %d; ask for 1, 2 or %d",
                          audio->channels, channels, audio->channels);
    if (audio->channels > 2)
        surround_to_stereo(audio, recipe);
    if (channels == 1)
        stereo_to_mono(audio, recipe);
    return true;
}
