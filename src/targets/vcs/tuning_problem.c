// Lists a tune's pitches and the intervals between them, weighted by how much each is heard.
#include "targets/vcs/tuning_search.h"

#include "targets/tonal/arranger.h"

#include <math.h>

static unsigned pitch_identity(unsigned group, int key, bool is_buzz)
{
    return group << 12 | ((unsigned)key & 0x7FF) << 1 | is_buzz;
}

// Notes that the arranger placed move with their source, and all others stay together.
static unsigned group_identity(const tonal_tune *tune, const tonal_note *note)
{
    return tune->free_parts >> note->part & 1 ? 1 + (note->written->track << 1 | note->part) : 0;
}

static int find_in(GHashTable *indexes, unsigned identity)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(indexes, GUINT_TO_POINTER(identity))) - 1;
}

int tuning_group_of(const tuning_problem *problem, const tonal_note *note)
{
    return find_in(problem->group_indexes, group_identity(problem->tune, note));
}

int tuning_pitch_of(const tuning_problem *problem, int group, int key, bool is_buzz)
{
    return find_in(problem->pitch_indexes, pitch_identity((unsigned)group, key, is_buzz));
}

static chip_wave held_wave(const chip_table *table)
{
    return table->wave.count ? (chip_wave)table->wave.rows[table->wave.count - 1] : CHIP_SQUARE;
}

static int add_group(tuning_problem *problem, const tonal_note *note)
{
    unsigned identity = group_identity(problem->tune, note);
    if (find_in(problem->group_indexes, identity) < 0) {
        tuning_group group = {identity != 0, is_arranged_bass(note->written), note->written->track};
        g_array_append_val(problem->groups, group);
        g_hash_table_insert(problem->group_indexes, GUINT_TO_POINTER(identity),
                            GUINT_TO_POINTER(problem->groups->len));
    }
    return find_in(problem->group_indexes, identity);
}

static unsigned add_pitch(tuning_problem *problem, const tonal_note *note, int key)
{
    int group = add_group(problem, note);
    bool is_buzz = held_wave(note->table) == CHIP_BUZZ;
    if (tuning_pitch_of(problem, group, key, is_buzz) < 0) {
        tuning_pitch pitch = {(unsigned)group, key, is_buzz, note,
                              .intervals = g_array_new(false, false, sizeof(tuning_interval))};
        g_array_append_val(problem->pitches, pitch);
        g_hash_table_insert(problem->pitch_indexes,
                            GUINT_TO_POINTER(pitch_identity((unsigned)group, key, is_buzz)),
                            GUINT_TO_POINTER(problem->pitches->len));
    }
    return (unsigned)tuning_pitch_of(problem, group, key, is_buzz);
}

static void list_interval(tuning_pitch *pitch, unsigned other, double weight, bool is_melodic)
{
    unsigned i = 0;
    while (i < pitch->intervals->len &&
           g_array_index(pitch->intervals, tuning_interval, i).other != other)
        i++;
    if (i == pitch->intervals->len)
        g_array_append_val(pitch->intervals, ((tuning_interval){.other = other}));
    g_array_index(pitch->intervals, tuning_interval, i).weight += weight;
    g_array_index(pitch->intervals, tuning_interval, i).melodic_weight += is_melodic * weight;
}

// A note or an arpeggio, as the pitches that it has.
typedef struct heard_note {
    const tonal_note *note;
    unsigned count, pitches[TONAL_MOST_CHORD];
    double exposure; // of each
} heard_note;

static void add_intervals(tuning_problem *problem, const heard_note *a, const heard_note *b,
                          double seconds)
{
    double weight = seconds * sqrt(a->exposure * b->exposure) / MAX(a->count, b->count);
    bool is_melodic = a->note->part == b->note->part;
    for (unsigned i = 0; i < a->count; i++) {
        for (unsigned k = a == b ? i + 1 : 0; k < b->count; k++) {
            if (a->pitches[i] == b->pitches[k])
                continue;
            list_interval(tuning_pitch_at(problem, a->pitches[i]), b->pitches[k], weight,
                          is_melodic);
            list_interval(tuning_pitch_at(problem, b->pitches[k]), a->pitches[i], weight,
                          is_melodic);
        }
    }
}

// Once it has been heard for this long, a note has made its impression.
static double heard_seconds(const tonal_note *note)
{
    static const double ENOUGH = 1.5;
    return fmin(fmin(note->end, note->until) - note->start, ENOUGH);
}

// A wrong pitch stands out in a loud note, a high one, and one that has nothing to hide behind.
static heard_note hear_note(tuning_problem *problem, const tonal_note *note, bool is_alone)
{
    static const double ALONE = 1.3, LOW = 0.7;
    enum { LOW_KEY = 48 };
    const chip_column *steps = &note->table->arpeggio.steps;
    heard_note heard = {note, .count = note->chord_size ? note->chord_size
                                                        : CLAMP(steps->count, 1, TONAL_MOST_CHORD)};
    heard.exposure = pow(10, note->decibels / 40) * (is_alone ? ALONE : 1) *
                     (note->key < LOW_KEY ? LOW : 1) / heard.count;
    for (unsigned i = 0; i < heard.count; i++) {
        int above = note->chord_size ? note->chord[i]
                    : steps->count   ? (int)lround(steps->rows[i] / CENTS_PER_SEMITONE)
                                     : 0;
        heard.pitches[i] = add_pitch(problem, note, note->key + above);
        tuning_pitch_at(problem, heard.pitches[i])->weight += heard.exposure * heard_seconds(note);
    }
    return heard;
}

static void add_notes(tuning_problem *problem)
{
    static const double REMEMBERED_SECONDS = 1;
    heard_note latest[TIA_CHANNELS] = {0};
    for (unsigned i = 0; i < problem->tune->notes->len; i++) {
        const tonal_note *note = tonal_note_at(problem->tune, i);
        if (held_wave(note->table) == CHIP_NOISE)
            continue;
        const heard_note *before = &latest[note->part], *beside = &latest[!note->part];
        double together = beside->note ? fmin(beside->note->end, note->end) - note->start : 0;
        heard_note now = hear_note(problem, note, together <= 0);
        add_intervals(problem, &now, &now, heard_seconds(note));
        if (before->note && note->start - before->note->end < REMEMBERED_SECONDS)
            add_intervals(problem, before, &now,
                          fmin(heard_seconds(before->note), heard_seconds(note)));
        if (beside->note && together > 0)
            add_intervals(problem, beside, &now, fmin(together, heard_seconds(note)));
        latest[note->part] = now;
    }
}

static void clear_pitch(void *pitch)
{
    g_array_unref(((tuning_pitch *)pitch)->intervals);
}

void tuning_problem_init(tuning_problem *problem, const tonal_tune *tune)
{
    *problem = (tuning_problem){
        .tune = tune,
        .groups = g_array_new(false, false, sizeof(tuning_group)),
        .pitches = g_array_new(false, false, sizeof(tuning_pitch)),
        .group_indexes = g_hash_table_new(NULL, NULL),
        .pitch_indexes = g_hash_table_new(NULL, NULL),
    };
    g_array_set_clear_func(problem->pitches, clear_pitch);
    add_notes(problem);
}

void tuning_problem_clear(tuning_problem *problem)
{
    g_array_unref(problem->groups);
    g_array_unref(problem->pitches);
    g_hash_table_unref(problem->group_indexes);
    g_hash_table_unref(problem->pitch_indexes);
}
