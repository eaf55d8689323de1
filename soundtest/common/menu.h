// The sound test's menu: pages of rows, worked by the pad.
#pragma once

#include "soundtest/common/pen.h"
#include "soundtest/common/soundtest.h"

enum { MENU_PAGES = 4, MENU_CONTROLS = 3, MENU_REMEMBERED = 32, MENU_FIRST_ROW = 4 };

typedef struct menu_page menu_page;

typedef struct menu {
    soundtest *test;
    keyon *audio;
    uint32_t page;
    uint32_t chosen[MENU_PAGES];
    uint32_t held, frames_held;
    const char *message;
    bool message_is_alert;

    // The page of sounds:
    uint32_t control;
    int32_t controls[MENU_CONTROLS];
    struct menu_playing {
        uint32_t row;
        keyon_handle handle;
    } playing[MENU_REMEMBERED];

    screen text;
} menu;

// What the buttons do, for the help line; NULL for one that does nothing.
typedef struct menu_help {
    const char *play, *stop, *pause, *option;
} menu_help;

// All but the title and `count_rows` are optional.
struct menu_page {
    const char *title;
    menu_help help;
    uint32_t (*count_rows)(const menu *m);
    void (*draw_row)(menu *m, uint32_t row, pen *p);
    void (*draw_rest)(menu *m, pen *footer);
    void (*press)(menu *m, uint32_t row, uint32_t buttons);
};

extern const menu_page SOUNDS_PAGE, BUSES_PAGE, AMBIENCE_PAGE;

// Restores the saved settings, which takes some frames.
void menu_start(menu *m, soundtest *test);
// One frame's input, and then its picture.
void menu_update(menu *m, uint32_t buttons);

// ---- For the pages

void menu_alert(menu *m, const char *message);
void menu_save_settings(menu *m);

// -1 for left and 1 for right.
static inline int32_t menu_direction(uint32_t buttons)
{
    return !!(buttons & BUTTON_RIGHT) - !!(buttons & BUTTON_LEFT);
}

// The menu counts volume and pan in percent.
static inline int32_t menu_from_percent(int32_t percent)
{
    return percent * KEYON_UNITY / 100;
}
