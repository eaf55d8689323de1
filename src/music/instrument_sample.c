#include "music/instrument_sample.h"

#include <math.h>
#include <string.h>

enum { LEVEL_FRAMES = 256, FADE_FRAMES = 256 };

struct sample_pool {
    GPtrArray *list;
    GPtrArray *blocks; // that the samples point to, and may share
    GHashTable *by_content;
};

static void instrument_sample_free(void *data)
{
    g_bytes_unref(((instrument_sample *)data)->spu_blocks);
    g_free(data);
}

sample_pool *sample_pool_new(void)
{
    sample_pool *pool = g_new(sample_pool, 1);
    pool->list = g_ptr_array_new_with_free_func(instrument_sample_free);
    pool->blocks = g_ptr_array_new_with_free_func(g_free);
    pool->by_content = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return pool;
}

void sample_pool_free(sample_pool *pool)
{
    g_hash_table_unref(pool->by_content);
    g_ptr_array_unref(pool->list);
    g_ptr_array_unref(pool->blocks);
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

static char *content_key(const sample_frames *source)
{
    g_autofree char *sum = g_compute_checksum_for_data(
        G_CHECKSUM_SHA1, (const guchar *)source->frames, source->length * sizeof(int16_t));
    return g_strdup_printf("%s %u %.0f", sum, source->loop_start, source->rate);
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
        .unfiltered_content = key,
        .filter_gain = 1,
        .hertz = -1,
        .lowest_cents = INFINITY,
        .highest_cents = -INFINITY,
    };
    for (uint32_t i = 0; i < source->length; i++)
        self->frames[i] = source->frames[i] / 32768.0F;
    measure_levels(self);
    g_ptr_array_add(pool->list, self);
    void *blocks[] = {self->name, self->frames, self->levels};
    for (unsigned i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_ptr_array_add(pool->blocks, blocks[i]);
    g_hash_table_insert(pool->by_content, g_steal_pointer(&key), self);
    return self;
}

static void measure_timbre(sample_pool *pool, instrument_sample *self)
{
    clip whole = {self->frames, self->length, 1, .rate = self->rate};
    if (instrument_sample_loops(self)) {
        whole.loop_start = self->loop_start;
        whole.loop_end = self->length;
    }
    timbre *measured = timbre_measure(&whole);
    g_ptr_array_add(pool->blocks, measured);
    self->timbre = measured;
}

instrument_sample *sample_pool_filter(sample_pool *pool, instrument_sample *unfiltered,
                                      const tone_filter *filter)
{
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)filter, sizeof *filter);
    g_autofree char *key = g_strconcat(unfiltered->content, " ", sum, NULL);
    instrument_sample *self = g_hash_table_lookup(pool->by_content, key);
    if (self)
        return self;
    if (!unfiltered->timbre)
        measure_timbre(pool, unfiltered);
    self = g_memdup2(unfiltered, sizeof *self);
    self->content = key;
    self->has_filter = true;
    self->filter = *filter;
    self->filter_gain = timbre_filter_gain(self->timbre, filter);
    self->peak *= self->filter_gain;
    self->loud_frames = 0;
    self->spu_blocks = NULL;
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
    return self->levels[(uint32_t)frame / LEVEL_FRAMES] * self->filter_gain;
}

// A loop is written out for as long as its filter moves.
static uint32_t unrolled_loop_start(const instrument_sample *self, const tone_filter *filter)
{
    if (!filter || !instrument_sample_loops(self))
        return self->loop_start;
    double still = filter->still_seconds * self->rate * exp2(filter->pitch / 1200);
    return MAX(self->loop_start, (uint32_t)round(still));
}

uint32_t instrument_sample_kept_frames(const instrument_sample *self, const tone_filter *filter,
                                       double frames_played)
{
    // A game may slow a song or raise its pitch, and notes then reach further into their samples.
    static const double SPARE_REACH = 1.25;
    uint32_t whole = unrolled_loop_start(self, filter) + self->length - self->loop_start;
    return (uint32_t)fmin(frames_played * SPARE_REACH + FADE_FRAMES, whole);
}

clip *instrument_sample_render(const instrument_sample *self, double *gain)
{
    const tone_filter *filter = self->has_filter ? &self->filter : NULL;
    uint32_t length = instrument_sample_kept_frames(self, filter, self->frames_played);
    uint32_t loop_start = unrolled_loop_start(self, filter);
    uint32_t loop_length = self->length - self->loop_start;
    bool is_cut = length < loop_start + loop_length;
    clip *out = clip_new(length, 1, self->rate);
    for (uint32_t i = 0; i < length; i++)
        out->samples[i] = i < self->length ? self->frames[i] : out->samples[i - loop_length];
    if (loop_length && !is_cut) {
        out->loop_start = loop_start;
        out->loop_end = length;
    }
    if (filter)
        tone_filter_apply(filter, out);
    out->rate *= exp2(self->cents_sum / self->energy / 1200);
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
