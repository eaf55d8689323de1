#include "engine/fade.h"

// Any fraction near a half rounds the line's values. So the fraction at its end has room for the
// low bits of its length, and lines, of which the ARM keeps hundreds, need no fourth word.
static uint32_t end_value(int32_t to, uint32_t ms)
{
    enum { QUARTER = 1 << (KEYON_LINE_FRACTION - 2) };
    return ((uint32_t)to << KEYON_LINE_FRACTION) + QUARTER + ms % (2 * QUARTER);
}

KEYON_OUT_OF_LINE void keyon_line_start(keyon_line *line, int32_t from, int32_t to, uint32_t now_ms,
                                        uint32_t ms)
{
    // A signed division would bring a second library routine into the ARM's program.
    uint32_t distance = (uint32_t)(to < from ? from - to : to - from) << KEYON_LINE_FRACTION;
    uint32_t speed = ms ? distance / keyon_opaque(ms) : 0;
    line->slope = to < from ? -speed : speed;
    line->end_ms = now_ms + ms;
    line->origin = end_value(to, ms) - line->slope * line->end_ms;
}

KEYON_OUT_OF_LINE bool keyon_line_is_repeated(const keyon_line *line, int32_t to, uint32_t now_ms,
                                              uint32_t ms)
{
    if (!keyon_is_before(now_ms, line->end_ms))
        return keyon_line_target(line) == to;
    return line->origin + line->slope * line->end_ms == end_value(to, ms) &&
           line->end_ms - now_ms <= ms;
}

bool keyon_line_follow(const keyon_line *line, uint32_t now_ms, int32_t *value)
{
    bool is_moving = keyon_is_before(now_ms, line->end_ms);
    *value = keyon_line_at(line, is_moving ? now_ms : line->end_ms);
    return is_moving;
}
