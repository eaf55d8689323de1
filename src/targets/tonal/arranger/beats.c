#include "targets/tonal/arranger/beats.h"

#include <math.h>

static double beat_tick(const beat_map *beats, unsigned beat)
{
    return g_array_index(beats->ticks, double, beat);
}

static double seconds_at_tick(const score *song, double tick)
{
    double before = score_seconds(song, (uint32_t)tick);
    return before + (tick - floor(tick)) * (score_seconds(song, (uint32_t)tick + 1) - before);
}

// Ends the last beat at `tick`. A very slow one is divided, so that a pulse stays short.
static void end_beat(beat_map *beats, double tick)
{
    static const double LONGEST_SECONDS = 1.5;
    double start = beat_tick(beats, beat_count(beats));
    double seconds = seconds_at_tick(beats->song, tick) - seconds_at_tick(beats->song, start);
    unsigned pieces = 1;
    while (seconds / pieces > LONGEST_SECONDS)
        pieces *= 2;
    for (unsigned i = 1; i <= pieces; i++)
        g_array_append_val(beats->ticks, (double){start + (tick - start) * i / pieces});
}

static void add_bar_line(beat_map *beats)
{
    g_array_append_val(beats->bars, (int){(int)beat_count(beats) * PULSES_A_BEAT});
}

void beat_map_init(beat_map *beats, const score *song)
{
    static const double SHORTEST_SECONDS = 0.05;
    *beats = (beat_map){song, g_array_new(false, false, sizeof(double)),
                        g_array_new(false, false, sizeof(int))};
    g_array_append_val(beats->ticks, (double){0});
    add_bar_line(beats);
    uint32_t last = 0, last_length = song->length;
    for (unsigned i = 0; i < song->cues->len; i++) {
        const score_cue *cue = &g_array_index(song->cues, score_cue, i);
        if (cue->kind == CUE_MARKER || cue->tick >= song->length ||
            score_seconds(song, cue->tick) - score_seconds(song, last) < SHORTEST_SECONDS)
            continue;
        end_beat(beats, cue->tick);
        if (cue->kind == CUE_BAR)
            add_bar_line(beats);
        last_length = cue->tick - last;
        last = cue->tick;
    }
    end_beat(beats, MAX(song->length, (double)last + MAX(last_length, 1)));
    add_bar_line(beats);
}

void beat_map_clear(beat_map *beats)
{
    g_array_unref(beats->ticks);
    g_array_unref(beats->bars);
}

double pulse_at_tick(const beat_map *beats, uint32_t tick)
{
    unsigned low = 0, high = beat_count(beats);
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        *(beat_tick(beats, middle) <= tick ? &low : &high) = middle;
    }
    double start = beat_tick(beats, low);
    return PULSES_A_BEAT * (low + fmin(1, (tick - start) / (beat_tick(beats, high) - start)));
}

static unsigned beat_of(const beat_map *beats, double pulse)
{
    return (unsigned)CLAMP(pulse / PULSES_A_BEAT, 0, beat_count(beats) - 1);
}

double seconds_at_pulse(const beat_map *beats, double pulse)
{
    unsigned beat = beat_of(beats, pulse);
    double start = seconds_at_tick(beats->song, beat_tick(beats, beat));
    double end = seconds_at_tick(beats->song, beat_tick(beats, beat + 1));
    return start + (end - start) * (pulse / PULSES_A_BEAT - beat);
}

double pulses_in(const beat_map *beats, int pulse, double seconds)
{
    return seconds / (seconds_at_pulse(beats, pulse + 1) - seconds_at_pulse(beats, pulse));
}

// Before a song is heard, the coarser divisions of the beat are the likelier.
static double usual_liking(int phase)
{
    static const struct {
        int step;
        double liking;
    } DIVISIONS[] = {{24, 0}, {12, -0.7}, {16, -0.7}, {8, -2},
                     {6, -2}, {4, -3.5},  {3, -4},    {2, -5}};
    for (size_t i = 0; i < G_N_ELEMENTS(DIVISIONS); i++) {
        if (phase % DIVISIONS[i].step == 0)
            return DIVISIONS[i].liking;
    }
    return -INFINITY;
}

beat_grid beat_grid_learn(const beat_map *beats, const GArray *onsets, int step)
{
    static const double EXACT_SECONDS = 0.002, SEQUENCED_SHARE = 0.8, RARE_SHARE = 0.004;
    static const double SEQUENCED_SPREAD = 0.007, PLAYED_SPREAD = 0.018;
    double counts[PULSES_A_BEAT] = {0}, exact = 0;
    for (unsigned i = 0; i < onsets->len; i++) {
        double pulse = g_array_index(onsets, double, i);
        int nearest = (int)lround(pulse);
        counts[nearest % PULSES_A_BEAT]++;
        exact += (nearest % 4 == 0 || nearest % 6 == 0) &&
                 fabs(pulse - nearest) < pulses_in(beats, nearest, EXACT_SECONDS);
    }
    beat_grid grid = {
        .spread_seconds = exact > SEQUENCED_SHARE * onsets->len ? SEQUENCED_SPREAD : PLAYED_SPREAD,
        .is_triple = counts[16] + counts[32] > counts[12] + counts[24] + counts[36],
    };
    for (int phase = 0; phase < PULSES_A_BEAT; phase++) {
        double near = counts[phase] + counts[(phase + 1) % PULSES_A_BEAT] +
                      counts[(phase + PULSES_A_BEAT - 1) % PULSES_A_BEAT];
        double learnt = usual_liking(phase) + log(near / (onsets->len + 1) + RARE_SHARE);
        grid.liking[phase] = !step ? learnt : phase % step ? -INFINITY : 0;
    }
    return grid;
}

int beat_grid_snap(const beat_grid *grid, const beat_map *beats, double pulse)
{
    int best = 0, nearest = (int)lround(pulse);
    double most = -INFINITY, spread = pulses_in(beats, nearest, grid->spread_seconds);
    for (int tried = MAX(0, nearest - PULSES_A_BEAT / 2); tried <= nearest + PULSES_A_BEAT / 2;
         tried++) {
        double away = (tried - pulse) / spread;
        double likelihood = grid->liking[tried % PULSES_A_BEAT] - away * away / 2;
        if (likelihood > most) {
            most = likelihood;
            best = tried;
        }
    }
    return best;
}
