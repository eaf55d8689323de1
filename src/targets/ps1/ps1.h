// The PlayStation as a target.
#pragma once

#include "targets/sampled/sampled.h"

extern const target PS1_TARGET;
extern const sampled_song_chip PS1_SONG_CHIP;
