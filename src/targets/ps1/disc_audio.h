// `mode: xa` and `mode: cdda`: sounds that the CD drive plays by itself.
#pragma once

#include "targets/sampled/sampled.h"

extern const sampled_kind PS1_DISC_AUDIO;

// Once every file is made: checks that they fit a disc, and adds the project for mkpsxiso.
void ps1_finish_disc(target_build *out, diagnostics *diag);
