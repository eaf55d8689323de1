// Standard MIDI Files, formats 0 and 1, read into one list of events.
#pragma once

#include "base/diagnostics.h"

#include <stdint.h>

enum {
    MIDI_NOTE_OFF = 0x80,
    MIDI_NOTE_ON = 0x90,
    MIDI_KEY_PRESSURE = 0xA0,
    MIDI_CONTROLLER = 0xB0,
    MIDI_PROGRAM = 0xC0,
    MIDI_CHANNEL_PRESSURE = 0xD0,
    MIDI_BEND = 0xE0,
    MIDI_SYSEX = 0xF0,
    MIDI_ESCAPE = 0xF7,
    MIDI_META = 0xFF,
};

enum {
    META_TEXT = 0x01,
    META_TRACK_NAME = 0x03,
    META_MARKER = 0x06,
    META_CUE = 0x07,
    META_PORT = 0x21,
    META_END_OF_TRACK = 0x2F,
    META_TEMPO = 0x51,
    META_TIME_SIGNATURE = 0x58,
};

typedef struct midi_event {
    uint32_t tick;
    unsigned track;
    uint8_t kind, channel;
    uint8_t number; // the first data byte, or a meta event's type
    uint8_t value;
    const uint8_t *data; // of a meta event or a system-exclusive message
    uint32_t size;
} midi_event;

typedef struct midi_file {
    GArray *events; // midi_event, in order of time and then of track
    unsigned track_count;
    double ticks_per_beat;
    bool is_timecode; // ticks have a fixed length, that of the default tempo
} midi_file;

// NULL after reporting what is wrong and at which byte. Its events point into `bytes`.
midi_file *midi_file_read(GBytes *bytes, position source, diagnostics *diag);
void midi_file_free(midi_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(midi_file, midi_file_free)
