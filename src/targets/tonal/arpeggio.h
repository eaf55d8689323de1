#pragma once

#include "targets/tonal/tune.h"

// Leaves the tune at most `channels` parts, by putting some together. Notes that then overlap in a
// part become arpeggios.
void tonal_arpeggiate(tonal_tune *tune, unsigned channels);
