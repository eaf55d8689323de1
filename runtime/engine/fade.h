// A value moving in a straight line against the engine's clock, so a late tick loses no time.
#pragma once

#include "common/arithmetic.h"

// The ramp is origin + slope * now, which wraps with the clock and is exact at its end.
typedef struct keyon_ramp {
    uint32_t origin, slope, end_ms;
} keyon_ramp;

enum { KEYON_RAMP_FRACTION = 14 }; // leaves room for values and distances up to 2^16

// With no time to take, it is at `to` already.
void keyon_ramp_start(keyon_ramp *ramp, int32_t from, int32_t to, uint32_t now_ms, uint32_t ms);

KEYON_INLINE int32_t keyon_ramp_at(const keyon_ramp *ramp, uint32_t time_ms)
{
    return (int32_t)(ramp->origin + ramp->slope * time_ms) >> KEYON_RAMP_FRACTION;
}

KEYON_INLINE int32_t keyon_ramp_target(const keyon_ramp *ramp)
{
    return keyon_ramp_at(ramp, ramp->end_ms);
}

KEYON_INLINE void keyon_ramp_postpone(keyon_ramp *ramp, uint32_t ms)
{
    ramp->origin -= ramp->slope * ms;
    ramp->end_ms += ms;
}

// Whether it has already arrived at `to`, or is under way with the same target and length.
bool keyon_ramp_is_repeated(const keyon_ramp *ramp, int32_t to, uint32_t now_ms, uint32_t ms);

// Stores the value for now, and returns whether the ramp has further to go.
bool keyon_ramp_follow(const keyon_ramp *ramp, uint32_t now_ms, int32_t *value);
