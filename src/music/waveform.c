#include "music/waveform.h"

#include <math.h>
#include <string.h>

enum { LEVEL_FRAMES = 256 };

struct waveform_pool {
    GPtrArray *list;
    GHashTable *by_content;
};

static void waveform_free(void *data)
{
    waveform *wave = data;
    g_free(wave->name);
    g_free(wave->frames);
    g_free(wave->levels);
    g_free(wave);
}

waveform_pool *waveform_pool_new(void)
{
    waveform_pool *pool = g_new(waveform_pool, 1);
    pool->list = g_ptr_array_new_with_free_func(waveform_free);
    pool->by_content = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return pool;
}

void waveform_pool_free(waveform_pool *pool)
{
    g_hash_table_unref(pool->by_content);
    g_ptr_array_unref(pool->list);
    g_free(pool);
}

const GPtrArray *waveform_pool_list(const waveform_pool *pool)
{
    return pool->list;
}

static double cutoff_at(const tone_filter *filter, double time)
{
    static const double LOWEST = 1500, HIGHEST = 13500;
    double sweep = filter->sweep_cents * envelope_modulation(&filter->sweep, time, INFINITY);
    return CLAMP(filter->cutoff + sweep, LOWEST, HIGHEST);
}

// Filters count as one if they are in the same octave early in a note, and again later.
static char *content_key(const waveform_source *source)
{
    static const double EARLY = 0.03, LATE = 0.4;
    g_autofree char *sum = g_compute_checksum_for_data(
        G_CHECKSUM_SHA1, (const guchar *)source->frames, source->length * sizeof(int16_t));
    const tone_filter *filter = source->filter;
    return g_strdup_printf("%s %u %.0f %.0f %.0f", sum, source->loop_start, source->rate,
                           filter ? cutoff_at(filter, EARLY) / 1200 : 0,
                           filter ? cutoff_at(filter, LATE) / 1200 : 0);
}

static void measure_levels(waveform *wave)
{
    uint32_t stretches = (wave->length + LEVEL_FRAMES - 1) / LEVEL_FRAMES;
    wave->levels = g_new(float, stretches);
    for (uint32_t i = 0; i < stretches; i++) {
        uint32_t end = MIN((i + 1) * LEVEL_FRAMES, wave->length);
        uint32_t start = end - MIN(end, LEVEL_FRAMES);
        double sum = 0;
        for (uint32_t frame = start; frame < end; frame++) {
            sum += wave->frames[frame] * wave->frames[frame];
            wave->peak = fmax(wave->peak, fabsf(wave->frames[frame]));
        }
        wave->levels[i] = (float)sqrt(sum / (end - start));
    }
}

waveform *waveform_pool_add(waveform_pool *pool, const waveform_source *source)
{
    g_autofree char *key = content_key(source);
    waveform *wave = g_hash_table_lookup(pool->by_content, key);
    if (wave)
        return wave;
    wave = g_new(waveform, 1);
    *wave = (waveform){
        .name = g_strdup(source->name),
        .frames = g_new0(float, source->length),
        .length = source->length,
        .loop_start = source->loop_start,
        .rate = source->rate,
        .has_filter = source->filter != NULL,
        .filter = source->filter ? *source->filter : (tone_filter){0},
        .lowest_cents = INFINITY,
        .highest_cents = -INFINITY,
    };
    for (uint32_t i = 0; i < source->length; i++)
        wave->frames[i] = source->frames[i] / 32768.0F;
    measure_levels(wave);
    g_ptr_array_add(pool->list, wave);
    g_hash_table_insert(pool->by_content, g_steal_pointer(&key), wave);
    return wave;
}

double waveform_level_at(const waveform *wave, double frame)
{
    if (frame >= wave->length) {
        if (!waveform_loops(wave))
            return 0;
        frame = wave->loop_start + fmod(frame - wave->length, wave->length - wave->loop_start);
    }
    return wave->levels[(uint32_t)frame / LEVEL_FRAMES];
}

void waveform_add_use(waveform *wave, double energy, double cents, double highest_cents,
                      double seconds)
{
    wave->energy += energy;
    wave->cents_sum += energy * cents;
    wave->seconds_sum += energy * seconds;
    wave->lowest_cents = fmin(wave->lowest_cents, cents);
    wave->highest_cents = fmax(wave->highest_cents, highest_cents);
    wave->reach = fmax(wave->reach, seconds * wave->rate * exp2(highest_cents / 1200));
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
static double loop_cutoff(const waveform *wave, double loop_time)
{
    enum { POINTS = 8 };
    static const double LOUD_SHARE = 0.5;
    double span = fmax(0, wave->seconds_sum / wave->energy * LOUD_SHARE - loop_time), sum = 0;
    for (unsigned i = 0; i < POINTS; i++)
        sum += cutoff_at(&wave->filter, loop_time + span * (i + 0.5) / POINTS);
    return sum / POINTS;
}

static void apply_filter(const waveform *wave, waveform_take *take)
{
    enum { RETUNE_FRAMES = 16, SETTLING_FRAMES = 4096 };
    static const double FLAT_DB = 3.01;
    low_pass state = {
        .rate = wave->rate * exp2(take->typical_cents / 1200),
        .damping = pow(10, (FLAT_DB - wave->filter.resonance_db) / 20),
    };
    double loop_time = take->loop_start / state.rate;
    double settled = loop_cutoff(wave, loop_time);
    bool loops = take->loop_start < take->length;
    double glide = loops ? settled - cutoff_at(&wave->filter, loop_time) : 0;
    for (uint32_t i = 0; i < take->loop_start; i++) {
        double done = (double)i / take->loop_start;
        if (i % RETUNE_FRAMES == 0)
            low_pass_tune(&state, cutoff_at(&wave->filter, i / state.rate) + glide * done * done);
        take->frames[i] = low_pass_step(&state, wave->frames[i]);
    }
    low_pass_tune(&state, settled);
    uint32_t loop_length = take->length - take->loop_start;
    for (uint32_t run = 0; loops && run < SETTLING_FRAMES + loop_length; run += loop_length)
        for (uint32_t i = take->loop_start; i < take->length; i++)
            take->frames[i] = low_pass_step(&state, wave->frames[i]);
}

static void fade_out(waveform_take *take, uint32_t frames)
{
    for (uint32_t i = 0; i < MIN(frames, take->length); i++)
        take->frames[take->length - 1 - i] *= (float)i / frames;
}

waveform_take waveform_render(const waveform *wave)
{
    // A game may slow a song or raise its pitch, and notes then reach further into their samples.
    static const double SPARE_REACH = 1.25;
    enum { FADE_FRAMES = 256 };
    double reach = wave->reach * SPARE_REACH + FADE_FRAMES;
    bool is_cut = reach < (waveform_loops(wave) ? wave->loop_start : wave->length);
    waveform_take take = {
        .length = is_cut ? (uint32_t)reach : wave->length,
        .loop_start = is_cut ? (uint32_t)reach : wave->loop_start,
        .typical_cents = wave->cents_sum / wave->energy,
    };
    take.frames = g_memdup2(wave->frames, take.length * sizeof(float));
    if (wave->has_filter)
        apply_filter(wave, &take);
    if (is_cut)
        fade_out(&take, FADE_FRAMES);

    // Resampling overshoots the frames' own peak.
    static const double PEAK = 0.9, FAINTEST = 1e-4;
    double peak = FAINTEST;
    for (uint32_t i = 0; i < take.length; i++)
        peak = fmax(peak, fabsf(take.frames[i]));
    take.gain = peak / PEAK;
    for (uint32_t i = 0; i < take.length; i++)
        take.frames[i] /= (float)take.gain;
    return take;
}
