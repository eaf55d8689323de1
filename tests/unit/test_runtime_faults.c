// The faults that consoles show and emulators do not.
#include "support/runtime_rig.h"

enum { HUM = 1, BLIP, PAIR };

static const char PROJECT[] = "sounds:\n"
                              "  hum: {file: hum.wav, loop: true}\n"
                              "  blip: {file: blip.wav}\n"
                              "  pair: {file: pair.wav, channels: 2, loop: true}\n";

static spu_faults *faults_of(rig *game)
{
    return &desktop_board(&game->audio)->chip.faults;
}

static keyon_counters load_under(spu_faults faults)
{
    g_autoptr(rig) clean = rig_new(PROJECT);
    g_autoptr(rig) game = rig_compile(PROJECT, NULL);
    *faults_of(game) = faults;
    assert_int_equal(rig_load(game, 0), KEYON_OK);
    rig_run(game, 1);
    assert_memory_equal(desktop_board(&game->audio)->chip.ram,
                        desktop_board(&clean->audio)->chip.ram, KEYON_SPU_RAM_BYTES);
    return rig_counters(game);
}

TEST(uploads_survive_and_count_a_status_register_that_misleads)
{
    keyon_counters none = load_under((spu_faults){0});
    assert_int_equal(none.hardware_delays + none.hardware_timeouts + none.hardware_retries, 0);
    keyon_counters late = load_under((spu_faults){.busy_late_reads = 20});
    assert_true(late.hardware_delays > 0);
    assert_int_equal(late.hardware_timeouts, 0);
    assert_true(load_under((spu_faults){.busy_stuck = true}).hardware_timeouts > 0);
    assert_true(load_under((spu_faults){.status_never_echoes = true}).hardware_timeouts > 0);
}

TEST(a_transfer_that_never_ends_fails_the_load)
{
    g_autoptr(rig) game = rig_compile(PROJECT, NULL);
    desktop_board(&game->audio)->dma_hangs = true;
    assert_int_equal(rig_load(game, 0), KEYON_ERROR_HARDWARE);
    assert_int_equal(rig_counters(game).hardware_timeouts, 1);
    desktop_board(&game->audio)->dma_hangs = false;
    assert_int_equal(rig_load(game, 0), KEYON_OK);
}

TEST(a_lost_key_on_is_made_again_whatever_the_sound)
{
    for (uint32_t sound = HUM; sound <= PAIR; sound++) {
        g_autoptr(rig) game = rig_new(PROJECT);
        faults_of(game)->lost_key_ons = 1;
        keyon_play(&game->audio, sound, NULL);
        rig_run(game, 1);
        assert_int_equal(rig_peak(game, 1), 0);
        rig_run(game, 4);
        assert_true(rig_peak(game, 4) > 10000);
        assert_int_equal(rig_counters(game).hardware_retries, sound == PAIR ? 2 : 1);
        assert_memory_equal(game->left->data, game->right->data, game->left->len * sizeof(int16_t));
    }
}

TEST(a_sound_shorter_than_a_frame_is_not_mistaken_for_a_lost_one)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_play(&game->audio, BLIP, NULL);
    rig_run(game, 5);
    assert_true(rig_peak(game, 5) > 10000);
    assert_int_equal(rig_peak(game, 4), 0);
    assert_int_equal(rig_counters(game).hardware_retries, 0);
}

TEST(a_voice_that_never_keys_on_is_given_up)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    faults_of(game)->lost_key_ons = UINT32_MAX;
    keyon_handle hum = keyon_play(&game->audio, HUM, NULL);
    rig_run(game, 8);
    assert_int_equal(rig_state(game, hum), KEYON_ENDED);
    assert_int_equal(rig_counters(game).hardware_timeouts, 1);
    assert_int_equal(rig_counters(game).voices_in_use, 0);
}

static void play_and_fade(rig *game)
{
    keyon_handle hum = keyon_play(&game->audio, HUM, NULL);
    keyon_fade(&game->audio, hum, KEYON_VOLUME, KEYON_UNITY / 3, 30);
    rig_run(game, 6);
}

TEST(any_one_lost_voice_write_is_made_good)
{
    g_autoptr(rig) clean = rig_new(PROJECT);
    play_and_fade(clean);
    unsigned retries = 0;
    for (uint32_t kept = 0; kept < 16; kept++) {
        g_autoptr(rig) game = rig_new(PROJECT);
        *faults_of(game) = (spu_faults){.lost_voice_writes = 1, .kept_voice_writes = kept};
        play_and_fade(game);
        unsigned last_frame = game->left->len - RIG_FRAME_SAMPLES;
        assert_memory_equal(&g_array_index(game->left, int16_t, last_frame),
                            &g_array_index(clean->left, int16_t, last_frame),
                            RIG_FRAME_SAMPLES * sizeof(int16_t));
        retries += rig_counters(game).hardware_retries;
    }
    assert_true(retries >= 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uploads_survive_and_count_a_status_register_that_misleads),
        cmocka_unit_test(a_transfer_that_never_ends_fails_the_load),
        cmocka_unit_test(a_lost_key_on_is_made_again_whatever_the_sound),
        cmocka_unit_test(a_sound_shorter_than_a_frame_is_not_mistaken_for_a_lost_one),
        cmocka_unit_test(a_voice_that_never_keys_on_is_given_up),
        cmocka_unit_test(any_one_lost_voice_write_is_made_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
