// From a sound's keys to the AICA channel registers that do not depend on its sample.
#pragma once

#include "dreamcast/registers.h"
#include "project/node.h"

#include <stdint.h>

typedef struct dreamcast_voice {
    uint16_t reg[AICA_CHANNEL_REGISTERS];
} dreamcast_voice;

// Times are in seconds. A decay's is for the whole way down to `sustain_db`; the others' are for
// the chip's whole range.
typedef struct dreamcast_envelope {
    double attack, decay, sustain_db;
    double fade; // from the sustain level to silence while the key is held; 0 holds it
    double release;
} dreamcast_envelope;

// Full level in the centre, with no envelope, filter, LFO or send.
dreamcast_voice dreamcast_plain_voice(void);

void dreamcast_voice_set_envelope(dreamcast_voice *voice, const dreamcast_envelope *envelope);
void dreamcast_voice_read_filter(dreamcast_voice *voice, const node *filter, diagnostics *diag);
void dreamcast_voice_read_lfo(dreamcast_voice *voice, const node *lfo, diagnostics *diag);

// The pitch register that is nearest to a sample rate.
uint32_t dreamcast_pitch_register(double hertz);
