#include "soundtest/common/pen.h"

#include "soundtest/common/font.h"

pen pen_at(screen *text, uint32_t column, uint32_t row, ink colour)
{
    return (pen){text->cells[row] + column, text->cells[row] + SCREEN_COLUMNS, colour};
}

static void put(pen *p, char character)
{
    if (p->cell < p->end)
        *p->cell++ = (screen_cell){(uint8_t)character, (uint8_t)p->ink};
}

void pen_text(pen *p, const char *text)
{
    while (*text)
        put(p, *text++);
}

void pen_field(pen *p, const char *text, uint32_t width)
{
    for (; width > 0; width--) {
        if (width == 1 && text[0] && text[1])
            put(p, '~');
        else
            put(p, *text ? *text++ : ' ');
    }
}

void pen_number(pen *p, uint32_t number, uint32_t width, char padding)
{
    char digits[10];
    uint32_t count = 0;
    do {
        digits[count++] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    for (; width > count; width--)
        put(p, padding);
    while (count)
        put(p, digits[--count]);
}

void pen_signed(pen *p, int32_t number)
{
    if (number)
        put(p, number < 0 ? '-' : '+');
    pen_number(p, (uint32_t)(number < 0 ? -number : number), 0, ' ');
}

void pen_time(pen *p, uint32_t ms)
{
    pen_number(p, ms / 60000, 3, ' ');
    put(p, ':');
    pen_number(p, ms / 1000 % 60, 2, '0');
    put(p, '.');
    pen_number(p, ms / 100 % 10, 1, '0');
}

void pen_bar(pen *p, uint32_t filled, uint32_t width)
{
    for (uint32_t i = 0; i < width; i++)
        pen_text(p, i < filled ? GLYPH_BAR : GLYPH_DOT);
}
