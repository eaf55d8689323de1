// Hears plain notes in a score's note, whose pitch and level may move all the time.
#include "targets/tonal/arranger/draft.h"

#include <math.h>

// A pitch that lasts less than this is on its way to another, or is part of an arpeggio.
static const double SETTLED_SECONDS = 0.085;

typedef struct run {
    uint32_t start, end;
    int key;
    double gain;
} run;

static run *run_at(const GArray *runs, unsigned index)
{
    return &g_array_index(runs, run, index);
}

static double run_seconds(const score *song, const run *each)
{
    return score_seconds(song, each->end) - score_seconds(song, each->start);
}

// A sample that is never stopped is over once it has died away.
static uint32_t heard_end(const score *song, const score_note *written)
{
    static const double FADED = 0.1, STEP_SECONDS = 0.03, GROWTH = 1.15;
    uint32_t end = MIN(MIN(written->end, written->release), song->length);
    end = MIN(end, MAX(written->key_up, written->start + 1));
    if (!written->instrument.sample)
        return end;
    double start = score_seconds(song, written->start), peak = 0;
    uint32_t heard = written->start, after = end;
    for (double time = 0; score_tick_at(song, start + time) < end;
         time = fmax(time * GROWTH, time + STEP_SECONDS)) {
        uint32_t tick = score_tick_at(song, start + time);
        double level = score_note_level(song, written, tick);
        peak = fmax(peak, level);
        if (level >= FADED * peak) {
            heard = tick;
            after = end;
        } else if (tick > heard) {
            after = MIN(after, tick);
        }
    }
    return after;
}

static GArray *find_runs(const score *song, const score_note *written, double cents)
{
    static const double SILENT = 0.03, VIBRATO_SEMITONES = 0.7;
    GArray *runs = g_array_new(false, false, sizeof(run));
    uint32_t end = heard_end(song, written);
    double loudest = 0;
    for (unsigned i = 0; i < written->states->len; i++)
        loudest = fmax(loudest, note_state_gain(note_state_at(written, i)));
    for (unsigned i = 0; i < written->states->len && note_state_at(written, i)->tick < end; i++) {
        const note_state *state = note_state_at(written, i);
        double key = (state->pitch + cents) / CENTS_PER_SEMITONE;
        run now = {state->tick, i + 1 < written->states->len ? MIN(state[1].tick, end) : end,
                   (int)lround(key), note_state_gain(state)};
        run *last = runs->len ? run_at(runs, runs->len - 1) : NULL;
        if (now.gain <= SILENT * loudest)
            continue;
        if (last && last->end == now.start && fabs(key - last->key) < VIBRATO_SEMITONES) {
            last->end = now.end;
            last->gain = fmax(last->gain, now.gain);
        } else {
            g_array_append_val(runs, now);
        }
    }
    return runs;
}

static void add_stroke(const score_note *written, run heard, GArray *notes)
{
    draft_note note = {
        .written = written,
        .start_tick = heard.start,
        .end_tick = heard.end,
        .key = heard.key,
        .decibels = 20 * log10(heard.gain),
    };
    g_array_append_val(notes, note);
}

// Returns how many runs from `first` go round a chord, which is then added; or 0.
static unsigned add_arpeggio(const score *song, const score_note *written, const GArray *runs,
                             unsigned first, GArray *notes)
{
    enum { MOST_KEYS = 3, LEAST_RUNS = 4, LEAST_SPAN = 3 };
    int keys[MOST_KEYS], lowest = G_MAXINT, highest = G_MININT;
    unsigned key_count = 0, next = first;
    run whole = *run_at(runs, first);
    for (; next < runs->len; next++) {
        const run *each = run_at(runs, next);
        unsigned known = 0;
        while (known < key_count && keys[known] != each->key)
            known++;
        if (known == MOST_KEYS || run_seconds(song, each) >= SETTLED_SECONDS ||
            each->start > whole.end)
            break;
        keys[known] = each->key;
        key_count = MAX(key_count, known + 1);
        lowest = MIN(lowest, each->key);
        highest = MAX(highest, each->key);
        whole.end = each->end;
    }
    if (next - first < LEAST_RUNS || highest - lowest < LEAST_SPAN)
        return 0;
    for (unsigned i = 0; i < key_count; i++) {
        whole.key = keys[i];
        add_stroke(written, whole, notes);
    }
    return next - first;
}

void add_strokes(const score *song, const score_note *written, double cents, GArray *notes)
{
    static const double LONGEST_SCOOP_SECONDS = 0.2;
    g_autoptr(GArray) runs = find_runs(song, written, cents);
    run held = {0};
    bool is_settled = false;
    for (unsigned i = 0; i < runs->len; i++) {
        const run *each = run_at(runs, i);
        unsigned chord_runs = add_arpeggio(song, written, runs, i, notes);
        bool settles = run_seconds(song, each) >= SETTLED_SECONDS;
        bool is_scoop = !is_settled && run_seconds(song, &held) < LONGEST_SCOOP_SECONDS;
        if (held.end && (chord_runs || each->start > held.end ||
                         (settles && !is_scoop && each->key != held.key))) {
            add_stroke(written, held, notes);
            held.end = 0;
        }
        if (chord_runs) {
            i += chord_runs - 1;
        } else if (!held.end) {
            held = *each;
            is_settled = settles;
        } else {
            held = (run){held.start, each->end, settles ? each->key : held.key,
                         fmax(held.gain, each->gain)};
            is_settled |= settles;
        }
    }
    if (held.end)
        add_stroke(written, held, notes);
}
