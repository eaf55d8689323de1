// All of the game's sound logic. It is the same on the PlayStation, the Dreamcast and the desktop.
#include "game.h"

#include "castaway.h"
#include "soundtest/common/platform.h"

enum { CROSSFADE_MS = 1500, STEP_US = 400000, GULL_US = 7000000, FLIGHT_MS = 6000 };

static struct {
    uint32_t buttons;
    uint32_t since_step_us, since_gull_us;
    keyon_handle plane;
    bool is_christmas;
} game;

keyon_result game_start(keyon *audio, keyon_config config, const void *bank, size_t bank_size)
{
    static uint32_t tables[CASTAWAY_TABLE_WORDS];
    config.tables = tables;
    config.table_words = CASTAWAY_TABLE_WORDS;
    keyon_result result = keyon_init(audio, &config);
    if (result == KEYON_OK)
        result = keyon_load_bank(audio, bank, bank_size);
    if (result == KEYON_OK)
        result = keyon_select_ambience(audio, AMBIENCE_OCEAN, CROSSFADE_MS);
    return result;
}

// A few calls set up the whole flight; the driver does the moving.
static void fly_past(keyon *audio)
{
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.pan = KEYON_LEFT;
    options.pitch = 150;
    options.fade_in_ms = FLIGHT_MS / 2;
    game.plane = keyon_play(audio, SND_PLANE, &options);
    keyon_fade(audio, game.plane, KEYON_PAN, KEYON_RIGHT, FLIGHT_MS);
    keyon_fade(audio, game.plane, KEYON_PITCH, -150, FLIGHT_MS);
}

static void watch_the_sky(keyon *audio, uint32_t elapsed_us)
{
    keyon_status plane;
    if (game.plane && keyon_get_status(audio, game.plane, &plane) == KEYON_PLAYING &&
        plane.properties[KEYON_PAN] > 0) {
        keyon_stop(audio, game.plane, FLIGHT_MS / 2);
        game.plane = KEYON_NO_HANDLE;
    }
    game.since_gull_us += elapsed_us;
    if (game.since_gull_us >= GULL_US && keyon_get_ambience(audio) == AMBIENCE_OCEAN) {
        game.since_gull_us = 0;
        keyon_play(audio, SND_GULL, NULL);
    }
}

static void walk(keyon *audio, uint32_t buttons, uint32_t elapsed_us)
{
    game.since_step_us += game.since_step_us < STEP_US ? elapsed_us : 0;
    if (!(buttons & (BUTTON_LEFT | BUTTON_RIGHT)) || game.since_step_us < STEP_US)
        return;
    game.since_step_us = 0;
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.pan = (buttons & BUTTON_LEFT ? KEYON_LEFT : KEYON_RIGHT) / 3;
    keyon_play(audio, SND_STEP, &options);
}

static void obey(keyon *audio, uint32_t pressed)
{
    if (pressed & (BUTTON_UP | BUTTON_DOWN)) {
        game.is_christmas = false;
        keyon_step_ambience(audio, pressed & BUTTON_DOWN ? 1 : -1, CROSSFADE_MS);
    }
    if (pressed & BUTTON_STOP)
        keyon_toggle_ambience(audio, 0);
    if (pressed & BUTTON_OPTION) {
        game.is_christmas = !game.is_christmas;
        keyon_tag_ambience(audio, game.is_christmas ? TAG_CHRISTMAS : KEYON_NO_TAG, CROSSFADE_MS);
    }
    if (pressed & BUTTON_PLAY)
        keyon_play(audio, SND_THUNDER, NULL);
    if (pressed & BUTTON_PAUSE && !game.plane)
        fly_past(audio);
}

static void write_row(screen *text, int row, ink colour, const char *label, const char *meaning)
{
    enum { LABEL_COLUMN = 6, MEANING_COLUMN = 20 };
    for (int column = 0; column < SCREEN_COLUMNS; column++) {
        const char **next = column < MEANING_COLUMN ? &label : &meaning;
        bool has_letter = column >= LABEL_COLUMN && **next;
        text->cells[row][column] = (screen_cell){has_letter ? *(*next)++ : 0, colour};
    }
}

static void draw(keyon *audio)
{
    static const char *const AMBIENCES[] = {[KEYON_AMBIENCE_OFF] = "off",
                                            [AMBIENCE_OCEAN] = "ocean",
                                            [AMBIENCE_CALM] = "calm",
                                            [AMBIENCE_STORMY] = "stormy"};
    static screen text;
    uint32_t ambience = keyon_get_ambience(audio);
    write_row(&text, 3, INK_TITLE, "CASTAWAY", "");
    write_row(&text, 6, INK_LIVE, "Ambience",
              ambience && game.is_christmas ? "Christmas" : AMBIENCES[ambience]);
    write_row(&text, 10, INK_PLAIN, "Up, down", "change the weather");
    write_row(&text, 11, INK_PLAIN, "Left, right", "walk");
    write_row(&text, 12, INK_PLAIN, PLATFORM_LABELS.play, "thunder");
    write_row(&text, 13, INK_PLAIN, PLATFORM_LABELS.pause, "a plane");
    write_row(&text, 14, INK_PLAIN, PLATFORM_LABELS.stop, "ambience on or off");
    write_row(&text, 15, INK_PLAIN, PLATFORM_LABELS.option, "Christmas");
    platform_show(&text);
}

void game_run_frame(keyon *audio)
{
    uint32_t elapsed_us = platform_next_frame(), buttons = platform_buttons();
    obey(audio, buttons & ~game.buttons);
    game.buttons = buttons;
    walk(audio, buttons, elapsed_us);
    watch_the_sky(audio, elapsed_us);
    keyon_tick(audio, elapsed_us);
    draw(audio);
}
