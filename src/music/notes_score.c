#include "music/notes_score.h"

enum { DEFAULT_TEMPO = 120, QUARTERS_PER_WHOLE = 4, SECONDS_PER_MINUTE = 60 };

// A stretch of steady tempo.
typedef struct passage {
    int64_t start;
    double start_seconds, seconds_per_tick;
} passage;

static double tick_seconds(double quarters_per_minute)
{
    return SECONDS_PER_MINUTE / quarters_per_minute * QUARTERS_PER_WHOLE / SCORE_TICKS_PER_WHOLE;
}

static double seconds_within(const passage *steady, int64_t tick)
{
    return steady->start_seconds + (double)(tick - steady->start) * steady->seconds_per_tick;
}

static int compare_tempos(const void *first, const void *second)
{
    const score_tempo *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

static GArray *find_passages(GArray *tempos)
{
    g_array_sort(tempos, compare_tempos);
    GArray *passages = g_array_new(false, false, sizeof(passage));
    passage steady = {.seconds_per_tick = tick_seconds(DEFAULT_TEMPO)};
    g_array_append_val(passages, steady);
    for (unsigned i = 0; i < tempos->len; i++) {
        const score_tempo *change = &g_array_index(tempos, score_tempo, i);
        steady = (passage){change->start, seconds_within(&steady, change->start),
                           tick_seconds(change->quarters_per_minute)};
        g_array_append_val(passages, steady);
    }
    return passages;
}

static double seconds_at(const GArray *passages, int64_t tick)
{
    unsigned low = 0, high = passages->len;
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        if (g_array_index(passages, passage, middle).start <= tick)
            low = middle;
        else
            high = middle;
    }
    return seconds_within(&g_array_index(passages, passage, low), tick);
}

// Returns the number of parts.
static unsigned number_parts(const GArray *notes, unsigned first_part[SCORE_MOST_VOICES])
{
    unsigned widths[SCORE_MOST_VOICES] = {0}, count = 0;
    for (unsigned i = 0; i < notes->len; i++) {
        const score_note *note = &g_array_index(notes, score_note, i);
        widths[note->voice] = MAX(widths[note->voice], note->place_in_chord + 1);
    }
    for (unsigned voice = 0; voice < SCORE_MOST_VOICES; voice++) {
        first_part[voice] = count;
        count += widths[voice];
    }
    return count;
}

static int compare_notes(const void *first, const void *second)
{
    const tune_note *a = first, *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (int)a->part - (int)b->part;
}

tune *score_perform(const score *written)
{
    g_autoptr(GArray) passages = find_passages(written->tempos);
    unsigned first_part[SCORE_MOST_VOICES];
    tune *music = g_new(tune, 1);
    *music = (tune){
        .notes = g_array_new(false, false, sizeof(tune_note)),
        .part_count = number_parts(written->notes, first_part),
        .seconds = seconds_at(passages, written->length),
        .loops = written->loop_start >= 0,
        .loop_start = seconds_at(passages, MAX(written->loop_start, 0)),
    };
    for (unsigned i = 0; i < written->notes->len; i++) {
        const score_note *note = &g_array_index(written->notes, score_note, i);
        int64_t sounding = (int64_t)((double)note->length * note->gate);
        tune_note played = {
            .start = seconds_at(passages, note->start),
            .end = seconds_at(passages, note->start + sounding),
            .pitch = note->pitch,
            .decibels = note->decibels,
            .part = first_part[note->voice] + note->place_in_chord,
            .offset = note->offset,
        };
        g_array_append_val(music->notes, played);
    }
    g_array_sort(music->notes, compare_notes);
    return music;
}

void tune_free(tune *music)
{
    g_array_unref(music->notes);
    g_free(music);
}
