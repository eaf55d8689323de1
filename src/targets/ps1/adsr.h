// From a sound's `envelope:` or `adsr:` to the SPU's two envelope registers.
#pragma once

#include "project/keys.h"

#include <stdint.h>

// The low register is in the low half. Without either key, a plain gate.
uint32_t ps1_read_adsr(const sound_keys *keys, diagnostics *diag);
