#pragma once

#include "project/project.h"

// Warns of a volume that the chip's few levels cannot give. `decibels` is the sound's with its
// buses', and the other two say what became of its levels.
void tonal_check_volume(const machine_sound *sound, machine_id machine, double decibels,
                        bool is_silent, bool may_reach_full, diagnostics *diag);
