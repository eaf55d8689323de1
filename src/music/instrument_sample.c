#include "music/instrument_sample.h"

#include <math.h>
#include <string.h>

enum { LEVEL_FRAMES = 256 };

struct sample_pool {
    GPtrArray *list;
    GHashTable *by_content;
};

static void instrument_sample_free(void *data)
{
    instrument_sample *self = data;
    g_free(self->name);
    g_free(self->frames);
    g_bytes_unref(self->spu_blocks);
    g_free(self->levels);
    g_free(self);
}

sample_pool *sample_pool_new(void)
{
    sample_pool *pool = g_new(sample_pool, 1);
    pool->list = g_ptr_array_new_with_free_func(instrument_sample_free);
    pool->by_content = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return pool;
}

void sample_pool_free(sample_pool *pool)
{
    g_hash_table_unref(pool->by_content);
    g_ptr_array_unref(pool->list);
    g_free(pool);
}

void instrument_sample_absorb(instrument_sample *self, const instrument_sample *other)
{
    self->energy += other->energy;
    self->cents_sum += other->cents_sum;
    self->seconds_sum += other->seconds_sum;
    self->lowest_cents = fmin(self->lowest_cents, other->lowest_cents);
    self->highest_cents = fmax(self->highest_cents, other->highest_cents);
    self->frames_played = fmax(self->frames_played, other->frames_played);
}

static double cutoff_at(const tone_filter *filter, double time)
{
    static const double LOWEST = 1500, HIGHEST = 13500;
    double sweep = filter->sweep_cents * envelope_modulation(&filter->sweep, time, INFINITY);
    return CLAMP(filter->cutoff + sweep, LOWEST, HIGHEST);
}

// Two filters count as the same if their cutoffs share an octave, both early and late in a note.
static char *content_key(const sample_frames *source)
{
    static const double EARLY = 0.03, LATE = 0.4;
    g_autofree char *sum = g_compute_checksum_for_data(
        G_CHECKSUM_SHA1, (const guchar *)source->frames, source->length * sizeof(int16_t));
    const tone_filter *filter = source->filter;
    return g_strdup_printf("%s %u %.0f %.0f %.0f", sum, source->loop_start, source->rate,
                           filter ? cutoff_at(filter, EARLY) / 1200 : 0,
                           filter ? cutoff_at(filter, LATE) / 1200 : 0);
}

static void measure_levels(instrument_sample *self)
{
    uint32_t stretches = (self->length + LEVEL_FRAMES - 1) / LEVEL_FRAMES;
    self->levels = g_new(float, stretches);
    for (uint32_t i = 0; i < stretches; i++) {
        uint32_t end = MIN((i + 1) * LEVEL_FRAMES, self->length);
        uint32_t start = end - MIN(end, LEVEL_FRAMES);
        double sum = 0;
        for (uint32_t frame = start; frame < end; frame++) {
            sum += self->frames[frame] * self->frames[frame];
            self->peak = fmax(self->peak, fabsf(self->frames[frame]));
        }
        self->levels[i] = (float)sqrt(sum / (end - start));
    }
}

instrument_sample *sample_pool_add(sample_pool *pool, const sample_frames *source)
{
    g_autofree char *key = content_key(source);
    instrument_sample *self = g_hash_table_lookup(pool->by_content, key);
    if (self)
        return self;
    self = g_new(instrument_sample, 1);
    *self = (instrument_sample){
        .name = g_strdup(source->name),
        .content = key,
        .frames = g_new0(float, source->length),
        .length = source->length,
        .loop_start = source->loop_start,
        .rate = source->rate,
        .has_filter = source->filter != NULL,
        .filter = source->filter ? *source->filter : (tone_filter){0},
        .hertz = -1,
        .lowest_cents = INFINITY,
        .highest_cents = -INFINITY,
    };
    for (uint32_t i = 0; i < source->length; i++)
        self->frames[i] = source->frames[i] / 32768.0F;
    measure_levels(self);
    g_ptr_array_add(pool->list, self);
    g_hash_table_insert(pool->by_content, g_steal_pointer(&key), self);
    return self;
}

// The YIN method: the first lag at which the frames differ from themselves far less than at the
// shorter lags. 0 if there is none.
static double find_period(const float *frames, unsigned window)
{
    static const double ALIKE = 0.2;
    double sum = 0, before = 0, at = 0;
    for (unsigned lag = 1; lag < window; lag++) {
        double after = 0;
        for (unsigned i = 0; i < window; i++)
            after += pow(frames[i] - frames[i + lag], 2);
        if (lag > 2 && at < after && at <= before && at * (lag - 1) < ALIKE * sum)
            return lag - 1 + (before - after) / (2 * (before - 2 * at + after));
        sum += after;
        before = at;
        at = after;
    }
    return 0;
}

// Measured in the loop, or else after the attack.
double instrument_sample_hertz(instrument_sample *self)
{
    enum { MOST_FRAMES = 1024 };
    if (self->hertz >= 0)
        return self->hertz;
    bool loops = instrument_sample_loops(self);
    uint32_t start = loops ? self->loop_start : MIN(self->length / 4, MOST_FRAMES);
    uint32_t count = loops ? MOST_FRAMES : MIN(self->length - start, MOST_FRAMES);
    float frames[MOST_FRAMES] = {0};
    for (uint32_t i = 0; i < count; i++)
        frames[i] = self->frames[start + i % (self->length - start)];
    double period = find_period(frames, count / 2);
    return self->hertz = period ? self->rate / period : 0;
}

double instrument_sample_level_at(const instrument_sample *self, double frame)
{
    if (frame >= self->length) {
        if (!instrument_sample_loops(self))
            return 0;
        frame = self->loop_start + fmod(frame - self->length, self->length - self->loop_start);
    }
    return self->levels[(uint32_t)frame / LEVEL_FRAMES];
}

// A resonant two-pole low-pass, in a form that stays stable while its cutoff moves.
typedef struct low_pass {
    double rate, damping, tuning;
    double band, low;
} low_pass;

static void low_pass_tune(low_pass *state, double cents)
{
    static const double ZERO_CENTS_HERTZ = 8.176, HIGHEST_SHARE = 0.49;
    double share = ZERO_CENTS_HERTZ * exp2(cents / 1200) / state->rate;
    state->tuning = tan(G_PI * fmin(share, HIGHEST_SHARE));
}

static float low_pass_step(low_pass *state, float input)
{
    double g = state->tuning;
    double band = (state->band + g * (input - state->low)) / (1 + g * (g + state->damping));
    double low = state->low + g * band;
    state->band = 2 * band - state->band;
    state->low = 2 * low - state->low;
    return (float)low;
}

// A loop can have only one cutoff: its mean over the part of a typical note that is spent there.
static double loop_cutoff(const instrument_sample *self, double loop_time)
{
    enum { POINTS = 8 };
    static const double LOUD_SHARE = 0.5;
    double span = fmax(0, self->seconds_sum / self->energy * LOUD_SHARE - loop_time), sum = 0;
    for (unsigned i = 0; i < POINTS; i++)
        sum += cutoff_at(&self->filter, loop_time + span * (i + 0.5) / POINTS);
    return sum / POINTS;
}

static void apply_filter(const instrument_sample *self, clip *out)
{
    enum { RETUNE_FRAMES = 16, SETTLING_FRAMES = 4096 };
    static const double FLAT_DB = 3.01;
    low_pass state = {out->rate, .damping = pow(10, (FLAT_DB - self->filter.resonance_db) / 20)};
    uint32_t loop_start = MIN(self->loop_start, out->frames),
             loop_length = out->frames - loop_start;
    double loop_time = loop_start / state.rate;
    double settled = loop_cutoff(self, loop_time);
    double glide = loop_length ? settled - cutoff_at(&self->filter, loop_time) : 0;
    for (uint32_t i = 0; i < loop_start; i++) {
        double done = (double)i / loop_start;
        if (i % RETUNE_FRAMES == 0)
            low_pass_tune(&state, cutoff_at(&self->filter, i / state.rate) + glide * done * done);
        out->samples[i] = low_pass_step(&state, self->frames[i]);
    }
    low_pass_tune(&state, settled);
    for (uint32_t run = 0; loop_length && run < SETTLING_FRAMES + loop_length; run += loop_length)
        for (uint32_t i = loop_start; i < out->frames; i++)
            out->samples[i] = low_pass_step(&state, self->frames[i]);
}

clip *instrument_sample_render(const instrument_sample *self, double *gain)
{
    // A game may slow a song or raise its pitch, and notes then reach further into their samples.
    static const double SPARE_REACH = 1.25;
    enum { FADE_FRAMES = 256 };
    double reach = self->frames_played * SPARE_REACH + FADE_FRAMES;
    bool is_cut = reach < self->loop_start;
    uint32_t length = is_cut ? (uint32_t)reach : self->length;
    clip *out = clip_new(length, 1, self->rate * exp2(self->cents_sum / self->energy / 1200));
    memcpy(out->samples, self->frames, length * sizeof *self->frames);
    if (self->loop_start < length) {
        out->loop_start = self->loop_start;
        out->loop_end = length;
    }
    if (self->has_filter)
        apply_filter(self, out);
    for (uint32_t i = 0; is_cut && i < FADE_FRAMES; i++)
        out->samples[length - 1 - i] *= (float)i / FADE_FRAMES;

    // Leaves room for resampling, which overshoots the frames' own peak.
    static const double PEAK = 0.9, FAINTEST = 1e-4;
    double peak = FAINTEST;
    for (uint32_t i = 0; i < length; i++)
        peak = fmax(peak, fabsf(out->samples[i]));
    *gain = peak / PEAK;
    for (uint32_t i = 0; i < length; i++)
        out->samples[i] /= (float)*gain;
    return out;
}
