// Controller 99 marks where a loop starts and ends, and the data that follows its start is the
// count of passes. This walks through the events as libsnd does.
#include "music/seq.h"

enum { ENDLESS = 127, MOST_EVENTS = 2000000, MOST_TICKS = 1 << 30 };

typedef struct walker {
    const midi_file *file;
    score *song;
    GArray *played;    // midi_event
    unsigned next;     // among the file's events
    uint32_t tick;     // at which that one is played
    unsigned selected; // by controller 99
    bool is_in_loop, has_count, has_looped;
    unsigned passes_left;
    unsigned first_in_loop, first_played; // the event after the loop's start, in each array
} walker;

static midi_event marker(uint32_t tick, const char *text)
{
    return (midi_event){.tick = tick,
                        .kind = MIDI_META,
                        .number = META_MARKER,
                        .data = (const uint8_t *)text,
                        .size = (uint32_t)strlen(text)};
}

static void add_marker(walker *walk, const char *text)
{
    midi_event event = marker(walk->tick, text);
    g_array_append_val(walk->played, event);
}

// A jump leaves out the wait between the loop's start and its first event.
static void mark_endless_loop(walker *walk, uint32_t start)
{
    if (walk->has_looped || start >= walk->tick)
        return;
    walk->has_looped = true;
    midi_event event = marker(start, "loopStart");
    g_array_insert_val(walk->played, walk->first_played, event);
    add_marker(walk, "loopEnd");
}

// Returns whether to go back.
static bool end_loop(walker *walk)
{
    if (walk->is_in_loop && !walk->has_count)
        score_ignore(walk->song, "a loop with no count, which plays once");
    if (walk->passes_left == ENDLESS)
        mark_endless_loop(walk, g_array_index(walk->played, midi_event, walk->first_played).tick);
    else if (walk->passes_left > 1 && walk->passes_left--)
        return true;
    walk->is_in_loop = false;
    walk->passes_left = 0;
    return false;
}

static void take_data(walker *walk, const midi_event *event)
{
    if (walk->is_in_loop && !walk->has_count) {
        walk->passes_left = event->value;
        walk->has_count = true;
    } else if (walk->selected == SEQ_MARK) {
        g_autofree char *name = g_strdup_printf("mark %u", event->value);
        add_marker(walk, g_intern_string(name));
    }
}

// Returns whether to go back.
static bool take_controller(walker *walk, const midi_event *event)
{
    if (event->number == CC_DATA || event->number == CC_NRPN_LOW)
        take_data(walk, event);
    if (event->number == CC_RPN || event->number == CC_RPN_LOW)
        walk->selected = 0;
    if (event->number != CC_NRPN)
        return false;
    walk->selected = event->value;
    if (event->value == SEQ_LOOP_START) {
        walk->is_in_loop = true;
        walk->has_count = false;
        walk->passes_left = 0;
        walk->first_in_loop = walk->next + 1;
        walk->first_played = walk->played->len;
    }
    return event->value == SEQ_LOOP_END && end_loop(walk);
}

static void take_event(walker *walk)
{
    const midi_event *event = midi_event_at(walk->file, walk->next);
    midi_event copy = *event;
    copy.tick = walk->tick;
    g_array_append_val(walk->played, copy);
    bool goes_back = event->kind == MIDI_CONTROLLER && take_controller(walk, event);
    // A counted jump still waits as long as the next event would have.
    if (++walk->next < walk->file->events->len)
        walk->tick += event[1].tick - event->tick;
    if (goes_back)
        walk->next = walk->first_in_loop;
}

bool seq_expand_loops(midi_file *file, score *song, diagnostics *diag)
{
    g_autoptr(GArray) played = g_array_new(false, false, sizeof(midi_event));
    walker walk = {file, song, played,
                   .tick = file->events->len ? midi_event_at(file, 0)->tick : 0};
    while (walk.next < file->events->len) {
        if (played->len > MOST_EVENTS || walk.tick > MOST_TICKS)
            return report_error(diag, song->text.at,
                                "with its loops' passes the song has over two million events or a "
                                "billion ticks; lower their counts, or split it up");
        take_event(&walk);
    }
    if (walk.is_in_loop)
        score_ignore(song, "a loop with no end");
    g_array_set_size(file->events, 0);
    g_array_append_vals(file->events, played->data, played->len);
    return true;
}
