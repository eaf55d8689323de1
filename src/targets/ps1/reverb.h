#pragma once

#include "targets/sampled/sampled.h"

// Reserves the reverb's RAM and sets the project's chip words. `value` may be NULL.
void ps1_read_reverb(sampled_build *build, const machine_keys *settings);
