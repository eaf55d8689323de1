// One region of a SoundFont, playing one key, as a note of the score.
#pragma once

#include "music/score.h"
#include "music/soundfont_modulators.h"

typedef struct soundfont_voice {
    const soundfont_region *region;
    unsigned key, velocity;
    bool is_key_down, is_in_sostenuto;
    unsigned note;               // its index in the score
    struct voice_record *record; // from voice_start() to voice_finish()
} soundfont_voice;

// Turns one song's voices into notes.
typedef struct voice_maker {
    score *song;
    soundfont *font; // NULL gives every note a chip table
    sample_pool *pool;
    GHashTable *samples; // a cache, keyed by GBytes
    diagnostics *diag;
    bool has_failed; // a sample could not be read, which has been reported
    size_t steps;    // that all its notes' motion has taken
} voice_maker;

// Adds the note of a voice whose region, key and velocity are set. False if it has no sample.
bool voice_start(voice_maker *maker, soundfont_voice *voice, const midi_controls *controls,
                 uint32_t tick);
void voice_follow_controls(score *song, const soundfont_voice *voice, const midi_controls *controls,
                           uint32_t tick);
// Whether neither its sample nor its envelope has run out by `tick`.
bool voice_is_heard(const score *song, const soundfont_voice *voice, uint32_t tick);
// Completes the note once its release is known. It may add another.
void voice_finish(voice_maker *maker, const soundfont_voice *voice);
