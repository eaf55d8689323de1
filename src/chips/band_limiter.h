// Turns a chip's stepped, one-sided output into samples without aliases or a constant part, as a
// television's amplifier would hear it. The output lags by half of BAND_LIMITER_TAPS.
#pragma once

#include <stdint.h>

enum { BAND_LIMITER_TAPS = 24, BAND_LIMITER_RING = 32, BAND_LIMITER_TIME_BITS = 16 };

// Starts zeroed.
typedef struct band_limiter {
    int32_t changes[BAND_LIMITER_RING];
    uint32_t next;
    int32_t level, sum;
} band_limiter;

// The chip's output becomes `level`, 0 to 32767, at `time` 65,536ths into the coming sample.
void band_limiter_set(band_limiter *filter, uint32_t time, int32_t level);

// Ends the coming sample and returns it.
int16_t band_limiter_take(band_limiter *filter);
