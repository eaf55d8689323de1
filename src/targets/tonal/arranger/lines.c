// Follows a role from source to source, and makes what it takes into one playable line.
#include "targets/tonal/arranger/lines.h"

#include <math.h>

// Only this many of a song's sources, those with most notes, are tried for a role.
enum { MOST_CANDIDATES = 64 };

typedef struct candidate {
    GArray *voice;  // NULL for silence
    float *ratings; // for each beat
} candidate;

static int by_notes(const void *a, const void *b)
{
    return (int)(*(source *const *)b)->notes->len - (int)(*(source *const *)a)->notes->len;
}

static GPtrArray *pitched_sources(const draft *self)
{
    GPtrArray *sources = g_ptr_array_new();
    for (unsigned i = 0; i < self->sources->len; i++) {
        if (!source_at(self, i)->is_drums && !source_at(self, i)->is_omitted)
            g_ptr_array_add(sources, source_at(self, i));
    }
    g_ptr_array_sort(sources, by_notes);
    return sources;
}

// The first is silence. Returns how many there are.
static unsigned list_candidates(const draft *self, role wanted, source_choice chosen,
                                candidate *all)
{
    static const float RANK = 100;
    g_autoptr(GPtrArray) usual = pitched_sources(self);
    const GPtrArray *sources = chosen ? chosen : usual;
    unsigned count = MIN(sources->len, MOST_CANDIDATES), beats = beat_count(&self->beats);
    all[0] = (candidate){NULL, g_new0(float, beats)};
    for (unsigned i = 0; i < count; i++) {
        candidate *each = &all[i + 1];
        *each = (candidate){voice_of(self, sources->pdata[i], wanted), g_new(float, beats)};
        rate_voice(self, each->voice, wanted, each->ratings);
        for (unsigned beat = 0; chosen && beat < beats; beat++) {
            if (isfinite(each->ratings[beat]))
                each->ratings[beat] = RANK * (float)(count - i);
        }
    }
    return count + 1;
}

// The candidate for each beat that gives the best total, where changing costs something: the
// Viterbi algorithm.
static uint8_t *best_path(const draft *self, const candidate *all, unsigned count)
{
    static const double CHANGE = 1.6; // a rating, times seconds
    unsigned beats = beat_count(&self->beats), leader = 0;
    g_autofree uint8_t *came_from = g_new(uint8_t, (size_t)beats * count);
    double totals[MOST_CANDIDATES + 1] = {0};
    for (unsigned beat = 0; beat < beats; beat++) {
        double seconds = PULSES_A_BEAT / pulses_in(&self->beats, (int)beat * PULSES_A_BEAT, 1);
        double best = totals[leader];
        for (unsigned i = 0; i < count; i++) {
            double entered = i ? best - CHANGE : best;
            bool stays = totals[i] >= entered;
            came_from[(size_t)beat * count + i] = (uint8_t)(stays ? i : leader);
            totals[i] = (stays ? totals[i] : entered) + seconds * all[i].ratings[beat];
        }
        for (unsigned i = 0; i < count; i++)
            leader = totals[i] > totals[leader] ? i : leader;
    }
    uint8_t *path = g_new(uint8_t, beats);
    for (unsigned beat = beats; beat-- > 0;) {
        path[beat] = (uint8_t)leader;
        leader = came_from[(size_t)beat * count + leader];
    }
    return path;
}

// A note that is held much longer than the one that it doubles still has something to add.
static void mark_doublings(const draft *self, const GArray *line)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < line->len; i++)
        g_hash_table_insert(taken, doubling_key(line_at(line, i)->origin), line_at(line, i));
    for (unsigned i = 0; i < self->sources->len; i++) {
        const source *from = source_at(self, i);
        for (unsigned k = 0; !from->is_drums && k < from->notes->len; k++) {
            draft_note *other = draft_note_at(from, k);
            const line_note *note = g_hash_table_lookup(taken, doubling_key(other));
            if (note && other->taken_for == ROLE_NONE &&
                other->end - note->end <= MAX(note->end - note->start, PULSES_A_BEAT / 2))
                other->taken_for = ROLE_DOUBLING;
        }
    }
}

// Of two chords that are too close to be heard apart, keeps the one that is nearer the beat.
static void drop_crowded(const draft *self, GArray *line)
{
    static const double SHORTEST_SECONDS = 0.045;
    const double *liking = self->grid.liking;
    unsigned kept = 0, last = 0;
    for (unsigned i = 0, next; i < line->len; i = next) {
        next = line_next(line, i);
        int start = line_at(line, i)->start, before = line_at(line, last)->start;
        if (kept && start - before < pulses_in(&self->beats, start, SHORTEST_SECONDS)) {
            if (liking[start % PULSES_A_BEAT] <= liking[before % PULSES_A_BEAT])
                continue;
            kept = last;
        }
        last = kept;
        for (unsigned k = i; k < next; k++)
            *line_at(line, kept++) = *line_at(line, k);
    }
    g_array_set_size(line, kept);
}

// Voices are told apart by their keys, but are heard until the pedal is lifted.
static void apply_pedal(const draft *self, line_note *note)
{
    const score_note *written = note->origin->written;
    if (written->key_up == note->origin->end_tick && written->release != SCORE_NEVER &&
        written->release > written->key_up)
        note->end = MAX(note->end, (int)lround(pulse_at_tick(&self->beats, written->release)));
}

GArray *take_line(draft *self, role wanted, source_choice chosen)
{
    candidate all[MOST_CANDIDATES + 1];
    unsigned count = list_candidates(self, wanted, chosen, all), next[MOST_CANDIDATES + 1] = {0};
    g_autofree uint8_t *path = best_path(self, all, count);
    GArray *line = line_new();
    for (unsigned beat = 0; beat < beat_count(&self->beats); beat++) {
        const GArray *voice = all[path[beat]].voice;
        int start = (int)beat * PULSES_A_BEAT, end = MIN(start + PULSES_A_BEAT, self->length);
        for (unsigned *i = &next[path[beat]];
             voice && *i < voice->len && line_at(voice, *i)->start < end; ++*i) {
            if (line_at(voice, *i)->start >= start)
                g_array_append_vals(line, line_at(voice, *i), 1);
        }
    }
    drop_crowded(self, line);
    for (unsigned i = 0; i < line->len; i++)
        line_at(line, i)->origin->taken_for = wanted;
    mark_doublings(self, line);
    for (unsigned i = 0; i < line->len; i++)
        apply_pedal(self, line_at(line, i));
    for (unsigned i = 0; i < count; i++) {
        g_clear_pointer(&all[i].voice, g_array_unref);
        g_free(all[i].ratings);
    }
    return line;
}

// One of few lengths: a step or two, or whole beats.
static int round_length(const draft *self, const line_note *note)
{
    static const double SHORTEST_SECONDS = 0.085;
    int step = PULSES_A_BEAT / (self->grid.is_triple ? 3 : 4), length = note->end - note->start;
    if (step < pulses_in(&self->beats, note->start, SHORTEST_SECONDS))
        step *= 2;
    if (length > PULSES_A_BEAT * 3 / 4)
        step = MAX(step, PULSES_A_BEAT);
    return step * MAX(1, (length + step / 2) / step);
}

void tidy_lengths(const draft *self, GArray *line, double legato_seconds)
{
    static const double LEGATO_SHARE = 0.7;
    for (unsigned i = 0, next; i < line->len; i = next) {
        next = line_next(line, i);
        const line_note *note = line_at(line, i);
        int limit = next < line->len ? line_at(line, next)->start : self->length;
        int end = note->start + round_length(self, note);
        if (limit - end < pulses_in(&self->beats, note->start, legato_seconds) ||
            note->end - note->start > LEGATO_SHARE * (limit - note->start))
            end = limit;
        for (unsigned k = i; k < next; k++)
            line_at(line, k)->end = end;
    }
}

static int fold(int key, int lowest, int highest)
{
    while (key > highest)
        key -= OCTAVE;
    while (key < lowest)
        key += OCTAVE;
    return key;
}

void fold_octaves(const draft *self, GArray *line, key_range range)
{
    g_autofree GArray **keys = g_new0(GArray *, self->sources->len);
    g_autofree int *shifts = g_new0(int, self->sources->len);
    for (unsigned i = 0; i < line->len; i++) {
        GArray **own = &keys[line_at(line, i)->origin->from->index];
        *own = *own ? *own : g_array_new(false, false, sizeof(double));
        g_array_append_val(*own, (double){line_at(line, i)->key});
    }
    for (unsigned i = 0; i < self->sources->len; i++) {
        int middle = keys[i] ? (int)quantile(keys[i], 0.5) : 0;
        shifts[i] = fold(middle, range.lowest_middle, range.highest_middle) - middle;
        g_clear_pointer(&keys[i], g_array_unref);
    }
    for (unsigned i = 0; i < line->len; i++) {
        line_note *note = line_at(line, i);
        note->key =
            fold(note->key + shifts[note->origin->from->index], range.lowest, range.highest);
    }
}
