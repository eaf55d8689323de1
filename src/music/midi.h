// The parts of the MIDI importer, which midi_score.c puts together.
#pragma once

#include "music/importers.h"
#include "music/soundfont_voice.h"

// ---- midi_file.c: Standard MIDI Files, formats 0 and 1, as one list of events ----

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
    uint8_t port;   // each has channels of its own
    uint8_t number; // the first data byte, or a meta event's type
    uint8_t value;
    const uint8_t *data; // of a meta event or a system-exclusive message
    uint32_t size;
} midi_event;

typedef struct midi_file {
    GArray *events; // midi_event, in order of time and then of track
    unsigned track_count, key_presses;
    double ticks_per_beat;
    bool is_timecode; // ticks have a fixed length, that of the default tempo
} midi_file;

// Adds to `file->events`, which then point into the song's file. False after reporting what is
// wrong and at which byte.
bool midi_file_read(midi_file *file, const score *song, diagnostics *diag);

static inline const midi_event *midi_event_at(const midi_file *file, unsigned index)
{
    return &g_array_index(file->events, midi_event, index);
}

// A file with one track is split by channel.
static inline unsigned midi_source_track(const midi_file *file, const midi_event *event)
{
    return file->track_count > 1 ? event->track : event->channel;
}

// ---- midi_outline.c: what a file holds besides its notes ----

// Gives an empty score its tempo, bars, markers and loop. False after reporting a song that is too
// long or a bad loop.
bool midi_outline(const midi_file *file, score *song, bool wants_loop, diagnostics *diag);
// Names the score's tracks. Returns an array from midi_source_track() to the score's track, which
// the caller frees.
unsigned *midi_number_tracks(const midi_file *file, score *song);

// ---- midi_score.c ----

// Makes the score of the events, on the request's SoundFont or else on a plain tone.
bool midi_play(const import_request *request, const midi_file *file, score *song);

// ---- midi_loop.c: loops that are marked with controllers ----

typedef struct midi_loop {
    uint32_t start, end; // SCORE_NEVER where there is no mark
} midi_loop;

bool midi_may_mark_loop(unsigned controller);
// Fills in a loop that has no start yet, and lists in the song such controllers as mark nothing.
void midi_find_controller_loop(const midi_file *file, score *song, midi_loop *loop);

// ---- midi_channels.c: what a General MIDI synthesiser's sixteen channels are set to ----

enum {
    CC_BANK = 0,
    CC_MODULATION = 1,
    CC_DATA = 6,
    CC_VOLUME = 7,
    CC_BALANCE = 8,
    CC_PAN = 10,
    CC_EXPRESSION = 11,
    CC_BANK_LOW = 32,
    CC_DATA_LOW = 38,
    CC_EXPRESSION_LOW = 43,
    CC_SUSTAIN = 64,
    CC_SOSTENUTO = 66,
    CC_FIRST_SOUND = 70,
    CC_LAST_SOUND = 79,
    CC_REVERB = 91,
    CC_LAST_EFFECT = 95,
    CC_NRPN_LOW = 98,
    CC_NRPN = 99,
    CC_RPN_LOW = 100,
    CC_RPN = 101,
    CC_SOUND_OFF = 120,
    CC_RESET = 121,
    CC_NOTES_OFF = 123,
    CC_MONO = 126,
};
enum { MIDI_CHANNELS = 16, MIDI_DRUM_CHANNEL = 9, MIDI_PORTS = 256, XG_DRUM_BANK = 127 };

typedef enum midi_standard { MIDI_GS, MIDI_GM, MIDI_XG } midi_standard;

typedef struct midi_channel {
    midi_controls controls;
    int parameter; // the RPN that the data entry controllers now set
    unsigned bank, program;
    bool is_drums;
    bool is_rhythm_part; // it plays drums unless its bank says otherwise
    // For each controller: whether the file gave it a value, and whether that changed a note.
    bool is_set[MIDI_VALUES], is_used[MIDI_VALUES];
    GArray *voices; // soundfont_voice, for the notes that are sounding; midi_score.c owns it
} midi_channel;

typedef struct midi_channels {
    score *song;            // for its list of what is ignored
    midi_standard standard; // that of the last reset
    midi_channel each[MIDI_CHANNELS];
} midi_channels;

void midi_channels_reset(midi_channels *all);
// Takes any event but a note or a meta event.
void midi_channels_apply(midi_channels *all, const midi_event *event);
// Lists in the song the controllers that were set and that no instrument used.
void midi_channels_list_ignored(const midi_channels *all);

// ---- midi_system.c: resets, rhythm parts and banks, for midi_channels_apply() ----

void midi_channel_set_program(const midi_channels *all, midi_channel *channel, unsigned program);
void midi_apply_system_exclusive(midi_channels *all, const midi_event *event);
