// The menu's pages of what a player could set: bus volumes and the ambience.
#include "common/arithmetic.h"
#include "soundtest/common/font.h"
#include "soundtest/common/menu.h"

enum { NAME_WIDTH = 14, VOLUME_STEP = 5, CROSSFADE_MS = 1000 };

static uint32_t count_buses(const menu *m)
{
    return m->test->payload->buses.count;
}

static int32_t bus_percent(const menu *m, uint32_t row)
{
    return (keyon_get_bus_volume(m->audio, KEYON_BUS(row)) * 100 + KEYON_UNITY / 2) / KEYON_UNITY;
}

static void draw_bus(menu *m, uint32_t row, pen *p)
{
    const payload *from = m->test->payload;
    bool is_muted = keyon_get_bus_muted(m->audio, KEYON_BUS(row));
    uint32_t percent = (uint32_t)bus_percent(m, row);
    pen_field(p, payload_text(from, PAYLOAD_ITEMS(uint32_t, from, buses)[row]), NAME_WIDTH);
    pen_number(p, percent, 4, ' ');
    pen_text(p, "% ");
    p->ink = is_muted ? INK_DIM : INK_LIVE;
    pen_bar(p, percent / VOLUME_STEP, 100 / VOLUME_STEP);
    p->ink = INK_ALERT;
    pen_text(p, is_muted ? " muted" : "");
}

static void press_bus(menu *m, uint32_t row, uint32_t buttons)
{
    keyon *audio = m->audio;
    int32_t change = menu_direction(buttons) * VOLUME_STEP;
    if (change)
        keyon_set_bus_volume(audio, KEYON_BUS(row),
                             menu_from_percent(keyon_clamp(bus_percent(m, row) + change, 0, 100)));
    if (buttons & BUTTON_PLAY)
        keyon_set_bus_muted(audio, KEYON_BUS(row), !keyon_get_bus_muted(audio, KEYON_BUS(row)));
    if (buttons & BUTTON_STOP)
        keyon_stop(audio, KEYON_BUS(row), 0);
    if (buttons & BUTTON_OPTION)
        menu_save_settings(m);
}

const menu_page BUSES_PAGE = {
    .title = "Buses",
    .help = {.play = "mute", .stop = "stop its sounds", .option = "save settings"},
    .count_rows = count_buses,
    .draw_row = draw_bus,
    .press = press_bus,
};

// The first row is "off", so a row is an AMBIENCE_ ID.
static uint32_t count_ambiences(const menu *m)
{
    return m->test->payload->ambiences.count + 1;
}

static void draw_ambience(menu *m, uint32_t row, pen *p)
{
    const payload *from = m->test->payload;
    const char *name =
        row ? payload_text(from, PAYLOAD_ITEMS(uint32_t, from, ambiences)[row - 1]) : "off";
    pen_field(p, name, SCREEN_COLUMNS - 11);
    p->ink = INK_LIVE;
    pen_text(p, keyon_get_ambience(m->audio) == row ? GLYPH_PLAYING " chosen" : "");
}

static void press_ambience(menu *m, uint32_t row, uint32_t buttons)
{
    if (buttons & BUTTON_PLAY)
        keyon_select_ambience(m->audio, row, CROSSFADE_MS);
    if (buttons & BUTTON_STOP)
        keyon_toggle_ambience(m->audio, CROSSFADE_MS);
    if (buttons & BUTTON_OPTION)
        menu_save_settings(m);
}

const menu_page AMBIENCE_PAGE = {
    .title = "Ambience",
    .help = {.play = "choose", .stop = "off or on", .option = "save settings"},
    .count_rows = count_ambiences,
    .draw_row = draw_ambience,
    .press = press_ambience,
};
