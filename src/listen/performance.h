// Runs a build on its machine in the preview, for a file or for the speakers.
#pragma once

#include "targets/target.h"

typedef struct performance performance;

// A scene of length zero lasts until its sound has died away, or for two passes of an endless one.
// `trace`, if given, receives a line for each register write. NULL after an error.
performance *performance_start(const target_build *build, const scene *timeline, GString *trace,
                               diagnostics *diag);
void performance_free(performance *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(performance, performance_free)

// Fills `samples` with interleaved stereo. Returns fewer than `frames` only at the end.
uint32_t performance_render(performance *run, int16_t *samples, uint32_t frames);
// The rest of it as a WAV file.
GBytes *performance_to_wav(performance *run);
// Plays the rest of it on the default sound device, and returns when that has been heard.
bool speakers_play(performance *run, diagnostics *diag);

// Warns of what a listener might miss: clipping, refusals, underruns, overload and failed calls.
void performance_report(performance *run, diagnostics *diag);
