// The arranger's settings: the chip's, the user's keys, and how simple it has to be.
#pragma once

#include "project/project.h"
#include "targets/tonal/arranger/lines.h"

extern const char *const ROLE_NAMES[ROLE_COUNT];

// Each step of `simplify` keeps those before it.
typedef enum simplicity {
    FULL_DETAIL,
    EVEN_DRUMS,    // one level a line, and bars of drums that are nearly the same become so
    EVEN_BACKING,  // the same for the bass and the harmony, and only the main drums
    NO_HARMONY,    // and short rests are closed
    NO_DRUMS,      // and the melody's near repeats become exact
    BASS_ON_BEATS, // one note a beat
    SIMPLEST = BASS_ON_BEATS,
} simplicity;

typedef struct role_choices {
    GPtrArray *sources;      // as a source_choice
    const chip_table *table; // or NULL
    bool has_octave;
    int octave;
    double decibels;
} role_choices;

typedef struct choices {
    const chip_table *const *instruments; // the project's, which may replace built-in ones
    unsigned channels;
    bool has_drum_channel;
    int lowest_key;
    int lowest_tone; // below which the chip has only one channel
    key_range ranges[ROLE_DRUMS];
    double balance[ROLE_COUNT]; // in decibels, of the lines of a reduced song
    role_choices roles[ROLE_COUNT];
    bool has_arpeggios;
    bool is_plain;      // no instruments or drums
    bool chooses_notes; // the keys do, so even a song that fits is taken apart
    simplicity simple;
} choices;

// The pulses between steps of the `grid` key, or 0.
int grid_step(const machine_sound *sound, diagnostics *diag);
// Also applies `omit`, `map` and `length` to the draft. False after reporting a mistake.
bool choices_read(choices *chosen, draft *self, const machine_sound *sound, unsigned channels,
                  const import_request *request);
void choices_clear(choices *chosen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(choices, choices_clear)
// Warns of keys for a role that nothing plays. `counts` has the notes of each.
void choices_warn_of_idle(const choices *chosen, const machine_sound *sound, const unsigned *counts,
                          bool is_reduced, diagnostics *diag);

const chip_table *table_for(const draft *self, const choices *chosen, const draft_note *note,
                            role played_as);
