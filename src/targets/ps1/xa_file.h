// Interleaves XA tracks into one file. It is a row of runs; a run's tracks play side by side, so
// the drive changes between them without a seek.
#pragma once

#include "base/diagnostics.h"
#include "ps1/disc_format.h"

typedef struct xa_track {
    const uint8_t *audio; // XA_ADPCM_BYTES for each of placed.sectors
    uint8_t coding;
    const char *group; // tracks that name the same one share a run; NULL if any run will do
    position group_at;
    GBytes *data; // optional: the game's, for the run's spare sectors
    position data_at;
    keyon_disc_track placed; // `sectors` comes in; the run, stride, numbers and data fields go out
} xa_track;

// The file's sectors, of SECTOR_BODY_BYTES each. NULL after errors.
GBytes *xa_file_make(xa_track *const *tracks, size_t count, diagnostics *diag);
