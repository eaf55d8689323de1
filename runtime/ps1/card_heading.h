// The first two frames of a one-block memory-card file: its title and its icon.
#pragma once

#include <stdint.h>

enum { KEYON_CARD_TITLE_CHARACTERS = 32 };

typedef struct keyon_card_heading {
    uint8_t magic[2], icon_kind, blocks;
    uint8_t title[KEYON_CARD_TITLE_CHARACTERS][2];
    uint8_t unused[28];
    uint16_t palette[16];
    uint8_t icon[128];
} keyon_card_heading;

// The card manager shows full-width Shift-JIS.
static inline uint32_t keyon_card_character(char c)
{
    if (c >= '0' && c <= '9')
        return 0x824Fu + (uint32_t)(c - '0');
    if (c >= 'A' && c <= 'Z')
        return 0x8260u + (uint32_t)(c - 'A');
    return c >= 'a' && c <= 'z' ? 0x8281u + (uint32_t)(c - 'a') : 0x8140u;
}

// The title is `prefix` and then `name`, with a space for all but letters and digits.
static inline void keyon_make_card_heading(keyon_card_heading *heading, const char *prefix,
                                           const char *name)
{
    enum { ONE_ICON = 0x11, NAVY = 0x9462, GOLD = 0x2B5F };
    // Two quavers; bit 15 is the leftmost pixel.
    static const uint16_t ROWS[16] = {0x0000, 0x003C, 0x03FC, 0x07CC, 0x060C, 0x060C,
                                      0x060C, 0x060C, 0x060C, 0x063C, 0x1E7C, 0x3E7C,
                                      0x3E38, 0x1C00, 0x0000, 0x0000};
    *heading = (keyon_card_heading){
        .magic = {'S', 'C'}, .icon_kind = ONE_ICON, .blocks = 1, .palette = {NAVY, GOLD}};
    for (uint32_t i = 0; i < KEYON_CARD_TITLE_CHARACTERS && (*prefix || *name); i++) {
        uint32_t code = keyon_card_character(*prefix ? *prefix++ : *name++);
        heading->title[i][0] = code >> 8;
        heading->title[i][1] = code & 0xFF;
    }
    for (int pixel = 0; pixel < 256; pixel++)
        heading->icon[pixel / 2] |= (ROWS[pixel / 16] >> (15 - pixel % 16) & 1) << pixel % 2 * 4;
}
