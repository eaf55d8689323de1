// The Dreamcast's effects: a reverb on DSP bus 0 and an echo on bus 1.
#pragma once

#include "project/keys.h"

#include <stdint.h>

enum { DREAMCAST_REVERB_BUS, DREAMCAST_ECHO_BUS };

typedef struct dreamcast_reverb {
    double size;      // of the space; the hall is 1, and 0 means no reverb
    double seconds;   // to fall by 60 dB
    double pre_delay; // in seconds
    double damping;   // the treble above this many hertz dies sooner
    double level_db;
} dreamcast_reverb;

typedef struct dreamcast_echo {
    double seconds; // 0 means no echo
    double feedback_db;
    double level_db;
} dreamcast_echo;

typedef struct dreamcast_effects {
    dreamcast_reverb reverb;
    dreamcast_echo echo;
} dreamcast_effects;

dreamcast_effects dreamcast_effects_read(const machine_keys *settings, diagnostics *diag);

// The sound RAM that their delays need; 0 without effects.
uint32_t dreamcast_effects_ring_bytes(const dreamcast_effects *effects);

// The writes that start them, as keyon_aica_project.dsp_writes holds them. They assume a DSP with
// no program, and a silent ring at `ring_address`.
GArray *dreamcast_effects_writes(const dreamcast_effects *effects, uint32_t ring_address);
