// The menu's list of sounds, with a volume, pitch and pan to try them at.
#include "common/arithmetic.h"
#include "soundtest/common/font.h"
#include "soundtest/common/menu.h"

enum { NAME_WIDTH = 35 };

static const struct control {
    const char *name, *unit;
    keyon_property property;
    int32_t least, most, step;
} CONTROLS[MENU_CONTROLS] = {
    {"Volume ", "%", KEYON_VOLUME, 0, 100, 5},
    {"Pitch ", "ct", KEYON_PITCH, -2400, 2400, 50},
    {"Pan ", "%", KEYON_PAN, -100, 100, 10},
};

static const payload_sound *sound_in(const menu *m, uint32_t row)
{
    return PAYLOAD_ITEMS(payload_sound, m->test->payload, sounds) + row;
}

static int32_t control_value(const menu *m, uint32_t control)
{
    int32_t shown = m->controls[control];
    return CONTROLS[control].property == KEYON_PITCH ? shown : menu_from_percent(shown);
}

static bool is_live(keyon_state state)
{
    return state == KEYON_PENDING || state == KEYON_PLAYING || state == KEYON_PAUSED;
}

static uint32_t count_rows(const menu *m)
{
    return m->test->payload->sounds.count;
}

// Of the newest live playing of the row's sound.
static keyon_status status_of(menu *m, uint32_t row)
{
    keyon_status status = {.state = KEYON_ENDED};
    for (uint32_t i = 0; i < MENU_REMEMBERED && !is_live(status.state); i++) {
        if (m->playing[i].handle && m->playing[i].row == row)
            keyon_get_status(m->audio, m->playing[i].handle, &status);
    }
    return status;
}

static void draw_row(menu *m, uint32_t row, pen *p)
{
    pen_field(p, payload_text(m->test->payload, sound_in(m, row)->name), NAME_WIDTH);
    keyon_status status = status_of(m, row);
    p->ink = is_live(status.state) ? INK_LIVE : INK_ALERT;
    if (is_live(status.state)) {
        pen_text(p, status.state == KEYON_PAUSED ? "  " GLYPH_PAUSED : "  " GLYPH_PLAYING);
        pen_time(p, status.position_ms);
    } else if (status.state != KEYON_ENDED) {
        pen_text(p, status.state == KEYON_STOLEN ? "     stolen" : "    refused");
    }
}

static void draw_controls(menu *m, pen *p)
{
    for (uint32_t i = 0; i < MENU_CONTROLS; i++) {
        p->ink = i == m->control ? INK_CHOSEN : INK_DIM;
        pen_text(p, i == m->control ? "<" : " ");
        pen_text(p, CONTROLS[i].name);
        if (CONTROLS[i].least < 0)
            pen_signed(p, m->controls[i]);
        else
            pen_number(p, (uint32_t)m->controls[i], 0, ' ');
        pen_text(p, CONTROLS[i].unit);
        pen_text(p, i == m->control ? "> " : "  ");
    }
}

// The newest comes first. It displaces the oldest that is over, so a loop is never forgotten.
static void remember(menu *m, uint32_t row, keyon_handle handle)
{
    uint32_t last = MENU_REMEMBERED - 1;
    while (last > 0 && is_live(keyon_get_status(m->audio, m->playing[last].handle, NULL)))
        last--;
    for (; last > 0; last--)
        m->playing[last] = m->playing[last - 1];
    m->playing[0] = (struct menu_playing){row, handle};
}

static void play(menu *m, uint32_t row)
{
    keyon_result loaded = scene_player_fetch(&m->test->player, sound_in(m, row)->id);
    if (loaded != KEYON_OK) {
        menu_alert(m, keyon_result_text(loaded));
        return;
    }
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.volume = control_value(m, 0);
    options.pitch = control_value(m, 1);
    options.pan = control_value(m, 2);
    remember(m, row, keyon_play(m->audio, sound_in(m, row)->id, &options));
}

static void press(menu *m, uint32_t row, uint32_t buttons)
{
    keyon *audio = m->audio;
    if (buttons & BUTTON_OPTION)
        m->control = (m->control + 1) % MENU_CONTROLS;
    const struct control *control = &CONTROLS[m->control];
    int32_t *value = &m->controls[m->control], change = menu_direction(buttons) * control->step;
    *value = keyon_clamp(*value + change, control->least, control->most);

    keyon_state state = status_of(m, row).state;
    if ((buttons & BUTTON_STOP) && !is_live(state))
        keyon_stop(audio, KEYON_BUS_MASTER, 0);
    for (uint32_t i = 0; i < MENU_REMEMBERED; i++) {
        keyon_handle handle = m->playing[i].handle;
        if (!handle || m->playing[i].row != row)
            continue;
        if (change)
            keyon_set(audio, handle, control->property, control_value(m, m->control));
        if (buttons & BUTTON_STOP)
            keyon_stop(audio, handle, 0);
        if (buttons & BUTTON_PAUSE)
            (state == KEYON_PAUSED ? keyon_resume : keyon_pause)(audio, handle);
    }
    if (buttons & BUTTON_PLAY)
        play(m, row);
}

const menu_page SOUNDS_PAGE = {
    .title = "Sounds",
    .help = {"play", "stop (again: all)", "pause", "control"},
    .count_rows = count_rows,
    .draw_row = draw_row,
    .draw_rest = draw_controls,
    .press = press,
};
