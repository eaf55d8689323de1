// IT's filter, as the one that is applied to a sample.
#include "music/module/performance.h"

#include <complex.h>
#include <math.h>

typedef struct analogue_filter {
    double cents, damping;
} analogue_filter;

// Impulse Tracker's is a simple difference equation, whose peak is lower and broader than its
// settings say. The analogue filter with the same poles sounds as it does.
static analogue_filter analogue_of(const voice_output *heard)
{
    static const double DB_A_STEP = 24.0 / 128, CENTS_STEP = 25;
    if (!heard->cutoff_hertz)
        return (analogue_filter){FILTER_OPEN_CENTS, 1};
    double ratio = TRACKER_MIXING_RATE / (2 * G_PI * heard->cutoff_hertz);
    double first = pow(10, -heard->resonance * DB_A_STEP / 20) * (ratio + 1) - 1;
    double second = ratio * ratio;
    double complex spread = csqrt(first * first - 4 * second);
    double complex a = clog(1 + (first + spread) / (2 * second));
    double complex b = clog(1 + (first - spread) / (2 * second));
    double turn = sqrt(creal(a * b));
    double cents = cents_of_hertz(turn * TRACKER_MIXING_RATE / (2 * G_PI));
    return (analogue_filter){round(cents / CENTS_STEP) * CENTS_STEP,
                             fmax(creal(a + b) / turn, 0.05)};
}

// When the cutoff last moves, counting from the note's start.
static double moving_seconds(const score *song, const sample_play *play)
{
    for (unsigned i = play->outputs->len; i-- > 1;) {
        const timed_output *output = play_output(play, i);
        if (output->heard.cutoff_hertz != output[-1].heard.cutoff_hertz)
            return score_seconds(song, output->tick) - score_seconds(song, play->start);
    }
    return 0;
}

// The moves are a power of two apart, so that long and short notes of one envelope agree.
static void add_moves(tone_filter *filter, const score *song, const sample_play *play)
{
    static const double CLOSEST_SECONDS = 0.01;
    double moving = moving_seconds(song, play), start = score_seconds(song, play->start);
    if (!moving)
        return;
    double spacing = moving / (FILTER_MOVES - 2) / CLOSEST_SECONDS;
    filter->move_seconds = CLOSEST_SECONDS * exp2(fmax(ceil(log2(spacing)), 0));
    for (unsigned i = 0, at = 0; i < FILTER_MOVES; i++) {
        while (at + 1 < play->outputs->len &&
               score_seconds(song, play_output(play, at + 1)->tick) - start <=
                   i * filter->move_seconds)
            at++;
        filter->moves[i] =
            (int16_t)(analogue_of(&play_output(play, at)->heard).cents - filter->cutoff);
    }
}

instrument_sample *play_through_filter(sample_pool *pool, const score *song,
                                       const sample_play *play, instrument_sample *unfiltered)
{
    static const double FLAT_DB = 3.01, PITCH_STEP = 10;
    const voice_output *first = &play_output(play, 0)->heard;
    const voice_output *middle = &play_output(play, play->outputs->len / 2)->heard;
    double cents = play_cents(play, first->hertz), hertz = unfiltered->rate * exp2(cents / 1200);
    tone_filter filter = {
        .pitch = round(cents / PITCH_STEP) * PITCH_STEP + 0.0,
        .cutoff = analogue_of(first).cents,
        .resonance_db = round(FLAT_DB - 20 * log10(analogue_of(middle).damping)) + 0.0,
    };
    add_moves(&filter, song, play);
    instrument_sample *played =
        tone_filter_is_open(&filter) ? unfiltered : sample_pool_filter(pool, unfiltered, &filter);
    double frames = (score_seconds(song, play->end) - score_seconds(song, play->start)) * hertz;
    played->loud_frames =
        fmax(played->loud_frames,
             instrument_sample_loops(played) ? frames : fmin(frames, played->length));
    return played;
}
