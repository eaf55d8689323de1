// Which source a sound has on each machine, and so which of its keys act there. Private to
// src/project.
#pragma once

#include "project/key_reader.h"
#include "project/project.h"

// What a machine would play, whether or not the project is for it.
typedef struct sound_source {
    const node *value; // NULL if there is none
    source_kind kind;
    const importer *format; // of a score
    play_mode mode;
    bool is_shared; // it is outside the machine's block
} sound_source;

sound_source sound_source_of(const node *entry, machine_id machine);
// Whether the row has an effect on a sound with this source.
bool key_acts_on(const key_row *row, machine_id machine, sound_source source);
// "a MIDI file", "a stream"
const char *source_noun(sound_source source);

// Checks the names of a sound's keys and that it has a source, and sets its machines.
void sound_check_entry(const project *proj, project_sound *sound, diagnostics *diag);
