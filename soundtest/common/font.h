// The sound test's font: ASCII and a few symbols, five pixels wide and eight high.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A cell includes the gaps between characters and between rows.
enum { FONT_CELL_WIDTH = 6, FONT_CELL_HEIGHT = 9, FONT_FIRST = 24, FONT_END = 128 };

// Symbols that stand below the space.
#define GLYPH_CROSS "\030"
#define GLYPH_CIRCLE "\031"
#define GLYPH_SQUARE "\032"
#define GLYPH_TRIANGLE "\033"
#define GLYPH_PLAYING "\034"
#define GLYPH_PAUSED "\035"
#define GLYPH_BAR "\036"
#define GLYPH_DOT "\037"

// Whether a pixel of the character's cell is set. Characters outside the font are blank.
bool font_pixel(uint32_t character, uint32_t x, uint32_t y);
