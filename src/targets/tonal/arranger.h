// Arranges an imported song for a chip with a few channels. docs/arranging.md says how.
#pragma once

#include "targets/target.h"
#include "targets/tonal/tune.h"

// What compile_to_fit() asks of a song, and what it is told.
typedef struct song_fit {
    const machine_keys *settings;
    unsigned squeeze; // the higher, the simpler
    double limit;     // in seconds, or 0 for none
    json_t *report;   // of the latest arrangement
} song_fit;

typedef void target_compiler(target_build *build, diagnostics *diag);

// Compiles with the project's songs as little simplified as lets that succeed, and adds their
// arrangements to the report. If nothing does, the error says how much of them would fit.
void compile_to_fit(target_build *build, target_compiler *compile, diagnostics *diag);

// Only within that. Replaces the tune's imported score with one of chip instruments in at most
// `channels` parts, whose tracks are the song's sources; or with NULL, after reporting errors.
void arrange(tonal_tune *tune, const machine_sound *sound, unsigned channels,
             const import_request *request);
// For a note of such a score.
bool is_arranged_bass(const score_note *note);
