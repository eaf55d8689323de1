// Tells the kinds of sound whose point a chip loses, however close each frame comes.
#pragma once

#include "targets/tonal/fit/analysis.h"

// Of the first `count` frames.
fit_content find_content(const analysis *heard, unsigned count);
