// `fit: auto`. Bytes are given up wherever they cost the least loudness, until the budgets hold.
// Then whatever room is left goes back to where it does the most good.
#include "audio/layout.h"
#include "audio/loudness_profile.h"
#include "base/bytes.h"

#include <math.h>

// ADPCM's noise rises as the rate falls, even where no treble is lost, and most in a bright sound.
// This is its share of the loudness for each octave.
#define NOISE_IF_BRIGHT 0.01
#define NOISE_IF_DULL 0.0005

typedef struct option {
    double rate, cost;
    size_t bytes;
} option;

// A job, and the rates that it could have.
typedef struct member {
    int planes;
    option options[FIT_RATE_COUNT + 1]; // the recipe's own rate first, and then lower ones
    int count, chosen;
    GArray *budgets; // indices, once for each time that it is listed
} member;

typedef struct fitting {
    const sample_batch *batch;
    const sample_budget *budgets;
    size_t *used; // of each budget
    member *members;
} fitting;

static void list_options(const sample_job *job, member *each)
{
    const sample_recipe *recipe = &job->recipe;
    const sample_outline *outline = &job->outline;
    const float *lost = outline->loudness_lost;
    double top = recipe_rate(recipe, outline->shape.rate), already_lost = 0;
    each->planes = recipe->codec == SAMPLE_XA ? 1 : outline->shape.channels;
    each->options[each->count++] = (option){.rate = top, .bytes = outline->layout.bytes};
    if (recipe->rate || outline->passed_through || recipe->codec == SAMPLE_XA)
        return;
    double noise = NOISE_IF_DULL + NOISE_IF_BRIGHT * lost[FIT_RATE_COUNT - 1];
    for (int i = 0; i < FIT_RATE_COUNT; i++) {
        option next = {.rate = fit_rate(i)};
        if (next.rate >= top) {
            already_lost = lost[i];
            continue;
        }
        if (next.rate < recipe->least_rate)
            continue;
        next.bytes = sample_layout_at(recipe, &outline->shape, next.rate).bytes;
        double loss = lost[i] - already_lost;
        // Squared, because one ruined sound is worse than several that are slightly dulled.
        next.cost = pow(loss + noise * log2(top / next.rate), 2) *
                    (recipe->fit_weight ? recipe->fit_weight : 1);
        if (next.bytes < each->options[each->count - 1].bytes)
            each->options[each->count++] = next;
    }
}

static size_t bytes_in(const fitting *self, const member *each, int choice, size_t budget)
{
    size_t alignment = MAX(self->budgets[budget].alignment, 1);
    return round_up(each->options[choice].bytes, alignment) * each->planes;
}

static void choose(fitting *self, member *each, int choice)
{
    for (unsigned i = 0; i < each->budgets->len; i++) {
        size_t budget = g_array_index(each->budgets, size_t, i);
        self->used[budget] +=
            bytes_in(self, each, choice, budget) - bytes_in(self, each, each->chosen, budget);
    }
    each->chosen = choice;
}

static bool is_over_budget(const fitting *self, const member *each)
{
    for (unsigned i = 0; i < each->budgets->len; i++) {
        size_t budget = g_array_index(each->budgets, size_t, i);
        if (self->used[budget] > self->budgets[budget].bytes)
            return true;
    }
    return false;
}

// The cost for each byte saved in going from one option to a later one.
static double price(const member *each, int from, int to)
{
    return (each->options[to].cost - each->options[from].cost) /
           (double)((each->options[from].bytes - each->options[to].bytes) * each->planes);
}

typedef struct move {
    member *who;
    double price;
} move;

static int by_price(const void *a, const void *b)
{
    const move *x = a, *y = b;
    if (x->price != y->price)
        return x->price < y->price ? -1 : 1;
    return (x->who > y->who) - (x->who < y->who);
}

// Every step down of every member, cheapest first. A step is priced as the best run of steps that
// it begins, and never below the one before it, so each member's steps stay in order.
static GArray *list_moves(const fitting *self)
{
    GArray *moves = g_array_new(false, false, sizeof(move));
    for (member *each = self->members; each < self->members + self->batch->count; each++) {
        for (int from = 0, best = 1; from + 1 < each->count; from = best++) {
            for (int to = best + 1; to < each->count; to++)
                best = price(each, from, to) < price(each, from, best) ? to : best;
            move step = {each, price(each, from, best)};
            for (int i = from; i < best; i++)
                g_array_append_val(moves, step);
        }
    }
    g_array_sort(moves, by_price);
    return moves;
}

static void search(fitting *self)
{
    g_autoptr(GArray) moves = list_moves(self);
    unsigned made = 0;
    for (unsigned i = 0; i < moves->len; i++) {
        member *each = g_array_index(moves, move, i).who;
        if (!is_over_budget(self, each))
            continue;
        choose(self, each, each->chosen + 1);
        g_array_index(moves, move, made++).who = each;
    }
    while (made--) {
        member *each = g_array_index(moves, move, made).who;
        choose(self, each, each->chosen - 1);
        if (is_over_budget(self, each))
            choose(self, each, each->chosen + 1);
    }
}

bool sample_fit(const sample_batch *batch, const sample_budget *budgets, size_t budget_count)
{
    g_autofree size_t *used = g_new0(size_t, budget_count);
    g_autofree member *members = g_new0(member, batch->count);
    fitting self = {batch, budgets, used, members};
    for (size_t i = 0; i < batch->count; i++) {
        members[i].budgets = g_array_new(false, false, sizeof(size_t));
        list_options(&batch->jobs[i], &members[i]);
    }
    for (size_t budget = 0; budget < budget_count; budget++) {
        for (size_t i = 0; i < budgets[budget].count; i++) {
            member *each = &members[budgets[budget].jobs[i]];
            g_array_append_val(each->budgets, budget);
            used[budget] += bytes_in(&self, each, 0, budget);
        }
    }
    search(&self);
    bool fits = true;
    for (size_t budget = 0; budget < budget_count; budget++)
        fits &= used[budget] <= budgets[budget].bytes;
    for (size_t i = 0; i < batch->count; i++) {
        const option *chosen = &members[i].options[members[i].chosen];
        if (members[i].chosen && !is_over_budget(&self, &members[i])) {
            batch->jobs[i].recipe.rate = chosen->rate;
            batch->jobs[i].rate_before_fit = members[i].options[0].rate;
        }
        g_array_unref(members[i].budgets);
    }
    return fits;
}
