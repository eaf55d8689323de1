// Text whose line ends matter, because a comment runs to the end of its line.
#pragma once

#include "yaml/node.h"

// A copy of the value's text, with the line ends that YAML folded into spaces put back. Offsets are
// unchanged. Reports a value that is not text, and returns NULL.
char *listing_read(const node *value, diagnostics *diag);
