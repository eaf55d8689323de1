// `keyon studio --watch`.
#pragma once

#include "studio/studio.h"

// Rebuilds whenever an input changes, until interrupted. A build's errors go to stderr and to the
// page; `diag` gets only those that end the watch.
void studio_watch(const studio_options *options, diagnostics *diag);
