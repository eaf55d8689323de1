// Keyon in a KallistiOS game: an effect, and music that streams from a file.
#include "sounds.h" // written by keyon build

#include <dc/biosfont.h>
#include <dc/maple.h>
#include <dc/maple/controller.h>
#include <dc/video.h>
#include <keyon/kos.h>
#include <kos/thread.h>
#include <stdio.h>

enum { WIDTH = 640, FRAME_MS = 16, VOLUME_STEP = KEYON_UNITY / 4, FADE_MS = 500 };

static keyon audio;
static uint32_t tables[SOUNDS_TABLE_WORDS], stream_memory[SOUNDS_STREAM_WORDS];

static keyon_result start_sound(void)
{
    keyon_config config = {.tables = tables, .table_words = SOUNDS_TABLE_WORDS};
    keyon_stream_config streams = {.memory = stream_memory, .words = SOUNDS_STREAM_WORDS};
    keyon_result result = keyon_kos_init(&audio, &config);
    if (result == KEYON_OK)
        result = keyon_enable_streams(&audio, &streams);
    if (result == KEYON_OK)
        result = keyon_kos_open_directory(&audio, "/rd");
    if (result == KEYON_OK)
        result = keyon_kos_load_bank(&audio, BANKFILE_SOUNDS);
    return result;
}

static uint32_t new_presses(void)
{
    static uint32_t were_held;
    maple_device_t *pad = maple_enum_type(0, MAPLE_FUNC_CONTROLLER);
    const cont_state_t *state = pad ? maple_dev_status(pad) : NULL;
    uint32_t held = state ? state->buttons : 0;
    uint32_t pressed = held & ~were_held;
    were_held = held;
    return pressed;
}

static void play(uint32_t pressed)
{
    if (pressed & CONT_A)
        keyon_play(&audio, SND_JUMP, NULL);
    if (pressed & (CONT_DPAD_LEFT | CONT_DPAD_RIGHT)) {
        int32_t step = pressed & CONT_DPAD_LEFT ? -VOLUME_STEP : VOLUME_STEP;
        keyon_set_bus_volume(&audio, BUS_MUSIC, keyon_get_bus_volume(&audio, BUS_MUSIC) + step);
    }
}

int main(void)
{
    keyon_result result = start_sound();
    printf("Sound: %s\n", keyon_result_text(result));
    if (result != KEYON_OK)
        return 1;
    bfont_draw_str(vram_s + 48 * WIDTH + 48, WIDTH, true,
                   "A: jump  Left, right: music  Start: end");

    keyon_handle music = keyon_play(&audio, SND_THEME, NULL);
    for (uint32_t pressed; !((pressed = new_presses()) & CONT_START); thd_sleep(FRAME_MS))
        play(pressed);

    keyon_stop(&audio, music, FADE_MS);
    thd_sleep(FADE_MS);
    keyon_kos_shutdown(&audio);
    return 0;
}
