// Recordings as they were before encoding, for the page's comparison.
#pragma once

#include "targets/studio.h"

// FLAC is written at a rate that every browser takes, which need not be the recording's own.
int studio_source_stated_rate(const sample *encoded);

// A GBytes of FLAC for each studio_recording: the source after mixing, trimming and cutting its
// loop, which then goes on past the seam, up to `most_seconds`. NULL after errors.
GPtrArray *studio_sources_make(const GArray *recordings, double most_seconds, diagnostics *diag);
