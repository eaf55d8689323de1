// The checks that run Keyon's own driver, on the sounds of keyon.yaml.
#include "dreamcast/format.h"
#include "soundtest/check/dreamcast/chip.h"

typedef enum sound { BEEP, ECHOED, RINGING, HUM, LONG_HUM } sound;

enum {
    TICKS_DUE = KEYON_AICA_HEADER + offsetof(keyon_aica_header, ticks_due),
    TICKS_DONE = KEYON_AICA_HEADER + offsetof(keyon_aica_header, ticks_done),
};

// Runs `test` between starting the driver and stopping it. A driver that does not start fails.
static check_result with_driver(dreamcast_checker *checker,
                                check_result (*test)(dreamcast_checker *checker))
{
    const payload_bank *bank = PAYLOAD_ITEMS(payload_bank, checker->sounds, banks);
    if (keyon_init(&checker->audio, &checker->config) != KEYON_OK)
        return check_verdict(false);
    keyon_result loaded =
        keyon_load_bank(&checker->audio, payload_text(checker->sounds, bank->offset), bank->size);
    check_result result = loaded == KEYON_OK ? test(checker) : check_verdict(false);
    keyon_shutdown(&checker->audio);
    return result;
}

static keyon_handle play(dreamcast_checker *checker, sound which, int32_t pan, int32_t volume)
{
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.pan = pan;
    options.volume = volume;
    return keyon_play(&checker->audio,
                      PAYLOAD_ITEMS(payload_sound, checker->sounds, sounds)[which].id, &options);
}

// ---- The tick ----

// Waits for the next tick to fall due, and returns its number.
static uint32_t await_tick(void)
{
    enum { LOOK_US = 20, LOOKS = 4 * KEYON_AICA_TICK_US / LOOK_US };
    uint32_t first = ram_read(TICKS_DUE), now = first;
    for (uint32_t look = 0; look < LOOKS && now == first; look++) {
        dreamcast_port_wait(LOOK_US);
        now = ram_read(TICKS_DUE);
    }
    return now;
}

// The SH-4's crystal is a quarter of a percent slow in the one console that has been measured.
static check_result time_ticks(dreamcast_checker *checker)
{
    enum { WATCH_US = 500000, TOLERANCE_US = KEYON_AICA_TICK_US / 200 };
    (void)checker;
    uint32_t first = await_tick(), start = dreamcast_port_clock();
    dreamcast_port_wait(WATCH_US);
    uint32_t ticks = await_tick() - first;
    if (ticks == 0)
        return check_verdict(false);
    uint32_t period = (microseconds_since(start) + ticks / 2) / ticks;
    return check_measured(period >= KEYON_AICA_TICK_US - TOLERANCE_US &&
                              period <= KEYON_AICA_TICK_US + TOLERANCE_US,
                          period);
}

check_result dreamcast_check_tick(void *checker)
{
    return with_driver(checker, time_ticks);
}

// ---- Load ----

enum { HUMS = 24, LONG_HUMS = 4, FADING_HUMS = 8, LOOKS_A_FRAME = 128 };

// Passes about a video frame. Returns at how many of its looks the ARM was in a tick.
static uint32_t watch_frame(void)
{
    enum { LOOK_US = 127 };
    uint32_t busy = 0;
    for (uint32_t look = 0; look < LOOKS_A_FRAME; look++) {
        dreamcast_port_wait(LOOK_US);
        busy += ram_read(TICKS_DONE) != ram_read(TICKS_DUE);
    }
    return busy;
}

static check_result carry_load(dreamcast_checker *checker)
{
    enum { FRAMES = 100, FRAMES_A_BLIP = 4, FADE_MS = 3000, QUIET = KEYON_UNITY / 8 };
    keyon *audio = &checker->audio;
    keyon_counters before, after;
    watch_frame();
    keyon_get_counters(audio, &before);
    keyon_handle hums[HUMS + LONG_HUMS];
    for (uint32_t i = 0; i < KEYON_COUNT_OF(hums); i++) {
        hums[i] = play(checker, i < HUMS ? HUM : LONG_HUM, 0, KEYON_UNITY);
        if (i < FADING_HUMS)
            keyon_fade(audio, hums[i], KEYON_VOLUME, QUIET, FADE_MS);
        watch_frame();
    }
    uint32_t busy = 0, playing = 0;
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        if (frame % FRAMES_A_BLIP == 0)
            play(checker, ECHOED, 0, QUIET);
        busy += watch_frame();
    }
    for (uint32_t i = 0; i < KEYON_COUNT_OF(hums); i++)
        playing += keyon_get_status(audio, hums[i], NULL) == KEYON_PLAYING;
    keyon_get_counters(audio, &after);
    return check_measured(playing == KEYON_COUNT_OF(hums) && after.refusals == 0 &&
                              after.hardware_timeouts == 0 &&
                              after.hardware_delays == before.hardware_delays,
                          100 * busy / (FRAMES * LOOKS_A_FRAME));
}

check_result dreamcast_check_load(void *checker)
{
    return with_driver(checker, carry_load);
}

// ---- For the ear ----

static check_result play_sides(dreamcast_checker *checker)
{
    enum { EACH_US = 800000 };
    play(checker, BEEP, KEYON_LEFT, KEYON_UNITY);
    dreamcast_port_wait(EACH_US);
    play(checker, BEEP, KEYON_RIGHT, KEYON_UNITY);
    dreamcast_port_wait(EACH_US);
    return check_verdict(true);
}

check_result dreamcast_check_sides(void *checker)
{
    return with_driver(checker, play_sides);
}

static check_result play_effects(dreamcast_checker *checker)
{
    enum { EACH_US = 2000000 };
    play(checker, ECHOED, 0, KEYON_UNITY);
    dreamcast_port_wait(EACH_US);
    play(checker, RINGING, 0, KEYON_UNITY);
    dreamcast_port_wait(EACH_US);
    return check_verdict(true);
}

check_result dreamcast_check_effects(void *checker)
{
    return with_driver(checker, play_effects);
}
