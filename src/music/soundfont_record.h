// What is gathered about a voice while it sounds, for soundfont_{voice,sample,motion}.c alone.
#pragma once

#include "music/soundfont_voice.h"

enum { MOD_LFO, VIBRATO_LFO, LFOS };

// The part of the settings that can change within a note.
typedef struct voice_moment {
    note_state state;
    double lfo_cents[LFOS], tremolo_db, sweep_cents, cutoff;
} voice_moment;

// Times count from the note's start, which is after its volume envelope's delay.
typedef struct voice_record {
    voice_settings first; // at the note's start
    double delay;         // from the key to the note's start
    envelope sweep;
    lfo_wave lfos[LFOS];
    GArray *moments;         // voice_moment
    double lowest_pitch;     // that any of them reaches
    bool leaves_loop;        // once the key is up
    instrument_sample *tail; // what it then plays, or NULL
    double held;             // set by voice_finish()
} voice_record;

static inline voice_moment *moment_at(const voice_record *record, unsigned index)
{
    return &g_array_index(record->moments, voice_moment, index);
}

static inline double voice_resonance_db(const voice_settings *now)
{
    return CLAMP(now->of[GEN_RESONANCE] / 10, 0, 96);
}

// ---- soundfont_sample.c ----

// The unfiltered sample, or NULL if it is empty or flawed. Sets the record's `leaves_loop` and
// `tail`.
instrument_sample *voice_find_sample(voice_maker *maker, const soundfont_voice *voice);
// Gives the note its filtered sample.
void voice_apply_filter(voice_maker *maker, const soundfont_voice *voice);
// Ends the note where it would leave its loop, and adds one that plays the tail. `shape` is
// the SoundFont's own volume envelope.
void voice_leave_loop(voice_maker *maker, const soundfont_voice *voice, const envelope *shape);

// ---- soundfont_motion.c ----

// Gives the note its states, which carry whatever the chip's envelope and the player's vibrato
// cannot.
void voice_write_states(voice_maker *maker, const soundfont_voice *voice);
