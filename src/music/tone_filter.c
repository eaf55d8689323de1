#include "music/tone_filter.h"

#include <math.h>

static double moved_cents(const tone_filter *filter, double seconds)
{
    if (!filter->move_seconds)
        return 0;
    double place = fmin(seconds / filter->move_seconds, FILTER_MOVES - 1);
    unsigned before = MIN((unsigned)place, FILTER_MOVES - 2);
    const int16_t *pair = filter->moves + before;
    return pair[0] + (pair[1] - pair[0]) * (place - before);
}

static double free_cutoff(const tone_filter *filter, double seconds)
{
    static const double LOWEST = 1500;
    double cents = filter->cutoff + moved_cents(filter, seconds) +
                   filter->sweep_cents * envelope_modulation(&filter->sweep, seconds, INFINITY) +
                   filter->lfo_cents * lfo_height(&filter->wobble, seconds);
    return CLAMP(cents, LOWEST, FILTER_OPEN_CENTS);
}

double tone_filter_cutoff(const tone_filter *filter, double seconds)
{
    if (!filter->still_cutoff)
        return free_cutoff(filter, seconds);
    if (seconds >= filter->still_seconds)
        return filter->still_cutoff;
    double glide = filter->still_cutoff - free_cutoff(filter, filter->still_seconds);
    return free_cutoff(filter, seconds) + glide * pow(seconds / filter->still_seconds, 4);
}

tone_filter tone_filter_at(const tone_filter *filter, double seconds)
{
    return (tone_filter){filter->pitch, tone_filter_cutoff(filter, seconds),
                         .resonance_db = filter->resonance_db};
}

bool tone_filter_moves(const tone_filter *filter)
{
    return filter->sweep_cents || filter->lfo_cents || filter->move_seconds;
}

bool tone_filter_is_open(const tone_filter *filter)
{
    int lowest_move = 0;
    for (unsigned i = 0; i < FILTER_MOVES; i++)
        lowest_move = MIN(lowest_move, filter->moves[i]);
    return filter->cutoff + lowest_move + fmin(0, filter->sweep_cents) - fabs(filter->lfo_cents) >=
           FILTER_OPEN_CENTS;
}

void tone_filter_hold(tone_filter *filter, double seconds, double end)
{
    enum { POINTS = 16 };
    double sum = 0;
    for (unsigned i = 0; i < POINTS; i++)
        sum += free_cutoff(filter, seconds + fmax(0, end - seconds) * pow((i + 0.5) / POINTS, 2));
    filter->still_seconds = seconds;
    filter->still_cutoff = sum / POINTS;
}

double tone_filter_damping(const tone_filter *filter)
{
    static const double FLAT_DB = 3.01;
    return pow(10, (FLAT_DB - filter->resonance_db) / 20);
}

// A peak that is narrower than the band is widened to it, and keeps its power.
double tone_filter_response(double hertz_over_cutoff, double damping, double width)
{
    double wide = fmax(damping, width), square = hertz_over_cutoff * hertz_over_cutoff;
    double loss = wide * wide * square, low_pass = 1 / ((1 - square) * (1 - square) + loss);
    return low_pass * (1 + (wide / damping - 1) * pow(loss * low_pass, 2));
}

// Two poles, in a form that stays stable while the cutoff moves.
typedef struct low_pass {
    double rate, damping, tuning;
    double band, low;
} low_pass;

static void low_pass_tune(low_pass *state, double cents)
{
    static const double HIGHEST_SHARE = 0.49;
    state->tuning = tan(G_PI * fmin(hertz_of_cents(cents) / state->rate, HIGHEST_SHARE));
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

void tone_filter_apply(const tone_filter *filter, clip *audio)
{
    enum { RETUNE_FRAMES = 16, SETTLING_FRAMES = 4096 };
    low_pass state = {audio->rate * exp2(filter->pitch / 1200),
                      .damping = tone_filter_damping(filter)};
    size_t once = audio->loop_end ? audio->loop_start : audio->frames;
    for (size_t i = 0; i < once; i++) {
        if (i % RETUNE_FRAMES == 0)
            low_pass_tune(&state, tone_filter_cutoff(filter, (double)i / state.rate));
        audio->samples[i] = low_pass_step(&state, audio->samples[i]);
    }
    size_t looped = audio->frames - once;
    g_autofree float *loop = g_memdup2(audio->samples + once, looped * sizeof *loop);
    low_pass_tune(&state, tone_filter_cutoff(filter, (double)once / state.rate));
    for (size_t run = 0; looped && run < SETTLING_FRAMES + looped; run += looped)
        for (size_t i = 0; i < looped; i++)
            audio->samples[once + i] = low_pass_step(&state, loop[i]);
}
