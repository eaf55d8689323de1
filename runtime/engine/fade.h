// A value moving in a straight line against the engine's clock, so a late tick loses no time.
#pragma once

#include "common/arithmetic.h"

// The line is origin + slope * now, which wraps with the clock and is exact at its end.
typedef struct keyon_line {
    uint32_t origin, slope, end_ms;
} keyon_line;

enum { KEYON_LINE_FRACTION = 14 }; // leaves room for values and distances up to 2^16

// With no time to take, it is at `to` already.
void keyon_line_start(keyon_line *line, int32_t from, int32_t to, uint32_t now_ms, uint32_t ms);

KEYON_INLINE int32_t keyon_line_at(const keyon_line *line, uint32_t time_ms)
{
    return (int32_t)(line->origin + line->slope * time_ms) >> KEYON_LINE_FRACTION;
}

KEYON_INLINE int32_t keyon_line_target(const keyon_line *line)
{
    return keyon_line_at(line, line->end_ms);
}

KEYON_INLINE void keyon_line_postpone(keyon_line *line, uint32_t ms)
{
    line->origin -= line->slope * ms;
    line->end_ms += ms;
}

// Whether starting it again with these would be a mere repeat: it has arrived at `to`, or was
// started with just these.
bool keyon_line_is_repeated(const keyon_line *line, int32_t to, uint32_t now_ms, uint32_t ms);

// Stores the value for now, and returns whether the line has further to go.
bool keyon_line_follow(const keyon_line *line, uint32_t now_ms, int32_t *value);
