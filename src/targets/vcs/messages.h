// The messages that runtime/vcs/driver.s plays, one a frame.
#pragma once

#include "targets/vcs/sound.h"

// First bytes. Below VCS_VOLUME is an update: AUDC, AUDF, AUDV.
enum {
    VCS_VOLUME = 0x10,  // plus AUDV
    VCS_STEP = 0x20,    // see vcs_step_byte()
    VCS_SUSTAIN = 0x80, // plus the frames after its own
    VCS_END = 0xFF,
};

enum {
    VCS_UPDATE_BYTES = 3,
    VCS_THEN = 0x80, // in an update's AUDV: a fourth byte is the ID to start next
    VCS_MOST_SUSTAIN = VCS_END - VCS_SUSTAIN - 1,
    VCS_MOST_FALL = 2,
};

// The message that sets AUDF and lowers the volume by `fall`.
uint8_t vcs_step_byte(unsigned audf, unsigned fall);
unsigned vcs_step_fall(uint8_t step);

unsigned vcs_message_length(const uint8_t *message);

// The fewest bytes that play `count` frames, from any state. If `is_chained`, they end in an update
// whose fourth byte is to be filled in, and otherwise in VCS_END.
GByteArray *vcs_encode(const vcs_frame *frames, unsigned count, bool use_short, bool is_chained);
