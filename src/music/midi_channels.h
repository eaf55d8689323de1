// What a General MIDI synthesiser's sixteen channels are set to, as messages arrive.
#pragma once

#include "music/midi_file.h"
#include "music/soundfont_voice.h"

enum {
    CC_BANK = 0,
    CC_MODULATION = 1,
    CC_DATA = 6,
    CC_VOLUME = 7,
    CC_PAN = 10,
    CC_EXPRESSION = 11,
    CC_BANK_LOW = 32,
    CC_DATA_LOW = 38,
    CC_SUSTAIN = 64,
    CC_REVERB = 91,
    CC_NRPN_LOW = 98,
    CC_NRPN = 99,
    CC_RPN_LOW = 100,
    CC_RPN = 101,
    CC_SOUND_OFF = 120,
    CC_RESET = 121,
    CC_NOTES_OFF = 123,
};
enum { MIDI_CHANNELS = 16 };

typedef struct midi_channel {
    midi_controls controls;
    int parameter; // the RPN that the data entry controllers now set
    unsigned bank, program;
    bool is_drums;
    bool is_set[MIDI_VALUES], is_used[MIDI_VALUES]; // by controller: given a value; used by a note
    GArray *voices; // the notes that are sounding; midi_score.c owns it
} midi_channel;

typedef struct midi_channels {
    score *song; // for its list of what is ignored
    bool is_xg;
    midi_channel each[MIDI_CHANNELS];
} midi_channels;

void midi_channels_reset(midi_channels *all);
// Takes any event but a note or a meta event.
void midi_channels_apply(midi_channels *all, const midi_event *event);
// Lists in the song the controllers that were set and that no instrument used.
void midi_channels_list_ignored(const midi_channels *all);

bool midi_pedal_is_down(const midi_channel *channel);
