#include "targets/sampled/song/timeline.h"

#include "base/bytes.h"

typedef struct event {
    uint32_t tick;
    event_rank rank;
    unsigned start, size;
} event;

struct timeline {
    const score *song;
    double note_start_seconds;
    GArray *events;
    GByteArray *bytes;
};

// The events of one tick with the wait that follows them, which is the unit that can be repeated.
typedef struct step {
    GBytes *bytes;
    bool starts_loop;
    bool is_unique;  // it ends the loop or the song, so no repeat may stand for it
    unsigned offset; // where it was written, unless it was folded into a repeat
    bool is_written;
    unsigned same_before; // 1 + the index of the last step written with the same bytes; 0 if none
} step;

timeline *timeline_new(const score *song, double note_start_seconds)
{
    timeline *events = g_new(timeline, 1);
    *events = (timeline){song, note_start_seconds, g_array_new(false, false, sizeof(event)),
                         g_byte_array_new()};
    return events;
}

void timeline_free(timeline *events)
{
    g_array_unref(events->events);
    g_byte_array_unref(events->bytes);
    g_free(events);
}

static event *event_at(const timeline *events, unsigned index)
{
    return &g_array_index(events->events, event, index);
}

GByteArray *timeline_add(timeline *events, uint32_t tick, event_rank rank)
{
    event added = {tick, rank, events->bytes->len, 0};
    g_array_append_val(events->events, added);
    return events->bytes;
}

void append_number(GByteArray *bytes, uint32_t number)
{
    for (unsigned shift = (g_bit_storage(number) - 1) / 7 * 7; shift; shift -= 7)
        append_u8(bytes, number >> shift | 0x80);
    append_u8(bytes, number & 0x7F);
}

// Changes go in order of slot, so that a passage has the same bytes each time that it comes.
static int by_time(const void *a, const void *b, void *bytes)
{
    const event *first = a, *second = b;
    int order = compare_ticks(a, b);
    if (order || first->rank != second->rank)
        return order ? order : (int)first->rank - (int)second->rank;
    const uint8_t *slots = ((const GByteArray *)bytes)->data + 1;
    return first->rank == RANK_CHANGE ? slots[first->start] - slots[second->start] : 0;
}

// A longer wait would overflow when the player converts it to time in 32 bits.
static uint32_t longest_wait(const timeline *events, uint32_t tick)
{
    enum { MOST_TICKS = 0xFFFF, MOST_SECONDS = 60 };
    uint32_t limit = score_tick_at(events->song, score_seconds(events->song, tick) + MOST_SECONDS);
    return MIN(limit - tick, MOST_TICKS);
}

static void choose_common_waits(const timeline *events, song_header *header)
{
    enum { LONGEST_COUNTED = 4096 };
    g_autofree unsigned *uses = g_new0(unsigned, LONGEST_COUNTED);
    for (unsigned i = 1; i < events->events->len; i++) {
        uint32_t wait = event_at(events, i)->tick - event_at(events, i - 1)->tick;
        if (wait && wait < LONGEST_COUNTED)
            uses[wait]++;
    }
    for (unsigned i = 0; i < SONG_COMMON_WAITS; i++) {
        uint32_t commonest = 0;
        for (uint32_t wait = 1; wait < LONGEST_COUNTED; wait++)
            if (uses[wait] > uses[commonest])
                commonest = wait;
        header->waits[i] = commonest;
        uses[commonest] = 0;
    }
}

static void append_wait(GByteArray *bytes, const song_header *header, uint32_t wait)
{
    for (unsigned i = 0; i < SONG_COMMON_WAITS; i++) {
        if (header->waits[i] == wait) {
            append_u8(bytes, SONG_COMMON_WAIT + i);
            return;
        }
    }
    append_u8(bytes, SONG_WAIT);
    append_number(bytes, wait);
}

// Starting a note takes time, so the last notes of a large chord would be late. Returns how early
// the player must begin at event `first` for them to be no later than those of a two-note chord.
static uint32_t lead_of(const timeline *events, unsigned first, unsigned loop_notes)
{
    static const double LEAST_SECONDS = 0.00025;
    static const double OTHER_EVENT_SHARE = 0.15, USUAL_WORK = 2; // in units of one note's start
    double start = score_seconds(events->song, event_at(events, first)->tick);
    double work = -USUAL_WORK * events->note_start_seconds, lead = 0;
    for (unsigned i = first; i < events->events->len && events->note_start_seconds > 0; i++) {
        const event *each = event_at(events, i);
        double later = score_seconds(events->song, each->tick) - start;
        if (later > UINT8_MAX * SONG_TIME_UNIT)
            break;
        double notes = each->rank == RANK_LOOP_END ? loop_notes : each->rank == RANK_NOTE;
        work += MAX(notes, OTHER_EVENT_SHARE) * events->note_start_seconds;
        lead = MAX(lead, notes > 0 ? work - later : 0);
    }
    return lead > LEAST_SECONDS ? (uint32_t)MIN(lead / SONG_TIME_UNIT, UINT8_MAX) : 0;
}

static void append_lead(GByteArray *bytes, uint32_t lead)
{
    if (lead) {
        append_u8(bytes, SONG_CROWD);
        append_u8(bytes, lead);
    }
}

static void step_clear(void *data)
{
    g_bytes_unref(((step *)data)->bytes);
}

static GArray *gather_steps(const timeline *events, const song_header *header)
{
    GArray *steps = g_array_new(false, false, sizeof(step));
    g_array_set_clear_func(steps, step_clear);
    uint32_t tick = 0;
    unsigned loop_notes = 0;
    for (unsigned i = 0; i < events->events->len;) {
        step made = {0};
        GByteArray *bytes = g_byte_array_new();
        for (; i < events->events->len && event_at(events, i)->tick == tick; i++) {
            const event *each = event_at(events, i);
            made.starts_loop |= each->rank == RANK_LOOP_START;
            loop_notes += made.starts_loop && each->rank == RANK_NOTE;
            made.is_unique |= each->rank == RANK_LOOP_END || each->rank == RANK_END;
            append_data(bytes, events->bytes->data + each->start, each->size);
        }
        if (i < events->events->len) {
            uint32_t wait = MIN(event_at(events, i)->tick - tick, longest_wait(events, tick));
            if (tick + wait == event_at(events, i)->tick)
                append_lead(bytes, lead_of(events, i, loop_notes));
            append_wait(bytes, header, wait);
            tick += wait;
        }
        made.bytes = g_byte_array_free_to_bytes(bytes);
        g_array_append_val(steps, made);
    }
    return steps;
}

typedef struct repeat {
    unsigned source, steps;
    size_t bytes;
} repeat;

static repeat match(const step *steps, unsigned count, unsigned source, unsigned at)
{
    repeat found = {.source = source};
    for (unsigned i = 0; at + i < count && steps[source + i].is_written; i++) {
        const step *wanted = &steps[at + i];
        if (wanted->is_unique || (i && wanted->starts_loop) ||
            !g_bytes_equal(wanted->bytes, steps[source + i].bytes))
            break;
        found.steps++;
        found.bytes += g_bytes_get_size(wanted->bytes);
    }
    return found;
}

static repeat longest_match(const step *steps, unsigned count, unsigned at)
{
    enum { MOST_TRIES = 256 };
    repeat best = {0};
    unsigned candidate = steps[at].same_before;
    for (unsigned tries = 0; candidate && tries < MOST_TRIES; tries++) {
        repeat found = match(steps, count, candidate - 1, at);
        if (found.bytes > best.bytes)
            best = found;
        candidate = steps[candidate - 1].same_before;
    }
    return best;
}

GByteArray *timeline_write(timeline *events, song_header *header)
{
    // A short repeat saves little, and breaks up a passage that a later one could use whole.
    enum { SHORTEST_REPEAT = 12 };
    // An event's bytes end where those of the next to be added start.
    for (unsigned i = events->events->len, end = events->bytes->len; i-- > 0;) {
        event_at(events, i)->size = end - event_at(events, i)->start;
        end = event_at(events, i)->start;
    }
    g_array_sort_with_data(events->events, by_time, events->bytes); // stable
    choose_common_waits(events, header);
    header->first_lead = lead_of(events, 0, 0);
    g_autoptr(GArray) list = gather_steps(events, header);
    g_autoptr(GHashTable) latest = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    step *steps = &g_array_index(list, step, 0);
    GByteArray *out = g_byte_array_new();
    for (unsigned at = 0; at < list->len;) {
        step *next = &steps[at];
        if (next->starts_loop)
            header->loop_offset = out->len;
        next->same_before = GPOINTER_TO_UINT(g_hash_table_lookup(latest, next->bytes));
        repeat found = longest_match(steps, list->len, at);
        if (found.bytes >= SHORTEST_REPEAT) {
            append_u8(out, SONG_REPEAT);
            append_number(out, found.steps);
            append_number(out, steps[found.source].offset);
            at += found.steps;
            continue;
        }
        next->offset = out->len;
        next->is_written = true;
        append_bytes(out, next->bytes);
        g_hash_table_insert(latest, next->bytes, GUINT_TO_POINTER(++at));
    }
    return out;
}
