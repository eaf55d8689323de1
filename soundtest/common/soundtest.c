#include "soundtest/common/soundtest.h"

#include "common/arithmetic.h"
#include "soundtest/common/menu.h"
#include "soundtest/common/overview.h"

static soundtest *running;
static screen text;
static uint32_t now_ms, spare_us;

static uint32_t await_frame(void)
{
    uint32_t elapsed_us = platform_next_frame();
    spare_us += elapsed_us;
    now_ms += spare_us / 1000;
    spare_us %= 1000;
    return elapsed_us;
}

static void tick(uint32_t elapsed_us)
{
    if (running->each_frame)
        running->each_frame();
    keyon_tick(running->player.audio, elapsed_us);
}

void soundtest_next_frame(void)
{
    tick(await_frame());
}

void soundtest_fail(const char *what, keyon_result why)
{
    const char *parts[] = {what, ": ", keyon_result_text(why)};
    pen p = pen_at(&text, 0, SCREEN_ROWS / 2, INK_ALERT);
    platform_print("@FAILED ");
    for (uint32_t i = 0; i < KEYON_COUNT_OF(parts); i++) {
        pen_text(&p, parts[i]);
        platform_print(parts[i]);
    }
    platform_show(&text);
    for (platform_print("\n@END\n");;)
        platform_next_frame();
}

static void draw_scene(const soundtest *test)
{
    enum { BAR_WIDTH = 24 };
    uint32_t length_ms = test->payload->scene_ms, done_ms = keyon_min(now_ms, length_ms);
    overview_start_screen(test, &text);
    pen p = pen_at(&text, 0, 2, INK_PLAIN);
    pen_text(&p, "Scene");
    pen_time(&p, done_ms);
    pen_text(&p, " ");
    p.ink = INK_LIVE;
    pen_bar(&p, length_ms ? done_ms * BAR_WIDTH / length_ms : BAR_WIDTH, BAR_WIDTH);
    p.ink = INK_DIM;
    pen_time(&p, length_ms);
    overview_draw_counters(test, &text, MENU_FIRST_ROW);
    p = pen_at(&text, 0, SCREEN_ROWS - 1, INK_ALERT);
    pen_text(&p, test->notice ? test->notice : "");
    platform_show(&text);
}

_Noreturn static void run_scene(soundtest *test)
{
    draw_scene(test);
    platform_next_frame(); // the time so far was not the scene's
    now_ms = spare_us = 0;
    for (uint32_t elapsed_us = 0; now_ms < test->payload->scene_ms; elapsed_us = await_frame()) {
        scene_player_run(&test->player, now_ms);
        tick(elapsed_us);
        draw_scene(test);
    }
    draw_scene(test);
    overview_print_counters(test);
    for (platform_print("@END\n");;)
        soundtest_next_frame();
}

_Noreturn static void run_menu(soundtest *test)
{
    static menu state;
    menu_start(&state, test);
    for (;;) {
        soundtest_next_frame();
        menu_update(&state, platform_buttons());
    }
}

void soundtest_run(soundtest *test)
{
    static machine_file files[1 + PAYLOAD_MOST_BANKS];
    const payload *from = test->payload;
    files[0] = (machine_file){(const uint8_t *)payload_manifest(from), sizeof(preview_manifest)};
    for (uint32_t i = 0; i < from->banks.count; i++) {
        const payload_bank *bank = PAYLOAD_ITEMS(payload_bank, from, banks) + i;
        files[1 + i] =
            (machine_file){(const uint8_t *)payload_text(from, bank->offset), bank->size};
    }
    test->player.files = files;
    test->player.events = PAYLOAD_ITEMS(scene_event, from, events);
    test->player.event_count = from->events.count;
    running = test;
    keyon_result result = scene_player_start(&test->player);
    if (result != KEYON_OK)
        soundtest_fail("The first banks", result);
    if (from->has_scene)
        run_scene(test);
    run_menu(test);
}
