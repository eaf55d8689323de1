#include "soundtest/ps1/video.h"

#include "soundtest/common/font.h"
#include "soundtest/common/platform.h"
#include "soundtest/ps1/system.h"

#define GPU_DATA PORT32(0x810)
#define GPU_CONTROL PORT32(0x814) // reads as the status

enum { GPU_IS_PAL = 1 << 20, GPU_READY = 1 << 26 };

// Commands, which go in the top byte of a word.
enum {
    CONTROL_RESET = 0x00,
    CONTROL_DROP_COMMANDS = 0x01,
    CONTROL_DISPLAY_ON = 0x03,
    CONTROL_HORIZONTAL_RANGE = 0x06,
    CONTROL_VERTICAL_RANGE = 0x07,
    CONTROL_MODE = 0x08,
    DRAW_CLEAR_CACHE = 0x01,
    DRAW_RECTANGLE = 0x60,
    DRAW_SPRITE = 0x64,
    DRAW_UPLOAD = 0xA0,
    DRAW_MODE = 0xE1,
    DRAW_AREA_END = 0xE4,
};

enum {
    MODE_320_WIDE = 1,
    MODE_PAL = 1 << 3,
    TEXTURE_16_BIT = 2 << 7,
    DRAW_ON_DISPLAY = 1 << 10,
    WHITE_TEXEL = 0x7FFF, // zero is transparent

    WIDTH = 320,
    HEIGHT = 240,
    FIRST_DOT = 0x260, // in GPU clocks, eight a pixel
    NTSC_MIDDLE_LINE = 0x88,
    PAL_MIDDLE_LINE = 0xA3,
    LEFT = (WIDTH - SCREEN_COLUMNS * FONT_CELL_WIDTH) / 2,
    TOP = (HEIGHT - SCREEN_ROWS * FONT_CELL_HEIGHT) / 2,

    // The font's sheet is beside the picture.
    SHEET_COLUMNS = 32,
    SHEET_WIDTH = SHEET_COLUMNS * FONT_CELL_WIDTH,
    SHEET_HEIGHT = FONT_END / SHEET_COLUMNS * FONT_CELL_HEIGHT,
    SHEET_PAGE = WIDTH / 64,
};

static screen shown;
static volatile uint32_t vblanks, vblank_clock;
static uint32_t frame_clock;

static uint32_t command(uint32_t code, uint32_t argument)
{
    return code << 24 | argument;
}

static uint32_t point(uint32_t x, uint32_t y)
{
    return y << 16 | x;
}

static void start_drawing(uint32_t code, uint32_t argument)
{
    enum { PATIENCE_READS = 50000 }; // many times what clearing the screen takes
    uint32_t reads = PATIENCE_READS;
    while (reads && !(GPU_CONTROL & GPU_READY))
        reads--;
    if (!reads)
        GPU_CONTROL = command(CONTROL_DROP_COMMANDS, 0);
    GPU_DATA = command(code, argument);
}

static uint32_t gpu_colour(uint32_t rgb)
{
    return rgb >> 16 | (rgb & 0xFF00) | (rgb & 0xFF) << 16;
}

static void clear(uint32_t corner, uint32_t size)
{
    start_drawing(DRAW_RECTANGLE, gpu_colour(PAPER_COLOUR));
    GPU_DATA = corner;
    GPU_DATA = size;
}

static uint32_t sheet_texel(uint32_t x, uint32_t y)
{
    uint32_t character = y / FONT_CELL_HEIGHT * SHEET_COLUMNS + x / FONT_CELL_WIDTH;
    return font_pixel(character, x % FONT_CELL_WIDTH, y % FONT_CELL_HEIGHT) ? WHITE_TEXEL : 0;
}

static void upload_font(void)
{
    start_drawing(DRAW_UPLOAD, 0);
    GPU_DATA = point(WIDTH, 0);
    GPU_DATA = point(SHEET_WIDTH, SHEET_HEIGHT);
    for (uint32_t y = 0; y < SHEET_HEIGHT; y++) {
        for (uint32_t x = 0; x < SHEET_WIDTH; x += 2)
            GPU_DATA = sheet_texel(x, y) | sheet_texel(x + 1, y) << 16;
    }
    start_drawing(DRAW_CLEAR_CACHE, 0);
}

static void on_vblank(void)
{
    vblank_clock = system_clock();
    vblanks++;
}

void video_start(void)
{
    bool is_pal = GPU_CONTROL & GPU_IS_PAL;
    uint32_t middle = is_pal ? PAL_MIDDLE_LINE : NTSC_MIDDLE_LINE;
    GPU_CONTROL = command(CONTROL_RESET, 0);
    GPU_CONTROL = command(CONTROL_MODE, MODE_320_WIDE | (is_pal ? MODE_PAL : 0));
    GPU_CONTROL = command(CONTROL_HORIZONTAL_RANGE, FIRST_DOT | (FIRST_DOT + WIDTH * 8) << 12);
    GPU_CONTROL =
        command(CONTROL_VERTICAL_RANGE, (middle - HEIGHT / 2) | (middle + HEIGHT / 2) << 10);
    start_drawing(DRAW_MODE, SHEET_PAGE | TEXTURE_16_BIT | DRAW_ON_DISPLAY);
    start_drawing(DRAW_AREA_END, (WIDTH - 1) | (HEIGHT - 1) << 10);
    clear(point(0, 0), point(WIDTH, HEIGHT));
    upload_font();
    GPU_CONTROL = command(CONTROL_DISPLAY_ON, 0);
    frame_clock = system_clock();
    system_on_interrupt(INTERRUPT_VBLANK, on_vblank);
}

static void draw_cell(screen_cell cell, uint32_t column, uint32_t row)
{
    uint32_t corner = point(LEFT + column * FONT_CELL_WIDTH, TOP + row * FONT_CELL_HEIGHT);
    uint32_t size = point(FONT_CELL_WIDTH, FONT_CELL_HEIGHT);
    clear(corner, size);
    // A tint of 0x80 leaves a texel as it is.
    start_drawing(DRAW_SPRITE, gpu_colour(INK_COLOURS[cell.ink]) >> 1 & 0x7F7F7F);
    GPU_DATA = corner;
    GPU_DATA = cell.character % SHEET_COLUMNS * FONT_CELL_WIDTH |
               cell.character / SHEET_COLUMNS * FONT_CELL_HEIGHT << 8;
    GPU_DATA = size;
}

void platform_show(const screen *text)
{
    screen_draw_changes(&shown, text, draw_cell);
}

uint32_t platform_next_frame(void)
{
    static uint32_t remainder;
    // Without a picture the sound still goes on, at about 25 ticks a second.
    uint32_t seen = vblanks;
    for (uint32_t turn = 0; turn < 40 * IDLES_PER_MS && vblanks == seen; turn++)
        system_idle();
    uint32_t clocks = (vblanks == seen ? system_clock() : vblank_clock) - frame_clock;
    if ((int32_t)clocks < 0) // that blank came just before the last such reading
        clocks = 0;
    frame_clock += clocks;
    uint32_t fraction = clocks % RATIO_CLOCKS * RATIO_MICROSECONDS + remainder;
    remainder = fraction % RATIO_CLOCKS;
    return clocks / RATIO_CLOCKS * RATIO_MICROSECONDS + fraction / RATIO_CLOCKS;
}

void platform_print(const char *text)
{
    system_print(text);
}
