// The loops that games' MIDI files mark with controllers. No standard covers them.
#include "music/midi.h"

enum {
    CC_HMI_START = 110, // HMI's and LeapFrog's drivers; in EMIDI it picks a track's sound card
    CC_HMI_END = 111,   // with no 110 before it, RPG Maker's loop start
    CC_EMIDI_PROGRAM = 112,
    CC_EMIDI_VOLUME = 113,
    CC_TRACK_START = 116, // XMI and EMIDI
    CC_TRACK_END = 117,
    CC_SONG_START = 118, // EMIDI
    CC_SONG_END = 119,
};

bool midi_may_mark_loop(unsigned controller)
{
    return controller == CC_HMI_START || controller == CC_HMI_END ||
           (controller >= CC_TRACK_START && controller <= CC_SONG_END);
}

static const midi_event *find_controller(const midi_file *file, unsigned number, uint32_t from)
{
    for (unsigned i = 0; i < file->events->len; i++) {
        const midi_event *event = midi_event_at(file, i);
        if (event->kind == MIDI_CONTROLLER && event->number == number && event->tick >= from)
            return event;
    }
    return NULL;
}

static bool notes_follow(const midi_file *file, uint32_t tick)
{
    for (unsigned i = file->events->len; i-- > 0 && midi_event_at(file, i)->tick >= tick;)
        if (midi_event_at(file, i)->kind == MIDI_NOTE_ON && midi_event_at(file, i)->value)
            return true;
    return false;
}

static uint32_t tick_of(const midi_event *event)
{
    return event ? event->tick : SCORE_NEVER;
}

typedef struct loop_events {
    const midi_event *start, *end;
} loop_events;

// The first controller's value is a count of passes. Only an endless loop is the song's.
static loop_events find_counted_pair(const midi_file *file, unsigned first)
{
    const midi_event *start = find_controller(file, first, 0);
    if (!start || (start->value != 0 && start->value != MIDI_VALUES - 1))
        return (loop_events){0};
    const midi_event *end = find_controller(file, first + 1, start->tick + 1);
    return (loop_events){end ? start : NULL, end};
}

static loop_events find_loop_events(const midi_file *file)
{
    loop_events found = find_counted_pair(file, CC_SONG_START);
    if (!found.start)
        found = find_counted_pair(file, CC_TRACK_START);
    if (found.start || find_controller(file, CC_EMIDI_PROGRAM, 0) ||
        find_controller(file, CC_EMIDI_VOLUME, 0))
        return found;
    const midi_event *start = find_controller(file, CC_HMI_START, 0);
    const midi_event *end = start ? find_controller(file, CC_HMI_END, start->tick + 1) : NULL;
    if (end)
        return (loop_events){start, end};
    const midi_event *lone = find_controller(file, CC_HMI_END, 0);
    if (start && tick_of(lone) == start->tick) // EMIDI's choice of tracks
        return (loop_events){0};
    if (lone)
        return notes_follow(file, lone->tick) ? (loop_events){.start = lone}
                                              : (loop_events){.end = lone};
    return (loop_events){.start = start && notes_follow(file, start->tick) ? start : NULL};
}

void midi_find_controller_loop(const midi_file *file, score *song, midi_loop *loop)
{
    loop_events found = loop->start == SCORE_NEVER ? find_loop_events(file) : (loop_events){0};
    if (found.start || found.end)
        *loop = (midi_loop){tick_of(found.start), MIN(loop->end, tick_of(found.end))};
    for (unsigned number = CC_HMI_START; number <= CC_SONG_END; number++) {
        bool is_used = (found.start && found.start->number == number) ||
                       (found.end && found.end->number == number);
        if (midi_may_mark_loop(number) && !is_used && find_controller(file, number, 0))
            score_ignore(song, "controller %u", number);
    }
}
