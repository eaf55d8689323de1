// Plays a performance on the default sound device.
#pragma once

#include "listen/performance.h"

// Returns when it has been heard to the end.
bool speakers_play(performance *run, diagnostics *diag);
