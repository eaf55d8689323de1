#include "targets/sampled/song/changes.h"

#include "base/bytes.h"

#include <math.h>

struct change_writer {
    const score *song;
    timeline *events;
    curve_book *book;
    uint32_t step_ticks;
    bool is_crowded;
    GByteArray *running; // how many curves, at each step of the song
};

// One note on one route.
typedef struct stretch {
    const score_note *note;
    note_scale scale;
    note_route route;
} stretch;

static const uint8_t CHANGE_OPS[LANES] = {SONG_LEVEL, SONG_PAN, SONG_BEND};
static const uint8_t CURVE_OPS[LANES] = {SONG_LEVEL_CURVE, SONG_PAN_CURVE, SONG_BEND_CURVE};

change_writer *change_writer_new(const score *song, timeline *events, bool is_crowded)
{
    static const double STEP_SECONDS = 0.01; // so a module's step is its own tick
    uint32_t length = MAX(song->length, 1);
    double ticks = STEP_SECONDS * length / score_seconds(song, length);
    change_writer *out = g_new(change_writer, 1);
    *out = (change_writer){song,
                           events,
                           curve_book_new(),
                           (uint32_t)CLAMP(ticks, 1, UINT16_MAX) << is_crowded,
                           is_crowded,
                           g_byte_array_new()};
    return out;
}

void change_writer_free(change_writer *out)
{
    curve_book_free(out->book);
    g_byte_array_unref(out->running);
    g_free(out);
}

static double pitch_of(double cents)
{
    return ldexp(cents / 1200, SONG_OCTAVE_BITS);
}

// NaN for the pan of a silent state, which has none.
static double lane_value(const score_note *note, const note_state *state, note_scale scale,
                         lane kind)
{
    double louder = fmax(state->left, state->right);
    if (kind == LANE_LEVEL)
        return sqrt(louder * scale.gain) * SONG_FULL_LEVEL;
    if (kind == LANE_PITCH)
        return pitch_of(note_sample_cents(note, state) + scale.cents);
    return louder > 0 ? SONG_CENTRE + (state->right - state->left) / louder * (SONG_CENTRE - 1)
                      : NAN;
}

slot_state slot_state_of(const score_note *note, const note_state *state, note_scale scale)
{
    slot_state made = {.vibrato =
                           (unsigned)lround(fmin(pitch_of(fabs(state->vibrato_cents)), UINT8_MAX))};
    for (lane kind = 0; kind < LANES; kind++) {
        double value = lane_value(note, state, scale, kind);
        made.lanes[kind] = isnan(value) ? SONG_CENTRE : (int)lround(value);
    }
    return made;
}

static GByteArray *add_event(const change_writer *out, const note_route *route, uint32_t tick,
                             unsigned op)
{
    GByteArray *bytes = timeline_add(out->events, tick - route->moved_back, RANK_CHANGE);
    append_u8(bytes, op);
    append_u8(bytes, route->slot);
    return bytes;
}

static void add_change(const change_writer *out, const note_route *route, uint32_t tick, lane kind,
                       int was, int value)
{
    if (value == was)
        return;
    GByteArray *bytes = add_event(out, route, tick, CHANGE_OPS[kind]);
    if (kind == LANE_PITCH)
        append_bend(bytes, value - was);
    else
        append_u8(bytes, (uint32_t)value);
}

// Counts a curve in, unless the player would then have too many at once.
static bool reserve_curve(change_writer *out, uint32_t first_step, unsigned steps)
{
    if (out->running->len < first_step + steps)
        append_zeros(out->running, first_step + steps - out->running->len);
    uint8_t *counts = out->running->data + first_step;
    if (memchr(counts, SONG_MOST_CURVES, steps))
        return false;
    for (unsigned i = 0; i < steps; i++)
        counts[i]++;
    return true;
}

// `tick` is that of the move's first step. A curve is started on the step before.
static void add_move(change_writer *out, const note_route *route, uint32_t tick, lane kind,
                     const lane_move *move, int held, const int *played)
{
    uint32_t start = tick - out->step_ticks;
    if (move->steps &&
        reserve_curve(out, (start - route->moved_back) / out->step_ticks, move->steps)) {
        GByteArray *bytes = add_event(out, route, start, CURVE_OPS[kind]);
        append_u8(bytes, move->steps);
        if (kind != LANE_PITCH)
            append_u8(bytes, (uint32_t)move->base);
        append_number(bytes, move->offset);
        return;
    }
    for (unsigned i = 0; i < MAX(move->steps, 1); i++)
        add_change(out, route, tick + i * out->step_ticks, kind, i ? played[i - 1] : held,
                   played[i]);
}

// All curves step together, at multiples of `step_ticks`. The values are those at steps counted
// from the note's own start, so that they are alike for notes that start between two.
static int add_stepped_lane(change_writer *out, const stretch *part, lane kind, int held)
{
    const note_route *route = &part->route;
    uint32_t step = out->step_ticks,
             late = (step - (route->from - route->moved_back) % step) % step;
    uint32_t first = route->from + late, source = route->from + (late > step / 2 ? step : 0);
    uint32_t last_change = note_state_at(part->note, part->note->states->len - 1)->tick;
    if (first >= route->until)
        return held;
    unsigned count =
        MIN(route->until - 1 - first, MAX(last_change, first) - first + step) / step + 1;
    g_autofree float *wanted = g_new(float, count);
    for (unsigned i = 0, index = 0; i < count; i++) {
        while (index + 1 < part->note->states->len &&
               note_state_at(part->note, index + 1)->tick <= source + i * step)
            index++;
        double value = lane_value(part->note, note_state_at(part->note, index), part->scale, kind);
        wanted[i] = !isnan(value) ? (float)value : i ? wanted[i - 1] : (float)held;
    }
    const lane_plan *plan = curve_book_plan(out->book, kind, held, wanted, count);
    for (unsigned i = 0; i < plan->moves->len; i++) {
        const lane_move *move = &g_array_index(plan->moves, lane_move, i);
        add_move(out, route, first + move->first * step, kind, move,
                 move->first ? plan->played[move->first - 1] : held, plan->played + move->first);
    }
    return plan->played[count - 1];
}

static bool is_on_route(const note_state *state, const note_route *route)
{
    return state->tick >= route->from && state->tick < route->until;
}

// Goes through the states that change a lane, and writes them if it is given a writer. Returns how
// many there are.
static unsigned follow_lane(const change_writer *out, const stretch *part, lane kind, int *held)
{
    unsigned count = 0;
    for (unsigned i = 1; i < part->note->states->len; i++) {
        const note_state *state = note_state_at(part->note, i);
        double value = is_on_route(state, &part->route)
                           ? lane_value(part->note, state, part->scale, kind)
                           : NAN;
        if (isnan(value) || lround(value) == *held)
            continue;
        if (out)
            add_change(out, &part->route, state->tick, kind, *held, (int)lround(value));
        *held = (int)lround(value);
        count++;
    }
    return count;
}

static unsigned add_vibrato(const change_writer *out, const stretch *part, unsigned held)
{
    for (unsigned i = 1; i < part->note->states->len; i++) {
        const note_state *state = note_state_at(part->note, i);
        unsigned depth = slot_state_of(part->note, state, part->scale).vibrato;
        if (is_on_route(state, &part->route) && depth != held)
            append_u8(add_event(out, &part->route, state->tick, SONG_VIBRATO), held = depth);
    }
    return held;
}

// As an arpeggio does, which longer steps would garble.
static bool leaps(const score_note *note)
{
    for (unsigned i = 1; i < note->states->len; i++)
        if (fabs(note_state_at(note, i)->pitch - note_state_at(note, i - 1)->pitch) >=
            0.9 * CENTS_PER_SEMITONE)
            return true;
    return false;
}

slot_state changes_add(change_writer *out, const score_note *note, note_scale scale,
                       note_route route, slot_state held)
{
    enum { MOST_PLAIN_CHANGES = 2 };
    stretch part = {note, scale, route};
    for (lane kind = 0; kind < LANES; kind++) {
        int trial = held.lanes[kind];
        if (follow_lane(NULL, &part, kind, &trial) > MOST_PLAIN_CHANGES &&
            !(out->is_crowded && kind == LANE_PITCH && leaps(note)))
            held.lanes[kind] = add_stepped_lane(out, &part, kind, held.lanes[kind]);
        else
            follow_lane(out, &part, kind, &held.lanes[kind]);
    }
    held.vibrato = add_vibrato(out, &part, held.vibrato);
    return held;
}

void changes_finish(change_writer *out)
{
    const GByteArray *values = curve_book_bytes(out->book);
    if (!values->len)
        return;
    GByteArray *bytes = timeline_add(out->events, 0, RANK_TIME);
    append_u8(bytes, SONG_CURVES);
    append_number(bytes, out->step_ticks);
    append_number(bytes, values->len);
    append_data(bytes, values->data, values->len);
}
