// Following the channels: their positions, loops and ends.
//
// The chip's monitor shows one channel at a time and is slow to turn. So in most ticks a channel's
// progress is only *guessed* from its pitch. The driver *looks* when the guess nears the end of the
// sample or of what its ring holds, and in any case every few ticks.
#include "dreamcast/aica.h"

enum {
    QUIETEST_ENVELOPE = 0x3C0,
    MOST_TICKS_UNSEEN = 16,
    STAGGER = 8,
};

// ---- The lists ----

KEYON_INLINE void join_list(const keyon_aica *aica, keyon_aica_watch_list *list,
                            keyon_aica_channel *channel)
{
    if (!list->count)
        list->followed_at = keyon_aica_ticks_due(aica);
    channel->list = list;
    channel->list_slot = list->count;
    list->channels[list->count++] = channel;
}

void keyon_aica_stop_watching(keyon_aica_channel *channel)
{
    keyon_aica_watch_list *list = channel->list;
    keyon_aica_channel *last = list->channels[--list->count];
    last->list_slot = channel->list_slot;
    list->channels[last->list_slot] = last;
}

KEYON_INLINE keyon_aica_watch_list *list_for_ring(keyon_aica *aica, uint32_t lap, uint32_t pace)
{
    uint32_t urgency = 5 * pace <= lap       ? KEYON_AICA_RINGS
                       : 5 * pace <= 2 * lap ? KEYON_AICA_FAST_RINGS
                                             : KEYON_AICA_FASTEST_RINGS;
    return &aica->watched[urgency];
}

// How far it can play from its reported position before it must be looked at.
KEYON_INLINE uint32_t reach_of(const keyon_aica_channel *channel, uint32_t pace)
{
    uint32_t end = keyon_sample_end(channel->voice->sample);
    uint32_t reach =
        keyon_min(end - keyon_min(channel->progress->position, end), MOST_TICKS_UNSEEN * pace);
    return channel->feeder.ring ? keyon_min(reach, keyon_aica_ring_reach(channel->lap)) : reach;
}

void keyon_aica_watch(keyon_aica *aica, keyon_aica_channel *channel)
{
    channel->state = KEYON_AICA_STARTING;
    channel->next_starting = aica->starting;
    aica->starting = channel;
}

// Sounds that start together are first looked at in different ticks, and so stay apart.
static void begin_watching(keyon_aica *aica, keyon_aica_channel *channel)
{
    const keyon_voice *voice = channel->voice;
    channel->state = KEYON_AICA_WATCHED;
    channel->address = 0;
    channel->pace = 0; // for the ticks that its list has yet to count
    channel->started_at = keyon_aica_ticks_due(aica);
    channel->seen = *channel->progress;
    // A stream's position must not be guessed: the game overwrites the ring up to it.
    channel->is_exact =
        !channel->feeder.ring && voice->progress && voice->owner->sound->kind == KEYON_KIND_STREAM;
    uint32_t pace = keyon_aica_pace(voice);
    uint32_t leeway = reach_of(channel, pace) * (channel->index % STAGGER + 1) / STAGGER;
    channel->leeway = channel->first_leeway = channel->is_exact ? 0 : (int32_t)leeway;
    keyon_aica_watch_list *list = &aica->watched[KEYON_AICA_IN_PLACE];
    if (channel->feeder.ring) {
        list = list_for_ring(aica, channel->lap, pace);
        aica->are_rings_waiting = true;
    }
    join_list(aica, list, channel);
}

// ---- Looking ----

KEYON_INLINE int32_t frames_guessed(const keyon_aica_channel *channel)
{
    return channel->first_leeway - channel->leeway;
}

// At the end of a one-shot a console's address goes to zero and its envelope runs on. The flag for
// a wrap may be the last sound's, until a look has cleared it.
static bool has_ended(const keyon_aica *aica, const keyon_aica_channel *channel, uint32_t state,
                      uint32_t address)
{
    enum { TICKS_TO_LEAVE_ZERO = 3 }; // at the slowest pitch
    if ((state & AICA_MONITOR_SILENT) >= QUIETEST_ENVELOPE &&
        (state >> AICA_MONITOR_PHASE_SHIFT & 3) != AICA_ATTACK)
        return true;
    if (channel->control & AICA_LOOP)
        return false;
    if (channel->address)
        return address == 0 || state & AICA_MONITOR_LOOPED;
    return address == 0 && keyon_aica_ticks_due(aica) - channel->started_at >= TICKS_TO_LEAVE_ZERO;
}

// The monitor shows that there was a wrap but not how many, so the guess decides for a short loop.
// A ring is looked at in every lap.
static uint32_t frames_since_look(const keyon_aica_channel *channel, uint32_t state,
                                  uint32_t address)
{
    int32_t advance = (int32_t)(address - channel->address), lap = (int32_t)channel->lap;
    if (advance >= 0 && (channel->feeder.ring || !(state & AICA_MONITOR_LOOPED)))
        return (uint32_t)advance;
    int32_t expected = channel->feeder.ring ? 0 : frames_guessed(channel);
    while (lap > 0 && channel->control & AICA_LOOP && (advance < 0 || advance + lap / 2 < expected))
        advance += lap;
    return advance < 0 ? channel->lap - (uint32_t)-advance : (uint32_t)advance;
}

// Returns false if the sound is over.
static bool pass_through_loop(keyon_aica *aica, keyon_aica_channel *channel, keyon_progress *now)
{
    const keyon_sample *sample = channel->voice->sample;
    uint32_t end = keyon_sample_end(sample);
    while (now->position >= end) {
        channel->passes_done++;
        if (!sample->loop_end || (channel->passes && channel->passes_done >= channel->passes)) {
            *now = (keyon_progress){end, now->played - (now->position - end)};
            return false;
        }
        now->position -= sample->loop_end - sample->loop_start;
        if (channel->passes)
            keyon_aica_steer_loop(aica, channel);
    }
    return true;
}

// Guesses may have run ahead, and a status must never go back. So it waits for the truth, which is
// looked for again in the next tick if it is far behind.
static void report_progress(keyon_aica_channel *channel)
{
    int32_t lead = (int32_t)(channel->progress->played - channel->seen.played);
    if (lead <= 0)
        *channel->progress = channel->seen;
    bool must_look = channel->is_exact || lead > (int32_t)channel->pace / 2;
    channel->leeway = channel->first_leeway =
        must_look ? 0 : (int32_t)reach_of(channel, channel->pace);
}

KEYON_OUT_OF_LINE uint32_t keyon_aica_look(keyon_aica *aica, keyon_aica_channel *channel)
{
    // In this order, a wrap that the address shows is never reported again.
    uint32_t address = keyon_aica_read_address(aica, channel);
    uint32_t state = keyon_aica_bus_read(aica->bus, AICA_MONITOR_STATE);
    if (has_ended(aica, channel, state, address)) {
        keyon_aica_cut(aica, channel);
        return state;
    }
    uint32_t frames = frames_since_look(channel, state, address);
    channel->address = address;
    channel->seen.position += frames;
    channel->seen.played += frames;
    if (!pass_through_loop(aica, channel, &channel->seen)) {
        *channel->progress = channel->seen;
        keyon_aica_cut(aica, channel);
        return state;
    }
    report_progress(channel);
    if (channel->feeder.ring) {
        channel->feeder.room += frames;
        keyon_aica_feeder_run(&channel->feeder, channel->passes);
    }
    if (channel->is_held | channel->hold_fade)
        keyon_aica_follow_hold(aica, channel);
    return state;
}

// ---- Guessing ----

// By the guess, which may be a tick out, it is about to play what it has played before.
static bool is_running_dry(const keyon_aica *aica, const keyon_aica_channel *channel)
{
    const keyon_aica_header *header = keyon_aica_header_of(aica);
    return header->ticks_due - header->ticks_done > 1 && !channel->is_held &&
           frames_guessed(channel) > (int32_t)(channel->lap * 3 / 4 + channel->pace);
}

// Moves the channel to the list that suits its pitch, and returns whether to look at it now. It may
// have been dropped as an overload. A channel in a quick release goes to the least urgent list,
// since each is looked at in every tick and many of them would delay the other rings.
static bool review_ring(keyon_aica *aica, keyon_aica_channel *channel)
{
    bool is_dying = channel->is_exact && channel->voice->state == KEYON_VOICE_RELEASING;
    keyon_aica_watch_list *list = is_dying ? &aica->watched[KEYON_AICA_IN_PLACE]
                                           : list_for_ring(aica, channel->lap, channel->pace);
    if (list != channel->list) {
        keyon_aica_stop_watching(channel);
        join_list(aica, list, channel);
        if (is_dying)
            return false;
    }
    if (KEYON_UNLIKELY(is_running_dry(aica, channel)))
        keyon_aica_drop_weakest_ring(aica);
    if (channel->state == KEYON_AICA_WATCHED && channel->pace != channel->feeder.weighed_pace)
        keyon_aica_weigh_ring(aica, channel);
    return channel->state == KEYON_AICA_WATCHED;
}

// Guesses for the channels from `slot` down, until one needs a look. Returns that one's slot, or
// NULL.
KEYON_OUT_OF_LINE static keyon_aica_channel **guess(keyon_aica_channel **first,
                                                    keyon_aica_channel **slot, uint32_t ticks)
{
    do {
        keyon_aica_channel *channel = *slot;
        keyon_progress *progress = channel->progress;
        uint32_t frames = channel->pace * ticks, pace = keyon_aica_pace(channel->voice);
        int32_t leeway = channel->leeway - (int32_t)frames;
        channel->leeway = leeway;
        channel->pace = pace;
        if (KEYON_UNLIKELY(leeway <= (int32_t)pace))
            return slot;
        *progress = (keyon_progress){progress->position + frames, progress->played + frames};
    } while (slot-- != first);
    return NULL;
}

// After each look it serves any more urgent list whose tick has come. Going backwards lets channels
// leave this one meanwhile.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are lists
KEYON_OUT_OF_LINE static void follow_list(keyon_aica *aica, keyon_aica_watch_list *list)
{
    uint32_t due = keyon_aica_ticks_due(aica), ticks = due - list->followed_at,
             served_at = aica->rings_fed_at;
    list->followed_at = due;
    for (uint32_t left = list->count; left;) {
        keyon_aica_channel **slot = guess(list->channels, &list->channels[left - 1], ticks);
        if (!slot)
            return;
        keyon_aica_channel *channel = *slot;
        // In its first tick the chip may not have started it yet.
        if (keyon_is_before(channel->started_at, due) &&
            (!channel->feeder.ring || review_ring(aica, channel)))
            keyon_aica_look(aica, channel);
        if (KEYON_UNLIKELY(served_at != keyon_aica_ticks_due(aica))) {
            served_at = keyon_aica_ticks_due(aica);
            for (keyon_aica_watch_list *urgent = aica->watched; urgent < list; urgent++)
                follow_list(aica, urgent);
        }
        left = keyon_min((uint32_t)(slot - list->channels), list->count);
    }
}

KEYON_OUT_OF_LINE void keyon_aica_feed_rings(keyon_aica *aica)
{
    keyon_aica_header *header = keyon_aica_header_of(aica);
    uint32_t task = header->task;
    header->task = KEYON_TASK_REFILLING;
    aica->rings_fed_at = header->ticks_due;
    aica->are_rings_waiting = false;
    for (keyon_aica_watch_list *list = aica->watched; list < &aica->watched[KEYON_AICA_IN_PLACE];
         list++) {
        if (list->count)
            follow_list(aica, list);
    }
    header->task = task;
}

void keyon_aica_follow_channels(keyon_aica *aica)
{
    keyon_aica_header_of(aica)->task = KEYON_TASK_FOLLOWING;
    for (keyon_aica_channel *channel = aica->starting, *next; channel; channel = next) {
        next = channel->next_starting;
        if (channel->state == KEYON_AICA_STARTING)
            begin_watching(aica, channel);
        keyon_aica_keep_up(&aica->engine);
    }
    aica->starting = NULL;
    if (aica->ring_load &&
        (aica->are_rings_waiting || aica->rings_fed_at != keyon_aica_ticks_due(aica)))
        keyon_aica_feed_rings(aica);
    if (aica->watched[KEYON_AICA_IN_PLACE].count)
        follow_list(aica, &aica->watched[KEYON_AICA_IN_PLACE]);
}
