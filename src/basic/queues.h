// MOS 1.20's four sound queues, as far as they decide when each note begins.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { BASIC_CHANNELS = 4, BASIC_QUEUE_NOTES = 5, BASIC_ENVELOPES = 16, BASIC_ENVELOPE_BYTES = 13 };
enum { BASIC_FOREVER = 255 }; // as a duration

// ENVELOPE's parameters after its number.
typedef struct basic_envelope {
    uint8_t bytes[BASIC_ENVELOPE_BYTES];
    bool is_defined;
} basic_envelope;

// A SOUND statement, as the MOS takes it.
typedef struct basic_note {
    uint8_t channel, sync, pitch, duration;
    bool flush, hold;
    int amplitude;           // -15 to 0, or an envelope's number
    unsigned place;          // of the statement, in the program's code
    unsigned tick;           // in which it begins
    basic_envelope envelope; // as it was then
} basic_note;

typedef struct basic_channel {
    basic_note waiting[BASIC_QUEUE_NOTES];
    unsigned count;
    unsigned left, beat; // of the present note's duration; ticks until that next goes down
    int amplitude;
    bool is_flushed, is_in_chord;
} basic_channel;

typedef struct basic_queues {
    basic_channel channels[BASIC_CHANNELS];
    basic_envelope envelopes[BASIC_ENVELOPES + 1];
    int awaited; // channels that a chord still needs; negative if there is none
    unsigned tick, last_busy_tick;
    // basic_note. Each, given to the MOS just before its tick, sounds as the statements did. So
    // none has a `sync`, and those that were flushed unheard are missing.
    GArray *begun;
} basic_queues;

void basic_queues_init(basic_queues *queues);
// False if the queue is full.
bool basic_queues_add(basic_queues *queues, basic_note note);
// What *FX 21 does.
void basic_queues_silence(basic_queues *queues, unsigned channel);
void basic_queues_tick(basic_queues *queues);
// Ticks until no note can begin or end.
void basic_queues_drain(basic_queues *queues);
