// Checks that play resident sounds through the driver's public calls.
#include "soundtest/check/ps1/probe.h"
#include "soundtest/common/platform.h"

static keyon_handle play(const ps1_check_game *game, uint32_t sound, int32_t volume, int32_t pan,
                         int32_t cents)
{
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.volume = volume;
    options.pan = pan;
    options.pitch = cents;
    return keyon_play(game->audio, sound, &options);
}

static keyon_handle play_softly(const ps1_check_game *game)
{
    return play(game, PS1_CHECK_HUM, KEYON_UNITY / 100, KEYON_LEFT, 0);
}

static bool every_voice_sounds(const ps1_check_game *game)
{
    bool sounds = true;
    for (uint32_t index = 0; index < KEYON_SPU_VOICES; index++)
        sounds &= keyon_spu_read(ps1_probe_driver(game),
                                 keyon_spu_voice_register(index, KEYON_SPU_ENVELOPE)) != 0;
    return sounds;
}

check_result ps1_check_key_on(void *game)
{
    enum { ROUNDS = 10, TIME_FOR_RETRIES_MS = 90 };
    bool passes = ps1_probe_load_bank(game);
    keyon_counters before = ps1_probe_counters(game);
    for (uint32_t round = 0; round < ROUNDS && passes; round++) {
        for (uint32_t voice = 0; voice < KEYON_SPU_VOICES; voice++)
            play_softly(game);
        ps1_probe_run(game, TIME_FOR_RETRIES_MS);
        passes = every_voice_sounds(game);
        ps1_probe_stop_all(game);
    }
    keyon_counters after = ps1_probe_counters(game);
    return check_measured(passes && after.hardware_timeouts == before.hardware_timeouts,
                          after.hardware_retries - before.hardware_retries);
}

// With interrupts held, so that no handler's time is counted.
static uint32_t time_a_tick(const ps1_check_game *game)
{
    keyon_client *client = keyon_client_of(game->audio);
    uint32_t elapsed_us = platform_next_frame(), lock = keyon_lock(client);
    uint32_t start = ps1_check_clock();
    keyon_tick(game->audio, elapsed_us);
    uint32_t us = ps1_probe_us_since(start);
    keyon_unlock(client, lock);
    return us;
}

check_result ps1_check_ticks(void *context)
{
    enum { FADE_MS = 3000, TICKS = 30, MOST_US = 667 };
    const ps1_check_game *game = context;
    if (!ps1_probe_load_bank(game))
        return check_verdict(false);
    for (int32_t voice = 0; voice < KEYON_SPU_VOICES; voice++) {
        keyon_handle hum = play_softly(game);
        keyon_fade(game->audio, hum, KEYON_VOLUME, 0, FADE_MS);
        keyon_fade(game->audio, hum, KEYON_PAN, KEYON_RIGHT, FADE_MS);
        keyon_fade(game->audio, hum, KEYON_PITCH, 300 + voice, FADE_MS);
        keyon_fade(game->audio, hum, KEYON_SPEED, KEYON_UNITY * 4 / 5, FADE_MS);
        ps1_probe_run_frame(game);
    }
    ps1_probe_run(game, 100);
    uint32_t longest = 0;
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        uint32_t us = time_a_tick(game);
        longest = us > longest ? us : longest;
    }
    bool was_loaded = every_voice_sounds(game);
    ps1_probe_stop_all(game);
    return was_loaded ? check_measured(longest <= MOST_US, longest) : check_verdict(false);
}

// ---- For the ear ----

check_result ps1_check_sides(void *game)
{
    bool is_loaded = ps1_probe_load_bank(game);
    play(game, PS1_CHECK_BEEP, KEYON_UNITY, KEYON_LEFT, -1200);
    ps1_probe_run(game, 800);
    play(game, PS1_CHECK_BEEP, KEYON_UNITY, KEYON_RIGHT, 0);
    ps1_probe_run(game, 400);
    return check_verdict(is_loaded);
}

check_result ps1_check_reverb(void *game)
{
    bool is_loaded = ps1_probe_load_bank(game);
    play(game, PS1_CHECK_BEEP, KEYON_UNITY, 0, 0);
    ps1_probe_run(game, 1000);
    play(game, PS1_CHECK_ECHO, KEYON_UNITY, 0, 0);
    ps1_probe_run(game, 2000);
    return check_verdict(is_loaded);
}

check_result ps1_check_clicks(void *context)
{
    const ps1_check_game *game = context;
    bool is_loaded = ps1_probe_load_bank(game);
    keyon_handle hum = play(game, PS1_CHECK_HUM, KEYON_UNITY, 0, 0);
    for (uint32_t pause = 0; pause < 2; pause++) {
        ps1_probe_run(game, 400);
        keyon_pause(game->audio, hum);
        ps1_probe_run(game, 250);
        keyon_resume(game->audio, hum);
    }
    ps1_probe_run(game, 400);
    ps1_probe_stop_all(game);
    return check_verdict(is_loaded);
}
