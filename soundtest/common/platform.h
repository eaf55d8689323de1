// What a console supplies to the sound test: a grid of text, buttons, time and a place to save.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// At the font's own size the grid is 288 by 207 pixels, which a television shows whole of 320 by
// 240.
enum { SCREEN_COLUMNS = 48, SCREEN_ROWS = 23 };

typedef enum ink { INK_PLAIN, INK_DIM, INK_TITLE, INK_CHOSEN, INK_LIVE, INK_ALERT, INK_COUNT } ink;

// As 0xRRGGBB.
extern const uint32_t INK_COLOURS[INK_COUNT];
enum { PAPER_COLOUR = 0x101828 };

typedef struct screen_cell {
    uint8_t character; // see font.h; 0 is a blank
    uint8_t ink;
} screen_cell;

typedef struct screen {
    screen_cell cells[SCREEN_ROWS][SCREEN_COLUMNS];
} screen;

// Draws the cells of `text` that differ from `shown`, and brings that up to date.
void screen_draw_changes(screen *shown, const screen *text,
                         void (*draw)(screen_cell cell, uint32_t column, uint32_t row));

enum {
    BUTTON_UP = 1 << 0,
    BUTTON_DOWN = 1 << 1,
    BUTTON_LEFT = 1 << 2,
    BUTTON_RIGHT = 1 << 3,
    BUTTON_PLAY = 1 << 4,          // the lower face button
    BUTTON_STOP = 1 << 5,          // the right one
    BUTTON_PAUSE = 1 << 6,         // the left one
    BUTTON_OPTION = 1 << 7,        // the upper one
    BUTTON_PREVIOUS_PAGE = 1 << 8, // the left shoulder
    BUTTON_NEXT_PAGE = 1 << 9,     // the right shoulder
};

// What the help line calls the buttons, in at most six characters each.
typedef struct platform_labels {
    const char *play, *stop, *pause, *option, *pages;
} platform_labels;

extern const platform_labels PLATFORM_LABELS;

// Waits for the next video frame, and returns the microseconds since it last returned.
uint32_t platform_next_frame(void);
// The buttons that are down.
uint32_t platform_buttons(void);
// Called every frame. Few cells change from one to the next, so draw only those.
void platform_show(const screen *text);
// To the debug console, if there is one.
void platform_print(const char *text);

// A machine with nowhere to save returns PLATFORM_NO_STORE.
typedef enum platform_store_result {
    PLATFORM_STORE_OK,
    PLATFORM_NO_STORE,
    PLATFORM_STORE_ABSENT,
    PLATFORM_STORE_EMPTY, // it holds nothing of ours
    PLATFORM_STORE_FULL,
    PLATFORM_STORE_UNFORMATTED,
    PLATFORM_STORE_DAMAGED,
} platform_store_result;

// Both may take many frames, and call `each_frame` in every one so that the sound goes on.
// `*size` is the room in `record` and becomes the size of what was saved.
platform_store_result platform_load(void *record, uint32_t *size, void (*each_frame)(void));
platform_store_result platform_save(const void *record, uint32_t size, void (*each_frame)(void));
