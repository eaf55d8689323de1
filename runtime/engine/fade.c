#include "engine/fade.h"

// A ramp's end value has a fraction of about a half, for rounding. The low bits of its length are
// kept in that fraction, so that a repeat can be recognised without a fourth word in every ramp.
static uint32_t end_value(int32_t to, uint32_t ms)
{
    enum { QUARTER = 1 << (KEYON_RAMP_FRACTION - 2) };
    return ((uint32_t)to << KEYON_RAMP_FRACTION) + QUARTER + ms % (2 * QUARTER);
}

KEYON_OUT_OF_LINE void keyon_ramp_start(keyon_ramp *ramp, int32_t from, int32_t to, uint32_t now_ms,
                                        uint32_t ms)
{
    // A signed division would bring a second library routine into the ARM's program.
    uint32_t distance = (uint32_t)(to < from ? from - to : to - from) << KEYON_RAMP_FRACTION;
    uint32_t speed = ms ? distance / keyon_opaque(ms) : 0;
    ramp->slope = to < from ? -speed : speed;
    ramp->end_ms = now_ms + ms;
    ramp->origin = end_value(to, ms) - ramp->slope * ramp->end_ms;
}

KEYON_OUT_OF_LINE bool keyon_ramp_is_repeated(const keyon_ramp *ramp, int32_t to, uint32_t now_ms,
                                              uint32_t ms)
{
    if (!keyon_is_before(now_ms, ramp->end_ms))
        return keyon_ramp_target(ramp) == to;
    return ramp->origin + ramp->slope * ramp->end_ms == end_value(to, ms) &&
           ramp->end_ms - now_ms <= ms;
}

bool keyon_ramp_follow(const keyon_ramp *ramp, uint32_t now_ms, int32_t *value)
{
    bool is_moving = keyon_is_before(now_ms, ramp->end_ms);
    *value = keyon_ramp_at(ramp, is_moving ? now_ms : ramp->end_ms);
    return is_moving;
}
