// A tune on its way to one of the driver's two players.
#pragma once

#include "targets/bbc/bank.h"
#include "targets/tonal/tune.h"

enum { BBC_OCTAVE = 12 };

// A note or a drum in one pass of the tune.
typedef struct bbc_strike {
    tonal_note note; // with its own times, but for an end that the loop has cut short
    double at;       // in ticks from the start of the first pass
    unsigned channel;
    bool runs_into_next; // in its part, as it is written
} bbc_strike;

// The tune with its loop written out, as far as the last pass or the one that repeats for ever.
typedef struct bbc_tune {
    bbc_bank *bank;
    bbc_sound *sound;
    const tonal_tune *music;
    diagnostics *diag;
    GArray *strikes;   // bbc_strike, in order of time on each channel
    long loop_tick;    // negative if it ends
    long end_tick;     // releases may go on past it
    bool clocks_noise; // channel 1's notes may be played by the noise
    bool has_warned_of_range, has_warned_of_noise, has_warned_of_speed;
} bbc_tune;

static inline bbc_strike *bbc_strike_at(const GArray *strikes, unsigned index)
{
    return &g_array_index(strikes, bbc_strike, index);
}

// The nearest, and the later of two that are as near.
long bbc_tick_at(double ticks);
// How far above B2 a note is, once its instrument's rows have run.
int bbc_settled_semitone(const bbc_sound *sound, const tonal_note *note);
// The octaves by which a note at `semitone` from B2 must move to be a tone. Warns of the first.
int bbc_octaves_to_range(bbc_tune *tune, const tonal_note *note, int semitone);

// Each fills in the sound's kind, script and channels. In a script, each note is a SOUND statement.
void bbc_write_tune_script(bbc_tune *tune, const bbc_envelope_set *envelopes);
void bbc_write_sequence(bbc_tune *tune);
