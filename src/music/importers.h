// The formats that a score can be read from. docs/architecture.md says how to add one.
#pragma once

#include "music/score.h"

typedef struct soundfont soundfont;

typedef struct import_request {
    const char *path;
    bool wants_loop; // it will loop even if it marks no loop
    soundfont *font;
    waveform_pool *pool; // takes its instruments' samples
    diagnostics *diag;
} import_request;

// NULL after reporting what is wrong.
typedef score *score_reader(const import_request *request);

typedef struct importer {
    const char *noun;       // for messages: "a MIDI file"
    const char *extensions; // in lower case, with their dots, and spaces between
    const char *prefix;     // of a file's name, where the format's machine puts the type first
    bool needs_soundfont;   // to be played from samples
    score_reader *read;
} importer;

// Goes by the name alone. NULL for a recording.
const importer *importer_for_path(const char *path);

score_reader score_from_midi, score_from_mod;
