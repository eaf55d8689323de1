#include "soundtest/common/platform.h"

const uint32_t INK_COLOURS[INK_COUNT] = {
    [INK_PLAIN] = 0xC8D0D8,  [INK_DIM] = 0x7888A0,  [INK_TITLE] = 0x70C0F8,
    [INK_CHOSEN] = 0xF8D858, [INK_LIVE] = 0x68E090, [INK_ALERT] = 0xF88070,
};

void screen_draw_changes(screen *shown, const screen *text,
                         void (*draw)(screen_cell cell, uint32_t column, uint32_t row))
{
    for (uint32_t row = 0; row < SCREEN_ROWS; row++) {
        for (uint32_t column = 0; column < SCREEN_COLUMNS; column++) {
            screen_cell cell = text->cells[row][column], *old = &shown->cells[row][column];
            if (cell.character != old->character || cell.ink != old->ink) {
                draw(cell, column, row);
                *old = cell;
            }
        }
    }
}
