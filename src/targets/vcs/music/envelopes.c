// Finds one table of envelope steps from which every note can be played. A note may start on any
// step, so notes share whatever they have in common, and one that no run of steps plays is cut.
#include "targets/vcs/music/notes.h"

#include <math.h>

// The table may pass its limit until the steps that nothing plays are dropped.
enum { MOST_STEPS = 2 * VCS_TABLE_SIZE, SHAPE_BYTES = 2 };

typedef struct step_table {
    vcs_step steps[MOST_STEPS];
    unsigned count;
    bool allows_bend[VCS_TABLE_SIZE];
    double step_price;
} step_table;

// The cheapest way to play a contour from one of its frames on.
typedef struct choice {
    double price;
    unsigned end;       // of the first note
    unsigned new_steps; // that the note adds to the table, with a jump after them if `period`
    unsigned period;
} choice;

// The step that is played after `index`, which is `count` at the table's end.
static unsigned step_after(const step_table *table, unsigned index)
{
    index++;
    return index < table->count ? index - table->steps[index].jump : index;
}

// The longest note that starts on `index` and plays the contour from `start`.
static vcs_cut match_from(const step_table *table, unsigned index, const vcs_contour *contour,
                          unsigned start)
{
    vcs_cut cut = {.first_step = index, .is_silent = true};
    uint8_t drift = 0; // of the contour's tone from the table's, which silence hides
    for (const vcs_step *wanted = contour->steps + start;
         start + cut.length < contour->length && index < table->count; wanted++, cut.length++) {
        const vcs_step *step = &table->steps[index];
        if (step->level != wanted->level ||
            (step->level && !cut.is_silent && drift != cut.tone_offset))
            break;
        if (step->level) {
            cut.tone_offset = drift;
            cut.is_silent = false;
        }
        drift += (uint8_t)(wanted->bend - step->bend);
        index = step_after(table, index);
    }
    return cut;
}

static vcs_cut longest_match(const step_table *table, const vcs_contour *contour, unsigned start)
{
    vcs_cut best = {0};
    for (unsigned i = 0; i < table->count && start + best.length < contour->length; i++) {
        if (table->steps[i].jump || table->steps[i].level != contour->steps[start].level)
            continue;
        vcs_cut cut = match_from(table, i, contour, start);
        if (cut.length > best.length)
            best = cut;
    }
    return best;
}

static void keep_cheaper(choice *best, choice other)
{
    if (other.price < best->price - 1e-9)
        *best = other;
}

// `reaches[period]` is how far a loop of that many steps plays, and is moved back to `start`.
static void try_loops(const step_table *table, const vcs_contour *contour, unsigned start,
                      unsigned *reaches, const choice *choices, choice *best)
{
    const vcs_step *first = &contour->steps[start];
    bool is_allowed = true;
    for (unsigned period = 1; period <= VCS_LONGEST_JUMP; period++) {
        if (start + period >= contour->length) {
            reaches[period] = contour->length;
            continue;
        }
        if (first->level != first[period].level)
            reaches[period] = start + period;
        else if (first->bend != first[period].bend)
            reaches[period] = start + period + 1;
        is_allowed &= table->allows_bend[first[period - 1].bend];
        unsigned end = reaches[period];
        if (is_allowed && end > start + period)
            keep_cheaper(best, (choice){(period + 1) * table->step_price + choices[end].price, end,
                                        period, period});
    }
}

static void choose_notes(const step_table *table, const vcs_contour *contour, choice *choices)
{
    unsigned reaches[VCS_LONGEST_JUMP + 1] = {0};
    choice fresh = {.price = INFINITY}; // the best that starts with a new step
    choices[contour->length] = (choice){0};
    for (unsigned start = contour->length; start-- > 0;) {
        choice longer = {fresh.price + table->step_price, fresh.end, fresh.new_steps + 1,
                         fresh.period};
        fresh.price = INFINITY;
        try_loops(table, contour, start, reaches, choices, &fresh);
        if (table->allows_bend[contour->steps[start].bend])
            keep_cheaper(&fresh, longer);
        keep_cheaper(&fresh,
                     (choice){choices[start + 1].price + table->step_price, start + 1, 1, 0});

        unsigned end = start + longest_match(table, contour, start).length;
        choices[start] = (choice){end > start ? choices[end].price : INFINITY, end, 0, 0};
        keep_cheaper(&choices[start], fresh);
        choices[start].price += contour->price + SHAPE_BYTES;
    }
}

// Adds the steps of the first note that needs any. False if there is none, or no room.
static bool add_steps(step_table *table, const vcs_contour *contour, bool *is_full)
{
    choice choices[VCS_LONGEST_NOTE + 1];
    choose_notes(table, contour, choices);
    unsigned start = 0;
    while (start < contour->length && choices[start].new_steps == 0)
        start = choices[start].end;
    if (start == contour->length)
        return false;
    choice chosen = choices[start];
    *is_full = table->count + chosen.new_steps + 1 > MOST_STEPS;
    if (*is_full)
        return false;
    for (unsigned i = 0; i < chosen.new_steps; i++)
        table->steps[table->count++] = contour->steps[start + i];
    if (chosen.period)
        table->steps[table->count++] = (vcs_step){.jump = (uint8_t)chosen.period};
    else
        table->steps[table->count - 1].bend = 0;
    return true;
}

static void cut_contour(const step_table *table, vcs_contour *contour, bool *is_used)
{
    uint8_t tone = 0;
    for (unsigned start = 0; start < contour->length;) {
        vcs_cut cut = longest_match(table, contour, start);
        cut.tone_offset += tone;
        g_array_append_val(contour->cuts, cut);
        for (unsigned i = 0, index = cut.first_step; i < cut.length; i++) {
            tone += contour->steps[start++].bend;
            is_used[index] = true;
            if (i + 1 < cut.length)
                is_used[index + 1] = true; // which may be a jump
            index = step_after(table, index);
        }
    }
}

static GArray *keep_used_steps(const step_table *table, const bool *is_used, GPtrArray *contours)
{
    GArray *steps = g_array_new(false, false, sizeof(vcs_step));
    unsigned places[MOST_STEPS] = {0};
    for (unsigned i = 0; i < table->count; i++) {
        vcs_step step = table->steps[i];
        places[i] = steps->len;
        step.jump = (uint8_t)(places[i] - places[i - step.jump]);
        if (is_used[i])
            g_array_append_val(steps, step);
    }
    for (unsigned i = 0; i < contours->len; i++) {
        GArray *cuts = ((vcs_contour *)contours->pdata[i])->cuts;
        for (vcs_cut *cut = (vcs_cut *)cuts->data; cut < (vcs_cut *)cuts->data + cuts->len; cut++)
            cut->first_step = places[cut->first_step];
    }
    return steps;
}

// Allows those that would cost the most to do without.
static void choose_bends(step_table *table, const GPtrArray *contours, unsigned most_bends)
{
    double worth[VCS_TABLE_SIZE] = {INFINITY};
    for (unsigned i = 0; i < contours->len; i++) {
        const vcs_contour *contour = contours->pdata[i];
        for (unsigned k = 0; k < contour->length; k++)
            worth[contour->steps[k].bend] += contour->price + SHAPE_BYTES;
    }
    for (unsigned count = 0; count < most_bends; count++) {
        unsigned best = 0;
        for (unsigned bend = 1; bend < VCS_TABLE_SIZE; bend++)
            best = worth[bend] > worth[best] ? bend : best;
        table->allows_bend[best] = true;
        worth[best] = -1;
    }
}

// The longest go first, since the others are often parts of them.
static int compare_contours(const void *first, const void *second)
{
    const vcs_contour *a = *(vcs_contour *const *)first, *b = *(vcs_contour *const *)second;
    int by_heard = (int)b->heard_length - (int)a->heard_length;
    return by_heard ? by_heard : (int)b->length - (int)a->length;
}

GArray *vcs_fit_envelopes(GPtrArray *contours, unsigned most_bends, double step_price)
{
    step_table table = {.step_price = step_price};
    choose_bends(&table, contours, most_bends);
    g_ptr_array_sort(contours, compare_contours);
    bool is_full = false, is_used[MOST_STEPS] = {0};
    for (unsigned i = 0; i < contours->len && !is_full;)
        i += !add_steps(&table, contours->pdata[i], &is_full);
    if (is_full)
        return NULL;
    for (unsigned i = 0; i < contours->len; i++)
        cut_contour(&table, contours->pdata[i], is_used);
    g_autoptr(GArray) steps = keep_used_steps(&table, is_used, contours);
    return steps->len <= VCS_TABLE_SIZE ? g_steal_pointer(&steps) : NULL;
}
