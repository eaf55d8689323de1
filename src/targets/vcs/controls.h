// What a game can change while sounds play, and the RAM that the driver then has.
#pragma once

#include "asm6502/asm6502.h"

// A bit for each word of the `controls` key, in its order.
enum {
    VCS_CONTROL_VOLUME = 1 << 0,
    VCS_CONTROL_PITCH = 1 << 1,
    VCS_CONTROL_PAUSE = 1 << 2,
    VCS_CONTROL_MUTE = 1 << 3,
    VCS_CONTROL_FADE = 1 << 4,
};

extern const char *const VCS_CONTROL_NAMES[]; // by bit; ends in NULL

void vcs_define_controls(asm6502 *assembler, unsigned controls);
