// Interleaves XA tracks into one file. It is a row of runs; a run's tracks play side by side, so
// the drive changes between them without a seek.
#pragma once

#include "audio/sample.h"
#include "base/diagnostics.h"
#include "ps1/disc_format.h"

// One recording on the disc, which sounds may share.
typedef struct disc_track {
    const sample *audio;
    keyon_disc_track placed;

    // For XA only:
    uint8_t coding;
    const char *group; // tracks that name the same one share a run; NULL if any run will do
    position group_at;
    GBytes *data; // optional: the game's, for the run's spare sectors
    position data_at;
} disc_track;

// The file's sectors, of SECTOR_BODY_BYTES each, or NULL after errors. Sorts `tracks`, and fills in
// all of each one's `placed` but its name.
GBytes *xa_file_make(GPtrArray *tracks, diagnostics *diag);
