#include "targets/tonal/arranger/draft.h"

#include <math.h>

static int compare_doubles(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double quantile(GArray *values, double share)
{
    g_array_sort(values, compare_doubles);
    return values->len ? g_array_index(values, double, lround(share * (values->len - 1))) : 0;
}

unsigned source_find(const source *from, int pulse)
{
    unsigned low = 0, high = from->notes->len;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (draft_note_at(from, middle)->start < pulse)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void source_free(void *element)
{
    source *from = element;
    g_free(from->name);
    g_array_unref(from->notes);
    g_free(from);
}

static char *source_name(const draft *self, const score_note *written)
{
    const score *song = self->song;
    if (!draft_is_module(self))
        return g_strdup(song->track_names->pdata[written->track]);
    bool is_named = written->program < song->program_names->len;
    g_autofree char *name =
        g_strstrip(g_strdup(is_named ? song->program_names->pdata[written->program] : ""));
    return *name ? g_steal_pointer(&name) : g_strdup_printf("instrument %u", written->program + 1);
}

// A module's instrument wanders among the channels, and a drum kit's program does not matter.
static unsigned source_identity(const draft *self, const score_note *written, bool is_drums)
{
    if (draft_is_module(self))
        return written->program << 1 | is_drums;
    return written->track << 24 | written->channel << 8 | (is_drums ? 1 : written->program << 1);
}

static source *source_of(draft *self, GHashTable *known, const score_note *written, bool is_drums)
{
    void *identity = GUINT_TO_POINTER(source_identity(self, written, is_drums));
    source *from = g_hash_table_lookup(known, identity);
    if (from)
        return from;
    from = g_new(source, 1);
    *from = (source){
        .name = source_name(self, written),
        .first = written,
        .is_drums = is_drums,
        .notes = g_array_new(false, false, sizeof(draft_note)),
    };
    g_hash_table_insert(known, identity, from);
    g_ptr_array_add(self->sources, from);
    return from;
}

static double sample_decibels(const score *song, const score_note *written)
{
    static const double PROBE_SECONDS[] = {0, 0.03, 0.1, 0.25}, LEAST_LEVEL = 1e-4;
    double level = LEAST_LEVEL;
    for (size_t i = 0; i < G_N_ELEMENTS(PROBE_SECONDS); i++) {
        double seconds = score_seconds(song, written->start) + PROBE_SECONDS[i];
        uint32_t tick = score_tick_at(song, seconds);
        double gain = note_state_gain(note_state_on(written, tick));
        level = fmax(level, gain > 0 ? score_note_level(song, written, tick) / gain : 0);
    }
    return 20 * log10(level);
}

// The root stays on top, where a melody would find it.
static void add_rest_of_triads(GArray *notes, unsigned first, int third)
{
    enum { FIFTH = 7 };
    for (unsigned i = first, end = notes->len; i < end; i++) {
        draft_note root = g_array_index(notes, draft_note, i), others[] = {root, root};
        others[0].key += FIFTH - OCTAVE;
        others[1].key += third - OCTAVE;
        g_array_append_vals(notes, others, G_N_ELEMENTS(others));
    }
}

static void add_note(draft *self, source *from, const score_note *written, sample_reading heard)
{
    unsigned first = from->notes->len;
    from->sample_seconds = fmax(from->sample_seconds, heard.seconds);
    add_strokes(self->song, written, heard.cents, from->notes);
    if (heard.third)
        add_rest_of_triads(from->notes, first, heard.third);
    if (from->is_drums)
        g_array_set_size(from->notes, MIN(from->notes->len, first + 1));
    for (unsigned i = first; i < from->notes->len; i++) {
        draft_note *note = draft_note_at(from, i);
        note->from = from;
        note->taken_for = note->played_as = ROLE_NONE;
        note->drum = heard.drum;
        note->cents = heard.cents;
        if (written->instrument.sample)
            note->decibels += sample_decibels(self->song, written);
    }
}

static sample_reading read_program(const score_note *written)
{
    const chip_table *drum = written->instrument.is_drum ? NULL : drum_of_program(written->program);
    if (drum)
        return (sample_reading){true, .drum = drum};
    drum = built_in_drum_for_key((int)written->key);
    return (sample_reading){written->instrument.is_drum,
                            .drum = drum ? drum : built_in_table("block")};
}

static void gather_notes(draft *self)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) samples = read_samples(self->song);
    for (unsigned i = 0; i < self->song->notes->len; i++) {
        const score_note *written = score_note_at(self->song, i);
        const sample_reading *read = g_hash_table_lookup(samples, written->instrument.sample);
        sample_reading heard = read ? *read : read_program(written);
        add_note(self, source_of(self, known, written, heard.is_drum), written, heard);
    }
}

// Counts levels from the loudest note that has a pitch, and drops what cannot be heard beside it.
static void set_levels(draft *self)
{
    static const double SILENT_DB = -48;
    double loudest[2] = {-INFINITY, -INFINITY};
    for (unsigned i = 0; i < self->sources->len; i++) {
        const source *from = source_at(self, i);
        for (unsigned k = 0; k < from->notes->len; k++)
            loudest[from->is_drums] =
                fmax(loudest[from->is_drums], draft_note_at(from, k)->decibels);
    }
    for (unsigned i = self->sources->len; i-- > 0;) {
        source *from = source_at(self, i);
        unsigned kept = 0;
        for (unsigned k = 0; k < from->notes->len; k++) {
            draft_note *note = draft_note_at(from, k);
            note->decibels -= loudest[isinf(loudest[0]) != 0];
            if (note->decibels > SILENT_DB)
                *draft_note_at(from, kept++) = *note;
        }
        g_array_set_size(from->notes, kept);
        if (!kept)
            g_ptr_array_remove_index(self->sources, i);
    }
}

static int by_start_then_height(const void *a, const void *b)
{
    const draft_note *first = a, *second = b;
    return first->start != second->start ? first->start - second->start : second->key - first->key;
}

static int by_tick(const void *a, const void *b)
{
    return compare_ticks(&((const draft_note *)a)->start_tick,
                         &((const draft_note *)b)->start_tick);
}

// A player does not strike a chord's keys quite together.
static bool is_same_chord(const score *song, const draft_note *first, const draft_note *note)
{
    static const double SPREAD_SECONDS = 0.05;
    double start = score_seconds(song, note->start_tick);
    return start - score_seconds(song, first->start_tick) < SPREAD_SECONDS &&
           score_seconds(song, first->end_tick) - start > SPREAD_SECONDS;
}

static void snap_notes(const draft *self, source *from)
{
    g_array_sort(from->notes, by_tick);
    for (unsigned i = 0, first = 0; i < from->notes->len; i++) {
        draft_note *note = draft_note_at(from, i);
        double start = pulse_at_tick(&self->beats, note->start_tick);
        double length = pulse_at_tick(&self->beats, note->end_tick) - start;
        if (from->is_drums || !is_same_chord(self->song, draft_note_at(from, first), note))
            first = i;
        note->start = first < i ? draft_note_at(from, first)->start
                                : beat_grid_snap(&self->grid, &self->beats, start);
        note->end = note->start + MAX(1, (int)lround(length));
    }
    g_array_sort(from->notes, by_start_then_height);
}

static void quantise(draft *self, int step)
{
    g_autoptr(GArray) onsets = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < self->sources->len; i++) {
        for (unsigned k = 0; k < source_at(self, i)->notes->len; k++) {
            uint32_t tick = draft_note_at(source_at(self, i), k)->start_tick;
            g_array_append_val(onsets, (double){pulse_at_tick(&self->beats, tick)});
        }
    }
    self->grid = beat_grid_learn(&self->beats, onsets, step);
    for (unsigned i = 0; i < self->sources->len; i++)
        snap_notes(self, source_at(self, i));
}

static void describe_source(const draft *self, source *from)
{
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < from->notes->len; i++) {
        g_array_append_val(keys, (double){draft_note_at(from, i)->key});
        g_array_append_val(levels, draft_note_at(from, i)->decibels);
    }
    from->middle_key = (int)quantile(keys, 0.5);
    from->decibels = quantile(levels, 0.5);
    from->is_omitted =
        !draft_is_module(self) && !from->is_drums && is_sound_effect(from->first->program);
}

static int in_files_order(const void *a, const void *b, void *self)
{
    const source *first = *(source *const *)a, *second = *(source *const *)b;
    unsigned left = source_identity(self, first->first, first->is_drums);
    unsigned right = source_identity(self, second->first, second->is_drums);
    return (left > right) - (left < right);
}

draft *draft_new(const score *song, int step)
{
    draft *self = g_new0(draft, 1);
    self->song = song;
    self->sources = g_ptr_array_new_with_free_func(source_free);
    beat_map_init(&self->beats, song);
    self->length = MAX(1, (int)lround(pulse_at_tick(&self->beats, song->length)));
    gather_notes(self);
    set_levels(self);
    quantise(self, step);
    g_ptr_array_sort_with_data(self->sources, in_files_order, self);
    for (unsigned i = 0; i < self->sources->len; i++) {
        source_at(self, i)->index = i;
        describe_source(self, source_at(self, i));
    }
    return self;
}

void draft_free(draft *self)
{
    beat_map_clear(&self->beats);
    g_ptr_array_unref(self->sources);
    g_free(self);
}
