// `loop: auto`. A seam is good where the sound around its two sides is alike: first in loudness by
// band over a few seconds, which finds the bar or the swell, and then in waveform, which finds the
// sample. Music that repeats gets a short crossfade, and anything else a long one.
#include "audio/loop_cut.h"
#include "audio/spectrum.h"

#include <math.h>
#include <string.h>

enum {
    BANDS = 16,
    LEAST_FRAMES = 1024,
    MOST_HOPS = 6000, // a longer recording gets longer hops
    CANDIDATES = 24,
    LOOP_SHARE = 3,    // a loop is at least a third of the recording
    CONTEXT_SHARE = 8, // at most an eighth of it is compared on each side of a seam
};

#define HOP_SECONDS 0.02
#define CONTEXT_SECONDS 1.5
#define LOWEST_HERTZ 50.0
#define LOUDNESS_EXPONENT 0.3
#define LONGEST_FADE_SECONDS 1.0
#define SHORTEST_FADE_SECONDS 0.03
// The parts of a seam's cost. A seam between silence and sound costs 1.
#define SHORTNESS_COST 0.01 // for a loop of no length against one of the whole recording
#define INTRO_COST 0.002    // for an intro as long as the whole recording, against none
#define WAVEFORM_COST 0.05  // for waveforms that are unrelated
#define SILENCE 1e-4        // a share of the mean level, under which likeness counts for nothing

typedef struct hop_levels {
    float band[BANDS];
} hop_levels;

typedef struct survey {
    const clip *audio;
    size_t hop, hops, context; // the context is in hops
    hop_levels *levels;
    double *energy_before; // of the levels, summed up to each hop
} survey;

typedef struct candidate {
    size_t start, lag; // in hops
    double cost;
} candidate;

static void measure_hop(const survey *self, spectrum *transform, size_t index, double *power)
{
    size_t bins = transform->size / 2;
    memset(power, 0, bins * sizeof *power);
    spectrum_add_power(transform, self->audio, index * self->hop, power);
    double lowest = MAX(1, LOWEST_HERTZ * (double)transform->size / self->audio->rate);
    for (size_t band = 0, bin = 1; band < BANDS; band++) {
        double edge = lowest * pow((double)bins / lowest, (double)(band + 1) / BANDS), sum = 0;
        for (; bin < bins && (double)bin < edge; bin++)
            sum += power[bin];
        self->levels[index].band[band] = (float)pow(sum, LOUDNESS_EXPONENT);
    }
}

static float distance(const hop_levels *a, const hop_levels *b)
{
    float sum = 0;
    for (int band = 0; band < BANDS; band++)
        sum += (a->band[band] - b->band[band]) * (a->band[band] - b->band[band]);
    return sum;
}

static void measure(survey *self)
{
    g_autoptr(spectrum) transform = spectrum_new((size_t)1 << g_bit_storage(3 * self->hop));
    g_autofree double *power = g_new(double, transform->size / 2);
    for (size_t i = 0; i < self->hops; i++) {
        measure_hop(self, transform, i, power);
        self->energy_before[i + 1] =
            self->energy_before[i] + distance(&self->levels[i], &(hop_levels){{0}});
    }
}

// The best place for a loop of `lag` hops. `before` is room for a running sum.
static candidate best_at_lag(const survey *self, size_t lag, double *before)
{
    size_t reach = self->context, count = self->hops - lag;
    for (size_t i = 0; i < count; i++)
        before[i + 1] = before[i] + distance(&self->levels[i], &self->levels[i + lag]);
    const double *energy = self->energy_before;
    double floor = SILENCE * energy[self->hops] / (double)self->hops * 2 * (double)reach + 1e-30;
    candidate best = {.lag = lag, .cost = INFINITY};
    for (size_t at = reach; at + reach <= count; at++) {
        double level = energy[at + reach] - energy[at - reach] + energy[at + lag + reach] -
                       energy[at + lag - reach];
        double cost =
            (before[at + reach] - before[at - reach] + floor) / (level + floor) +
            (SHORTNESS_COST * (double)count + INTRO_COST * (double)at) / (double)self->hops;
        if (cost < best.cost)
            best = (candidate){at, lag, cost};
    }
    return best;
}

static int by_cost(const void *a, const void *b)
{
    const candidate *x = a, *y = b;
    return x->cost != y->cost ? (x->cost > y->cost) - (x->cost < y->cost)
           : x->lag < y->lag  ? 1
                              : -1;
}

// The lags that are better than their neighbours, best first.
static GArray *list_candidates(const survey *self)
{
    g_autofree double *before = g_new0(double, self->hops + 1);
    GArray *found = g_array_new(false, false, sizeof(candidate));
    candidate previous = {.cost = INFINITY};
    bool is_improving = true;
    for (size_t lag = self->hops / LOOP_SHARE; lag + 2 * self->context <= self->hops + 1; lag++) {
        candidate next = best_at_lag(self, lag, before);
        if (is_improving && next.cost > previous.cost)
            g_array_append_val(found, previous);
        is_improving = next.cost <= previous.cost;
        previous = next;
    }
    g_array_sort(found, by_cost);
    return found;
}

static void load_mix(spectrum *into, const clip *audio, size_t first, size_t frames)
{
    for (size_t i = 0; i < into->size; i++) {
        into->bins[i] = 0;
        for (int channel = 0; i < frames && channel < audio->channels; channel++)
            into->bins[i] += audio->samples[(first + i) * audio->channels + channel];
    }
}

// Moves the end by up to `slack` frames, to where the `frames` before it best match those before
// the start.
static size_t align_end(const clip *audio, seam join, size_t frames, size_t slack, spectrum *wanted,
                        spectrum *around)
{
    size_t first = join.end - slack - frames, span = frames + 2 * slack;
    load_mix(wanted, audio, join.start - frames, frames);
    load_mix(around, audio, first, span);
    g_autofree double *energy = g_new0(double, span + 1);
    for (size_t i = 0; i < span; i++)
        energy[i + 1] = energy[i] + creal(around->bins[i]) * creal(around->bins[i]);
    spectrum_transform(wanted);
    spectrum_transform(around);
    for (size_t i = 0; i < around->size; i++)
        around->bins[i] = conj(around->bins[i]) * wanted->bins[i];
    spectrum_transform(around);

    size_t best = slack;
    double most = 0;
    for (size_t shift = 0; shift <= 2 * slack; shift++) {
        double match =
            creal(around->bins[shift]) / sqrt(energy[shift + frames] - energy[shift] + 1e-20);
        best = match > most ? shift : best;
        most = MAX(match, most);
    }
    return first + frames + best;
}

static seam choose_seam(const survey *self, const GArray *candidates)
{
    const clip *audio = self->audio;
    size_t slack = 2 * self->hop;
    size_t frames = MIN(self->context * self->hop, (size_t)(LONGEST_FADE_SECONDS * audio->rate));
    size_t size = (size_t)1 << g_bit_storage(frames + 2 * slack);
    g_autoptr(spectrum) wanted = spectrum_new(size);
    g_autoptr(spectrum) around = spectrum_new(size);
    seam best = {0};
    double least = INFINITY;
    for (unsigned i = 0; i < MIN(candidates->len, CANDIDATES); i++) {
        candidate each = g_array_index(candidates, candidate, i);
        seam join = {each.start * self->hop, (each.start + each.lag) * self->hop, 0};
        join.end = align_end(audio, join, frames, slack, wanted, around);
        double likeness = loop_correlation(audio, join.start - frames, join.end - frames, frames);
        double unlike = 1 - CLAMP(likeness, 0, 1), cost = each.cost + WAVEFORM_COST * unlike;
        join.crossfade =
            MIN(frames, (size_t)(SHORTEST_FADE_SECONDS * audio->rate + unlike * (double)frames));
        best = cost < least ? join : best;
        least = MIN(cost, least);
    }
    return best;
}

bool loop_search(const clip *audio, seam *best)
{
    enum { LEAST_HOPS = 64 };
    if (audio->frames < LEAST_FRAMES)
        return false;
    size_t hop = MIN((size_t)(HOP_SECONDS * audio->rate), audio->frames / LEAST_HOPS);
    hop = MAX(hop, audio->frames / MOST_HOPS + 1);
    size_t hops = audio->frames / hop;
    g_autofree hop_levels *levels = g_new(hop_levels, hops);
    g_autofree double *energy_before = g_new0(double, hops + 1);
    size_t context = (size_t)(CONTEXT_SECONDS * audio->rate) / hop;
    survey self = {audio,  hop,          hops, CLAMP(context, 2, hops / CONTEXT_SHARE),
                   levels, energy_before};
    measure(&self);
    g_autoptr(GArray) candidates = list_candidates(&self);
    *best = choose_seam(&self, candidates);
    return best->end;
}
