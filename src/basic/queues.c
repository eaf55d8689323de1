#include "basic/queues.h"

#include <string.h>

enum { TICKS_PER_BEAT = 5, NO_CHORD = -1 };

void basic_queues_init(basic_queues *queues)
{
    *queues =
        (basic_queues){.awaited = NO_CHORD, .begun = g_array_new(false, false, sizeof(basic_note))};
    for (unsigned i = 0; i < BASIC_CHANNELS; i++)
        queues->channels[i].beat = TICKS_PER_BEAT;
}

bool basic_queues_add(basic_queues *queues, basic_note note)
{
    basic_channel *channel = &queues->channels[note.channel];
    if (note.flush) {
        channel->count = 0;
        channel->is_flushed = true;
    }
    if (channel->count == BASIC_QUEUE_NOTES)
        return false;
    channel->waiting[channel->count++] = note;
    return true;
}

static void record(basic_queues *queues, basic_note note, bool flush)
{
    note.flush = flush;
    note.sync = 0;
    note.tick = queues->last_busy_tick = queues->tick;
    if (note.amplitude > 0)
        note.envelope = queues->envelopes[note.amplitude];
    g_array_append_val(queues->begun, note);
}

void basic_queues_silence(basic_queues *queues, unsigned channel)
{
    queues->channels[channel].count = queues->channels[channel].left = 0;
    queues->channels[channel].is_flushed = true;
    record(queues, (basic_note){.channel = (uint8_t)channel}, true);
}

static void begin_note(basic_queues *queues, basic_channel *channel, bool flush)
{
    basic_note note = channel->waiting[0];
    memmove(channel->waiting, channel->waiting + 1, --channel->count * sizeof note);
    channel->is_in_chord = false;
    channel->left = note.duration;
    if (!note.hold) {
        channel->beat = TICKS_PER_BEAT;
        channel->amplitude = note.amplitude;
    }
    record(queues, note, flush);
}

static void end_note(basic_queues *queues, basic_channel *channel, bool is_chord_ready)
{
    bool flush = channel->is_flushed;
    if (flush) {
        channel->is_flushed = false;
        channel->left = 0;
        queues->awaited = NO_CHORD;
        for (unsigned i = 0; i < BASIC_CHANNELS; i++)
            queues->channels[i].is_in_chord = false;
    }
    if (channel->count == 0)
        return;
    const basic_note *next = &channel->waiting[0];
    if (channel->is_in_chord ? is_chord_ready : next->sync == 0) {
        begin_note(queues, channel, flush);
        return;
    }
    // The old note ends now, although the new one has to wait.
    if (flush)
        record(queues, (basic_note){.channel = next->channel, .hold = true}, true);
    if (!channel->is_in_chord && queues->awaited != 0) {
        channel->is_in_chord = true;
        queues->awaited = queues->awaited == NO_CHORD ? next->sync : queues->awaited - 1;
    }
}

void basic_queues_tick(basic_queues *queues)
{
    queues->tick++;
    bool is_chord_ready = queues->awaited == 0;
    if (is_chord_ready)
        queues->awaited = NO_CHORD;
    for (unsigned i = BASIC_CHANNELS; i-- > 0;) {
        basic_channel *channel = &queues->channels[i];
        if (channel->is_flushed || channel->left == 0)
            end_note(queues, channel, is_chord_ready);
        if (channel->left != 0 && channel->left != BASIC_FOREVER) {
            queues->last_busy_tick = queues->tick;
            if (--channel->beat == 0) {
                channel->beat = TICKS_PER_BEAT;
                channel->left--;
            }
        }
        if (channel->left == 0)
            end_note(queues, channel, is_chord_ready);
    }
}

void basic_queues_drain(basic_queues *queues)
{
    enum { TICKS_TO_FORM_CHORD = 3 };
    for (unsigned start = queues->tick;
         queues->tick < MAX(start, queues->last_busy_tick) + TICKS_TO_FORM_CHORD;)
        basic_queues_tick(queues);
}
