// What one region of a SoundFont makes of a key and a MIDI channel's controllers.
#pragma once

#include "music/score.h"
#include "music/soundfont.h"

enum { MIDI_VALUES = 128 };

typedef struct midi_controls {
    uint8_t controllers[MIDI_VALUES], key_pressure[MIDI_VALUES];
    uint8_t pressure;
    double bend; // -1 to 1
    double bend_range_cents, fine_cents, coarse_cents;
} midi_controls;

typedef struct soundfont_voice {
    const soundfont_region *region;
    unsigned key, velocity;
    bool is_key_down, is_in_sostenuto;
    unsigned note; // its index in the score
    // Private:
    unsigned lfo_to_pitch;
    double root, sweep_cents;
    envelope sweep;
} soundfont_voice;

// Turns one song's voices into notes.
typedef struct voice_maker {
    score *song;
    soundfont *font; // NULL gives every note a chip table
    sample_pool *pool;
    GHashTable *samples; // a cache, keyed by GBytes
} voice_maker;

// Adds the note of a voice whose region, key and velocity are set. False if its sample is empty.
bool voice_start(voice_maker *maker, soundfont_voice *voice, const midi_controls *controls,
                 uint32_t tick);
void voice_follow_controls(const score *song, const soundfont_voice *voice,
                           const midi_controls *controls, uint32_t tick);
// Adds its pitch envelope, once the note's release is known.
void voice_finish(const score *song, const soundfont_voice *voice);

// Whether the region's modulators let a controller change anything that is played.
bool region_uses_controller(const soundfont_region *region, unsigned number);
