// A listener for each write that a driver makes to a sound chip.
#pragma once

#include <stdint.h>

// `cycle` counts the driver's CPU cycles since boot.
typedef struct chip_trace {
    void (*write)(void *context, uint32_t sample, uint64_t cycle, uint32_t address, uint32_t value);
    void *context;
} chip_trace;
