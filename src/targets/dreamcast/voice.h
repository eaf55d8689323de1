// From a sound's keys to the AICA channel registers that do not depend on its sample.
#pragma once

#include "dreamcast/registers.h"
#include "project/keys.h"

#include <stdint.h>

typedef struct dreamcast_voice {
    uint16_t reg[AICA_CHANNEL_REGISTERS];
} dreamcast_voice;

// Reads `envelope`, `filter` and `lfo`. The rest is full level in the centre, with no send.
dreamcast_voice dreamcast_voice_read(const sound_keys *keys, diagnostics *diag);

// The pitch register that is nearest to a sample rate.
uint32_t dreamcast_pitch_register(double hertz);
