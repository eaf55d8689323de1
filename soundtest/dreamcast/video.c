// A 320 by 240 picture at 60 Hz, on a television or a VGA monitor.
#include "soundtest/dreamcast/system.h"

#include "dreamcast/registers.h"
#include "soundtest/common/font.h"
#include "soundtest/common/platform.h"

#define VIDEO(offset) REGISTER32(0xA05F8000 + (offset))
#define PIXELS ((volatile uint16_t *)0xA5000000)
#define PORT_A_CONTROL REGISTER32(0xFF80002C)
#define PORT_A_DATA REGISTER16(0xFF800030)
#define VIDEO_OUTPUT                                                                               \
    REGISTER32(0xA0700000 + AICA_ARM_CONTROL) // it shares the sound chip's register

enum {
    BORDER_COLOUR = 0x40,
    FRAME_FORMAT = 0x44,
    FRAME_ADDRESS = 0x50,
    FRAME_SIZE = 0x5C,
    BLANK_INTERRUPTS = 0xCC,
    SYNC_CONTROL = 0xD0,
    HORIZONTAL_BLANK = 0xD4,
    SYNC_TOTALS = 0xD8,
    VERTICAL_BLANK = 0xDC,
    OUTPUT_CONTROL = 0xE8,
    PICTURE_LEFT = 0xEC,
    PICTURE_TOP = 0xF0,
    SYNC_STATUS = 0x10C,
};

enum {
    FRAME_SHOWN = 1 << 0,
    FRAME_DOUBLE_LINES = 1 << 1,
    FRAME_RGB565 = 1 << 2,
    FRAME_VGA_CLOCK = 1 << 23,
    SYNC_GENERATED = 1 << 8,
    OUTPUT_USUAL = 0x160000,
    OUTPUT_DOUBLE_PIXELS = 1 << 8,
    SCANLINE_MASK = 0x3FF,

    CABLE_PINS_AS_INPUTS = 0xA0000,
    CABLE_SHIFT = 8,
    CABLE_MASK = 3 << CABLE_SHIFT,
    CABLE_VGA = 0,

    WIDTH = 320,
    HEIGHT = 240,
    LEFT = (WIDTH - SCREEN_COLUMNS * FONT_CELL_WIDTH) / 2,
    TOP = (HEIGHT - SCREEN_ROWS * FONT_CELL_HEIGHT) / 2,
};

typedef struct timing {
    uint32_t format, last_line, left, top, blank_start, blank_end;
} timing;

static const timing television = {0, 262, 164, 24, 263, 24};
static const timing monitor = {FRAME_VGA_CLOCK | FRAME_DOUBLE_LINES, 524, 172, 40, 520, 40};

static screen shown;
static uint32_t frame_clock;

static uint16_t rgb565(uint32_t rgb)
{
    return (uint16_t)((rgb >> 8 & 0xF800) | (rgb >> 5 & 0x07E0) | (rgb >> 3 & 0x001F));
}

void video_start(void)
{
    enum { LAST_CLOCK = 857, BLANK_END = 141, BLANK_START = 843 };
    PORT_A_CONTROL = (PORT_A_CONTROL & ~0xF0000U) | CABLE_PINS_AS_INPUTS;
    uint32_t cable = PORT_A_DATA & CABLE_MASK;
    const timing *mode = cable == CABLE_VGA ? &monitor : &television;
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
        PIXELS[i] = rgb565(PAPER_COLOUR);

    VIDEO(BORDER_COLOUR) = PAPER_COLOUR;
    VIDEO(FRAME_ADDRESS) = 0;
    VIDEO(FRAME_SIZE) = 1 << 20 | (HEIGHT - 1) << 10 | (WIDTH / 2 - 1); // no gap between lines
    VIDEO(SYNC_CONTROL) = SYNC_GENERATED;
    VIDEO(HORIZONTAL_BLANK) = BLANK_END << 16 | BLANK_START;
    VIDEO(VERTICAL_BLANK) = mode->blank_end << 16 | mode->blank_start;
    // They stay masked. But Flycast plugs in its pads at one of them, so it must be on a line.
    VIDEO(BLANK_INTERRUPTS) = mode->top << 16 | (mode->last_line - 2);
    VIDEO(SYNC_TOTALS) = mode->last_line << 16 | LAST_CLOCK;
    VIDEO(PICTURE_LEFT) = mode->left;
    VIDEO(PICTURE_TOP) = mode->top << 16 | mode->top;
    VIDEO(OUTPUT_CONTROL) = OUTPUT_USUAL | OUTPUT_DOUBLE_PIXELS;
    VIDEO(FRAME_FORMAT) = mode->format | FRAME_RGB565 | FRAME_SHOWN;
    VIDEO_OUTPUT = (VIDEO_OUTPUT & ~(uint32_t)CABLE_MASK) | cable;
    frame_clock = system_clock();
}

static void draw_cell(screen_cell cell, uint32_t column, uint32_t row)
{
    volatile uint16_t *line =
        PIXELS + (TOP + row * FONT_CELL_HEIGHT) * WIDTH + LEFT + column * FONT_CELL_WIDTH;
    uint16_t colour = rgb565(INK_COLOURS[cell.ink]);
    for (uint32_t y = 0; y < FONT_CELL_HEIGHT; y++, line += WIDTH) {
        for (uint32_t x = 0; x < FONT_CELL_WIDTH; x++)
            line[x] = font_pixel(cell.character, x, y) ? colour : rgb565(PAPER_COLOUR);
    }
}

void platform_show(const screen *text)
{
    screen_draw_changes(&shown, text, draw_cell);
}

uint32_t platform_next_frame(void)
{
    enum { SPINS_BETWEEN_LOOKS = 2000 };
    enum { CLOCKS = 25, MICROSECONDS = 2 }; // the same time, in lowest terms
    enum { PATIENCE = 1250000 };            // 100 ms, in case the picture has stopped
    uint32_t line = 0, start = system_clock();
    for (uint32_t before = 0; line >= before && system_clock() - start < PATIENCE;
         line = VIDEO(SYNC_STATUS) & SCANLINE_MASK) {
        before = line;
        // Emulators crawl if they are asked without a pause.
        for (uint32_t spin = 0; spin < SPINS_BETWEEN_LOOKS; spin++)
            __asm__ volatile("nop");
    }
    uint32_t units = (system_clock() - frame_clock) / CLOCKS;
    frame_clock += units * CLOCKS;
    return units * MICROSECONDS;
}
