#include "targets/sampled/song/curves.h"

#include "base/bytes.h"
#include "targets/sampled/song/timeline.h"

#include <math.h>

enum { MOST_STEPS = UINT8_MAX };

// A step of a stored curve. A level is out of 255 at the curve's peak.
typedef struct stored_step {
    int value, before;
    unsigned offset;
    unsigned steps_left; // this one included
} stored_step;

struct curve_book {
    GByteArray *bytes;
    GArray *steps[LANES];  // stored_step
    GArray *starts[LANES]; // where each curve is among them
    GHashTable *plans;
};

// What is left to plan of one lane.
typedef struct request {
    lane kind;
    int held;
    const float *wanted;
    unsigned count;
} request;

typedef struct match {
    unsigned at, steps; // among the stored steps
    int base;
} match;

static void plan_free(void *data)
{
    lane_plan *plan = data;
    g_array_unref(plan->moves);
    g_free(plan->played);
    g_free(plan);
}

curve_book *curve_book_new(void)
{
    curve_book *book = g_new(curve_book, 1);
    book->bytes = g_byte_array_new();
    book->plans = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                        plan_free);
    for (lane kind = 0; kind < LANES; kind++) {
        book->steps[kind] = g_array_new(false, false, sizeof(stored_step));
        book->starts[kind] = g_array_new(false, false, sizeof(unsigned));
    }
    return book;
}

void curve_book_free(curve_book *book)
{
    for (lane kind = 0; kind < LANES; kind++) {
        g_array_unref(book->steps[kind]);
        g_array_unref(book->starts[kind]);
    }
    g_hash_table_unref(book->plans);
    g_byte_array_unref(book->bytes);
    g_free(book);
}

const GByteArray *curve_book_bytes(const curve_book *book)
{
    return book->bytes;
}

void append_bend(GByteArray *bytes, int change)
{
    append_number(bytes, (uint32_t)(change < 0 ? ~(2 * change) : 2 * change));
}

// How far from a wanted value the player's may be: 2.5 cents, and 0.3 dB in a loud note. A quiet
// one may be further out, since the others cover it.
static double tolerance(lane kind, double wanted)
{
    static const double LEVEL = 2.5, LEVEL_SHARE = 0.008, PAN = 5, PITCH = 2;
    return kind == LANE_LEVEL ? fmin(LEVEL, wanted / 4 + 0.75) + wanted * LEVEL_SHARE
           : kind == LANE_PAN ? PAN
                              : PITCH;
}

// Each change costs the driver a write to the chip, so slow slopes go in fewer, larger steps.
static bool needs_change(lane kind, double held, double wanted)
{
    return fabs(wanted - held) > tolerance(kind, wanted) * 0.6;
}

static const stored_step *step_at(const curve_book *book, lane kind, unsigned at)
{
    return &g_array_index(book->steps[kind], stored_step, at);
}

static int played_value(lane kind, const stored_step *step, int base)
{
    return kind == LANE_LEVEL ? (int)song_scaled_level((uint32_t)step->value, (uint32_t)base)
                              : step->value + base;
}

// Narrows the bases from `low` to `high` to those with which a step plays near enough.
static void narrow_bases(lane kind, const stored_step *step, double wanted, double *low,
                         double *high)
{
    double least = wanted - tolerance(kind, wanted), most = wanted + tolerance(kind, wanted);
    if (kind != LANE_PITCH) {
        least = fmax(least, kind == LANE_PAN);
        most = fmin(most, UINT8_MAX);
    }
    if (kind != LANE_LEVEL) {
        *low = fmax(*low, ceil(least) - step->value);
        *high = fmin(*high, floor(most) - step->value);
    } else if (step->value) {
        *low = fmax(*low, ceil(ceil(least) * 256 / step->value) - 1);
        *high = fmin(*high, ceil((floor(most) + 1) * 256 / step->value) - 2);
    } else if (least > 0) {
        *high = -1;
    }
}

static match match_at(const curve_book *book, request rest, unsigned at)
{
    const stored_step *steps = step_at(book, rest.kind, at);
    double low = rest.kind == LANE_LEVEL ? 0 : -UINT8_MAX, high = UINT8_MAX;
    if (rest.kind == LANE_PITCH) // it is stored as changes, and so has no base to choose
        low = high = rest.held - steps->before;
    match found = {.at = at};
    while (found.steps < MIN(rest.count, steps->steps_left)) {
        narrow_bases(rest.kind, &steps[found.steps], rest.wanted[found.steps], &low, &high);
        if (low > high)
            break;
        found.steps++;
        found.base = (int)lround((low + high) / 2);
    }
    return found;
}

// Tries the starts of curves, and every step of the one last played, which an envelope goes on
// with after a change of volume or round its loop.
static match best_match(const curve_book *book, request rest, const match *last)
{
    enum { MOST_TRIES = 2000 };
    const GArray *starts = book->starts[rest.kind];
    unsigned first = last->at - MIN(last->at, MOST_STEPS);
    unsigned nearby =
        last->steps ? last->at + step_at(book, rest.kind, last->at)->steps_left - first : 0;
    match best = {0};
    for (unsigned i = 0; i < MIN(starts->len, MOST_TRIES) + nearby && best.steps < rest.count;
         i++) {
        unsigned at = i < nearby ? first + i : g_array_index(starts, unsigned, i - nearby);
        match found = match_at(book, rest, at);
        best = found.steps > best.steps ? found : best;
    }
    return best;
}

// The steps up to a long rest, and how many of them change the value.
static unsigned busy_steps(request rest, unsigned *changes)
{
    enum { LONGEST_REST = 16 };
    double held = rest.held;
    unsigned steps = 0;
    *changes = 0;
    for (unsigned i = 0; i < MIN(rest.count, MOST_STEPS) && i <= steps + LONGEST_REST; i++) {
        if (needs_change(rest.kind, held, rest.wanted[i])) {
            held = rest.wanted[i];
            steps = i + 1;
            ++*changes;
        }
    }
    return steps;
}

static match store_curve(curve_book *book, request rest)
{
    match made = {book->steps[rest.kind]->len, rest.count, 0};
    g_array_append_val(book->starts[rest.kind], made.at);
    for (unsigned i = 0; rest.kind == LANE_LEVEL && i < rest.count; i++)
        made.base = MAX(made.base, (int)lround(rest.wanted[i]));
    double held = rest.held;
    stored_step step = {.value = rest.held};
    for (unsigned i = 0; i < rest.count; i++) {
        held = needs_change(rest.kind, held, rest.wanted[i]) ? rest.wanted[i] : held;
        // The player rounds a scaled level down.
        double value = rest.kind == LANE_LEVEL
                           ? fmin(ceil(round(held) * 256 / (made.base + 1)), UINT8_MAX)
                           : held;
        step = (stored_step){(int)lround(value), step.value, book->bytes->len, rest.count - i};
        g_array_append_val(book->steps[rest.kind], step);
        if (rest.kind == LANE_PITCH)
            append_bend(book->bytes, step.value - step.before);
        else
            append_u8(book->bytes, (uint32_t)step.value);
    }
    return made;
}

// No steps if a plain change is as cheap.
static match choose_curve(curve_book *book, request rest, const match *last)
{
    enum { FEWEST_CHANGES = 3, SHORTEST_PIECE = 10, MOST_STEPS_A_CHANGE = 8 };
    unsigned changes;
    rest.count = busy_steps(rest, &changes);
    if (changes < FEWEST_CHANGES)
        return (match){0};
    match found = best_match(book, rest, last);
    if (found.steps == rest.count || found.steps >= SHORTEST_PIECE)
        return found;
    return rest.count <= changes * MOST_STEPS_A_CHANGE ? store_curve(book, rest) : (match){0};
}

static lane_plan *make_plan(curve_book *book, request whole)
{
    lane_plan *plan = g_new(lane_plan, 1);
    *plan = (lane_plan){g_array_new(false, false, sizeof(lane_move)), g_new(int, whole.count)};
    match last = {0};
    int held = whole.held;
    for (unsigned step = 0; step < whole.count;) {
        double wanted = whole.wanted[step];
        if (!needs_change(whole.kind, held, wanted)) {
            plan->played[step++] = held;
            continue;
        }
        request rest = {whole.kind, held, whole.wanted + step, whole.count - step};
        match found = step ? choose_curve(book, rest, &last) : (match){0};
        lane_move move = {step, found.steps, .base = found.base};
        if (found.steps) {
            move.offset = step_at(book, whole.kind, found.at)->offset;
            last = found;
        } else {
            plan->played[step++] = (int)lround(wanted);
        }
        for (unsigned i = 0; i < found.steps; i++)
            plan->played[step++] =
                played_value(whole.kind, step_at(book, whole.kind, found.at + i), found.base);
        held = plan->played[step - 1];
        g_array_append_val(plan->moves, move);
    }
    return plan;
}

const lane_plan *curve_book_plan(curve_book *book, lane kind, int held, const float *wanted,
                                 unsigned count)
{
    GByteArray *asked = g_byte_array_new();
    append_u8(asked, kind);
    append_le32(asked, (uint32_t)held);
    append_data(asked, wanted, count * sizeof *wanted);
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(asked);
    lane_plan *plan = g_hash_table_lookup(book->plans, key);
    if (!plan) {
        plan = make_plan(book, (request){kind, held, wanted, count});
        g_hash_table_insert(book->plans, g_steal_pointer(&key), plan);
    }
    return plan;
}
