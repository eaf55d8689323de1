// Ways to make a line take fewer bytes.
#include "targets/tonal/arranger/lines.h"

typedef struct bar {
    int start, length;
    unsigned first, end; // its notes
    unsigned uses;
    struct bar *stand_in;
} bar;

// The share of two bars' notes that both have. A line with pitches must also open on the same one,
// or its harmony would change.
static double likeness_of(const GArray *line, const bar *a, const bar *b)
{
    unsigned total = a->end - a->first + b->end - b->first, same = 0;
    if (a->length != b->length || a->first == a->end || b->first == b->end)
        return 0;
    const line_note *opening = line_at(line, a->first);
    if (opening->played_as != ROLE_DRUMS && opening->key != line_at(line, b->first)->key)
        return 0;
    for (unsigned i = a->first, k = b->first; i < a->end && k < b->end;) {
        const line_note *left = line_at(line, i), *right = line_at(line, k);
        int order = (left->start - a->start) - (right->start - b->start);
        order = order ? order : left->key - right->key;
        same += order == 0;
        i += order <= 0;
        k += order >= 0;
    }
    return 2.0 * same / total;
}

// Gives each bar that has no stand-in the likest of the earlier `models`, or else makes it one.
static void match_bars(const GArray *line, const GPtrArray *bars, double likeness,
                       GPtrArray *models)
{
    enum { MOST_COMPARED = 256 };
    for (unsigned i = 0; i < bars->len; i++) {
        bar *each = bars->pdata[i];
        double most = likeness;
        each->stand_in = each;
        for (unsigned k = 0; k < MIN(models->len, MOST_COMPARED); k++) {
            double found = likeness_of(line, each, models->pdata[k]);
            if (found > most || (found == most && each->stand_in == each)) {
                most = found;
                each->stand_in = models->pdata[k];
            }
        }
        if (each->stand_in == each)
            g_ptr_array_add(models, each);
        each->stand_in->uses++;
    }
}

static int by_uses(const void *a, const void *b)
{
    return (int)(*(bar *const *)b)->uses - (int)(*(bar *const *)a)->uses;
}

void repeat_like_bars(const draft *self, GArray *line, double likeness)
{
    unsigned count = self->beats.bars->len - 1;
    g_autofree bar *bars = g_new0(bar, count);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    for (unsigned i = 0, note = 0; i < count; i++) {
        int start = bar_start(&self->beats, i);
        int end = MIN(bar_start(&self->beats, i + 1), self->length);
        bars[i] = (bar){start, end - start, .first = note};
        while (note < line->len && line_at(line, note)->start < end)
            note++;
        bars[i].end = note;
        bars[i].stand_in = &bars[i];
        if (bars[i].first < note)
            g_ptr_array_add(order, &bars[i]);
    }
    match_bars(line, order, 1, models);
    g_ptr_array_sort(order, by_uses);
    g_ptr_array_set_size(models, 0);
    match_bars(line, order, likeness, models);

    g_autoptr(GArray) original = g_array_copy(line);
    g_array_set_size(line, 0);
    for (const bar *each = bars; each < bars + count; each++) {
        for (unsigned i = each->stand_in->first, own = each->first; i < each->stand_in->end; i++) {
            line_note note = *line_at(original, i);
            note.start += each->start - each->stand_in->start;
            note.end += each->start - each->stand_in->start;
            // A note that the bar really has is still counted as played.
            while (own < each->end && line_at(original, own)->start < note.start)
                own++;
            for (unsigned k = own; k < each->end && line_at(original, k)->start == note.start; k++)
                note.origin = line_at(original, k)->key == note.key ? line_at(original, k)->origin
                                                                    : note.origin;
            g_array_append_val(line, note);
        }
    }
}

void thin_line(GArray *line, int step)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < line->len; i++) {
        line_note note = *line_at(line, i);
        line_note *last = kept ? line_at(line, kept - 1) : NULL;
        if (last && last->start / step == note.start / step)
            last->end = MAX(last->end, note.end);
        else
            *line_at(line, kept++) = note;
    }
    g_array_set_size(line, kept);
}
