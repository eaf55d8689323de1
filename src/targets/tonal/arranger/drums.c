// Reduces a song's percussion to one hit at a time.
#include "targets/tonal/arranger/lines.h"

#include <math.h>

static int by_start_then_rank(const void *a, const void *b)
{
    const line_note *first = a, *second = b;
    return first->start != second->start ? first->start - second->start : first->key - second->key;
}

static bool is_chosen(source *from, source_choice chosen)
{
    return chosen ? g_ptr_array_find((GPtrArray *)chosen, from, NULL)
                  : from->is_drums && !from->is_omitted;
}

bool is_main_drum(const line_note *hit)
{
    return hit->key <= (int)drum_precedence(built_in_table("high-tom"));
}

static int drum_key(const draft_note *note)
{
    return (int)drum_precedence(note->from->table ? note->from->table : note->drum);
}

// A chip's drum is not subtle, so it leaves out ghost notes and what is far in the background.
static void add_hits(source *from, bool only_main, GArray *hits)
{
    static const double GHOST_DB = 9, BACKGROUND_DB = -30, ACCENTED_SHARE = 0.8;
    int last = 0;
    for (unsigned i = 0; i < from->notes->len; i++)
        last = MAX(last, drum_key(draft_note_at(from, i)));
    for (int key = 0; key <= last; key++) {
        g_autoptr(GArray) levels = g_array_new(false, false, sizeof(double));
        for (unsigned i = 0; i < from->notes->len; i++) {
            if (drum_key(draft_note_at(from, i)) == key)
                g_array_append_val(levels, draft_note_at(from, i)->decibels);
        }
        double least = fmax(quantile(levels, ACCENTED_SHARE) - GHOST_DB, BACKGROUND_DB);
        for (unsigned i = 0; levels->len && i < from->notes->len; i++) {
            draft_note *note = draft_note_at(from, i);
            line_note hit = {note->start, note->start + 1, drum_key(note), ROLE_DRUMS, note};
            if (hit.key == key && note->decibels >= least && (!only_main || is_main_drum(&hit)))
                g_array_append_val(hits, hit);
        }
    }
}

GArray *take_drums(draft *self, source_choice chosen, bool only_main)
{
    static const double CLOSEST_SECONDS = 0.07;
    GArray *hits = line_new();
    for (unsigned i = 0; i < self->sources->len; i++) {
        if (is_chosen(source_at(self, i), chosen))
            add_hits(source_at(self, i), only_main, hits);
    }
    g_array_sort(hits, by_start_then_rank);
    unsigned kept = 0;
    for (unsigned i = 0; i < hits->len && line_at(hits, i)->start < self->length; i++) {
        const line_note *hit = line_at(hits, i);
        line_note *last = kept ? line_at(hits, kept - 1) : NULL;
        if (!last ||
            hit->start - last->start >= pulses_in(&self->beats, hit->start, CLOSEST_SECONDS))
            *line_at(hits, kept++) = *hit;
        else if (hit->key < last->key)
            *last = *hit;
    }
    return g_array_set_size(hits, kept);
}
