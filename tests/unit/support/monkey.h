// Makes random calls on a driver: mostly sensible, and sometimes not.
#pragma once

#include "support/runtime_rig.h"

enum { MONKEY_HANDLES = 32 };

typedef struct monkey {
    rig *game; // with three banks
    GRand *random;
    int32_t sound_count;
    keyon_handle handles[MONKEY_HANDLES];
    int32_t highest_played; // no call has used a higher priority since this was zeroed
} monkey;

void monkey_call(monkey *self);
