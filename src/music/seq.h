// The parts of the importer of Sony's SEQ and SEP. A sequence is MIDI's events, but Sony's library,
// libsnd, is no General MIDI synthesiser, so they mean other things.
#pragma once

#include "music/importers.h"
#include "music/midi.h"
#include "music/vab.h"

// What controller 99 can select, beside a tone.
enum { SEQ_ALL_TONES = 16, SEQ_LOOP_START = 20, SEQ_LOOP_END = 30, SEQ_MARK = 40 };

// ---- seq_file.c ----

// As midi_file_read(). `subsong` chooses one of a SEP's sequences, from 1; 0 is the first.
bool seq_file_read(midi_file *file, score *song, unsigned subsong, diagnostics *diag);

// ---- seq_loops.c ----

// Writes out the counted loops, and turns the endless one and the marks into MIDI's markers. False
// after reporting that there are then too many events.
bool seq_expand_loops(midi_file *file, score *song, diagnostics *diag);

// ---- seq_controls.c ----

typedef struct seq_channel {
    uint8_t program, volume, pan;
    bool has_program; // that the sequence chose
} seq_channel;

// libsnd keeps most of this for the whole sequence, and not for each channel.
typedef struct seq_controls {
    score *song; // for its list of what is ignored
    seq_channel channels[MIDI_CHANNELS];
    vab_program programs[VAB_PROGRAMS]; // the VAB's, which a sequence can edit
    uint8_t controllers[MIDI_VALUES];
    bool edits_tones; // data entry goes to the NRPN, not the RPN
} seq_controls;

// With no VAB, every program has one tone for all notes.
void seq_controls_reset(seq_controls *all, const vab *bank);
// Takes a program change or a controller.
void seq_controls_apply(seq_controls *all, const midi_event *event);

// ---- seq_score.c ----

// Makes the score of a sequence's events, or of a MIDI file's on a VAB.
bool seq_play(const import_request *request, midi_file *file, score *song);
