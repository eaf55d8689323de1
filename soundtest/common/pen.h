// Writing text on a screen. Whatever passes the right edge is dropped.
#pragma once

#include "soundtest/common/platform.h"

typedef struct pen {
    screen_cell *cell, *end;
    ink ink;
} pen;

pen pen_at(screen *text, uint32_t column, uint32_t row, ink colour);
void pen_text(pen *p, const char *text);
// Pads or cuts it to `width`.
void pen_field(pen *p, const char *text, uint32_t width);
// With `padding` before it, if need be, to make `width`.
void pen_number(pen *p, uint32_t number, uint32_t width, char padding);
void pen_signed(pen *p, int32_t number);
void pen_time(pen *p, uint32_t ms);
void pen_bar(pen *p, uint32_t filled, uint32_t width);
