#include "engine/fade.h"

void keyon_line_start(keyon_line *line, int32_t from, int32_t to, uint32_t now_ms, uint32_t ms)
{
    line->slope =
        ms ? (uint32_t)((to - from) * (1 << KEYON_LINE_FRACTION) / (int32_t)keyon_opaque(ms)) : 0;
    line->end_ms = now_ms + ms;
    // The half rounds to the nearest, so that the first value is the one it started from.
    line->origin = ((uint32_t)to << KEYON_LINE_FRACTION) + (1 << (KEYON_LINE_FRACTION - 1)) -
                   line->slope * line->end_ms;
}

bool keyon_line_follow(const keyon_line *line, uint32_t now_ms, int32_t *value)
{
    bool is_moving = keyon_is_before(now_ms, line->end_ms);
    *value = keyon_line_at(line, is_moving ? now_ms : line->end_ms);
    return is_moving;
}
