// What playing sounds do over time: fades, pauses, loops, buses and ambience.
#include "support/runtime_rig.h"

#include <math.h>

enum { HUM = 1, SHAPED, TWICE, SPEECH, MUSIC, CALM, STORM, BELLS };
enum { BUS_SPEECH = KEYON_BUS(4), TAG_HOLIDAY = 1 };

// The hum's own steepest step is 126, and its peak 14,700.
enum { CLICK = 300 };

static const char PROJECT[] =
    "buses: {speech: {ducks: {music: {volume: -12dB, attack: 100ms, release: 200ms}}}}\n"
    "ambience: {list: [calm, storm], tags: {holiday: bells}}\n"
    "sounds:\n"
    "  hum: {file: hum.wav, loop: true}\n"
    "  shaped: {file: hum.wav, loop: true, envelope: {attack: 100ms, decay: 50ms, sustain: -6dB,\n"
    "                                                 release: 400ms}}\n"
    "  twice: {file: tone.wav, loop-count: 2}\n"
    "  speech: {file: hum.wav, bus: speech, volume: silent}\n"
    "  music: {file: hum.wav, loop: true, bus: music}\n"
    "  calm: {file: hum.wav}\n"
    "  storm: {file: tone.wav}\n"
    "  bells: {file: tone.wav, pitch: 7st}\n";

static int volume_of(rig *game, unsigned voice)
{
    return rig_voice_register(game, voice, KEYON_SPU_VOLUME_LEFT);
}

TEST(fades_keep_time_at_any_frame_rate_and_end_exactly)
{
    const uint32_t frame_us[] = {16667, 20000, 250000};
    const struct {
        keyon_property property;
        int32_t from, to;
    } fades[] = {{KEYON_VOLUME, KEYON_UNITY, 1234},
                 {KEYON_PAN, KEYON_LEFT, KEYON_RIGHT},
                 {KEYON_PITCH, 4800, -4800},
                 {KEYON_SPEED, 3 * KEYON_UNITY, 7}};
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_handle hum = keyon_play(&game->audio, HUM, NULL);
    for (size_t rate = 0; rate < G_N_ELEMENTS(frame_us); rate++) {
        for (size_t i = 0; i < G_N_ELEMENTS(fades); i++) {
            keyon_set(&game->audio, hum, fades[i].property, fades[i].from);
            keyon_fade(&game->audio, hum, fades[i].property, fades[i].to, 1000);
        }
        rig_run(game, 1);
        for (uint32_t us = 0; us < 1000000;) {
            keyon_tick(&game->audio, frame_us[rate]);
            us += frame_us[rate];
            for (size_t i = 0; i < G_N_ELEMENTS(fades); i++) {
                double distance = fades[i].to - fades[i].from;
                assert_float_equal(rig_status(game, hum).properties[fades[i].property],
                                   fades[i].from + distance * MIN(us / 1e6, 1),
                                   us >= 1000000 ? 0 : fabs(distance) / 900);
            }
        }
    }
}

// As a game does to follow an engine's revs, or a slider that is held.
TEST(a_fade_that_is_ordered_again_in_every_frame_still_moves)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_play(&game->audio, MUSIC, NULL);
    keyon_handle hum = keyon_play(&game->audio, HUM, NULL);
    rig_run(game, 2);
    int full = volume_of(game, 0);
    for (int frame = 0; frame < 30; frame++) {
        keyon_fade(&game->audio, hum, KEYON_PITCH, 1200, 50);
        keyon_fade(&game->audio, KEYON_BUS_SFX, KEYON_VOLUME, KEYON_UNITY / 2, 50);
        keyon_set_bus_volume(&game->audio, KEYON_BUS_MUSIC, KEYON_UNITY / 4);
        rig_run(game, 1);
        if (frame == 1)
            assert_float_equal(rig_status(game, hum).properties[KEYON_PITCH], 400, 20);
    }
    assert_float_equal(rig_status(game, hum).properties[KEYON_PITCH], 1200, 1);
    assert_float_equal(volume_of(game, 0), full / 4.0, 1);
    assert_float_equal(volume_of(game, 1), full / 2.0, 1);
}

TEST(a_later_stop_can_hasten_the_end_but_not_put_it_off)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_handle nagged = keyon_play(&game->audio, HUM, NULL);
    keyon_handle hastened = keyon_play(&game->audio, HUM, NULL);
    rig_run(game, 2);
    keyon_stop(&game->audio, hastened, 5000);
    for (int frame = 0; frame < 14; frame++) {
        assert_int_equal(rig_state(game, nagged) == KEYON_PLAYING, frame <= 12);
        keyon_stop(&game->audio, nagged, 195);
        if (frame == 5)
            keyon_stop(&game->audio, hastened, 100);
        rig_run(game, 1);
    }
    assert_int_equal(rig_state(game, hastened), KEYON_ENDED);
}

TEST(pitch_is_true_across_its_range)
{
    for (int cents = -4800; cents <= 4800; cents += 7) {
        int32_t pitch = keyon_cents_to_pitch(cents);
        assert_int_equal(keyon_pitch_to_cents(pitch), cents);
        double wanted = 100000 * exp2(cents / 1200.0);
        assert_true(fabs(1200 * log2(keyon_transpose(100000, pitch) / wanted)) < 0.5);
    }
}

TEST(stopping_stealing_and_pausing_at_a_peak_do_not_click)
{
    g_autoptr(rig) game = rig_new("ps1: {voices: 0}\nsounds: {hum: {file: hum.wav, loop: true}}");
    int16_t quarter_period[2 * 184];
    for (int way = 0; way < 3; way++) {
        keyon_handle hum = keyon_play(&game->audio, HUM, NULL);
        rig_run(game, 2);
        keyon_render(&game->audio, quarter_period, 184);
        rig_run(game, 1);
        assert_true(ABS(g_array_index(game->left, int16_t, game->left->len - 1)) > 14000);
        if (way == 0)
            keyon_stop(&game->audio, hum, 0);
        if (way == 1)
            hum = keyon_play(&game->audio, HUM, NULL);
        if (way == 2)
            keyon_pause(&game->audio, hum);
        rig_run(game, 3);
        assert_int_equal(rig_peak(game, 1) > 0, way == 1);
        keyon_resume(&game->audio, hum);
        rig_run(game, 2);
        assert_int_equal(rig_peak(game, 1) > 14000, way != 0);
        assert_in_range(rig_steepest_step(game, 6), 100, CLICK);
        keyon_stop(&game->audio, hum, 0);
        rig_run(game, 2);
    }
}

TEST(a_pause_resumes_on_the_very_sample)
{
    g_autoptr(rig) straight = rig_new(PROJECT);
    g_autoptr(rig) paused = rig_new(PROJECT);
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.pitch = 130;
    keyon_play(&straight->audio, HUM, &options);
    rig_run(straight, 10);
    keyon_handle hum = keyon_play(&paused->audio, HUM, &options);
    rig_run(paused, 5);
    keyon_pause(&paused->audio, hum);
    rig_run(paused, 1);
    uint32_t paused_at = rig_status(paused, hum).position;
    rig_run(paused, 30);
    assert_int_equal(rig_state(paused, hum), KEYON_PAUSED);
    assert_int_equal(rig_status(paused, hum).position, paused_at);
    keyon_resume(&paused->audio, hum);
    rig_run(paused, 5);
    for (unsigned back = 1; back < RIG_FRAME_SAMPLES; back++)
        assert_float_equal(g_array_index(paused->left, int16_t, paused->left->len - back),
                           g_array_index(straight->left, int16_t, straight->left->len - back), 5);
}

TEST(an_envelope_shapes_the_sound_holds_through_a_pause_and_releases)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_handle shaped = keyon_play(&game->audio, SHAPED, NULL);
    rig_run(game, 3);
    assert_in_range(rig_voice_register(game, 0, KEYON_SPU_ENVELOPE), 14500, 18500);
    keyon_pause(&game->audio, shaped);
    rig_run(game, 20);
    assert_in_range(rig_voice_register(game, 0, KEYON_SPU_ENVELOPE), 14500, 18500);
    assert_int_equal(rig_peak(game, 1), 0);
    keyon_resume(&game->audio, shaped);
    rig_run(game, 20);
    assert_in_range(rig_voice_register(game, 0, KEYON_SPU_ENVELOPE), 16000, 16384);
    keyon_stop(&game->audio, shaped, 0);
    rig_run(game, 6);
    assert_int_equal(rig_state(game, shaped), KEYON_PLAYING);
    assert_in_range(rig_peak(game, 1), 2500, 5500);
    rig_run(game, 24);
    assert_int_equal(rig_state(game, shaped), KEYON_ENDED);
}

static unsigned samples_heard(keyon_loop_mode mode, uint32_t count)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.loop_mode = mode;
    options.loop_count = count;
    keyon_handle handle = keyon_play(&game->audio, TWICE, &options);
    rig_run(game, 60);
    assert_int_equal(rig_state(game, handle),
                     mode == KEYON_LOOPS_REPLACE && count == 0 ? KEYON_PLAYING : KEYON_ENDED);
    unsigned last = game->left->len - 1;
    while (ABS(g_array_index(game->left, int16_t, last)) < 2000)
        last--;
    return last - RIG_FRAME_SAMPLES;
}

TEST(loop_counts_add_scale_and_replace)
{
    enum { PASS = 4410, SLACK = 80 };
    assert_float_equal(samples_heard(KEYON_LOOPS_ADD, 0), 2 * PASS, SLACK);
    assert_float_equal(samples_heard(KEYON_LOOPS_ADD, 3), 5 * PASS, SLACK);
    assert_float_equal(samples_heard(KEYON_LOOPS_SCALE, 3), 6 * PASS, SLACK);
    assert_float_equal(samples_heard(KEYON_LOOPS_REPLACE, 1), PASS, SLACK);
    assert_float_equal(samples_heard(KEYON_LOOPS_REPLACE, 0), 60 * RIG_FRAME_SAMPLES, SLACK);
}

TEST(an_endless_loop_can_be_told_to_finish_its_pass)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_handle hum = keyon_play(&game->audio, HUM, NULL);
    rig_run(game, 130);
    keyon_set_loops(&game->audio, hum, KEYON_LOOPS_REPLACE, 1);
    rig_run(game, 49);
    assert_true(rig_peak(game, 1) > 14000);
    rig_run(game, 3);
    assert_int_equal(rig_state(game, hum), KEYON_ENDED);
}

TEST(loops_need_no_register_and_keep_their_place_for_days)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_handle hum = keyon_play(&game->audio, HUM, NULL);
    rig_run(game, 4);
    uint32_t accesses = desktop_board(&game->audio)->accesses;
    for (int hour = 0; hour < 72; hour++)
        keyon_tick(&game->audio, 3600000000u);
    rig_run(game, 3);
    assert_int_equal(desktop_board(&game->audio)->accesses, accesses);
    assert_float_equal(rig_status(game, hum).position, 6 * RIG_FRAME_SAMPLES, 4);
    keyon_set(&game->audio, hum, KEYON_SPEED, 2 * KEYON_UNITY);
    rig_run(game, 3);
    keyon_set(&game->audio, hum, KEYON_SPEED, KEYON_UNITY);
    rig_run(game, 3);
    assert_float_equal(rig_status(game, hum).position, 15 * RIG_FRAME_SAMPLES, 4);
}

TEST(speech_ducks_music_and_lets_it_back)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_play(&game->audio, MUSIC, NULL);
    rig_run(game, 2);
    int full = volume_of(game, 0);
    keyon_handle speech = keyon_play(&game->audio, SPEECH, NULL);
    rig_run(game, 4);
    assert_float_equal(volume_of(game, 0), full * 0.625, full * 0.02);
    rig_run(game, 4);
    assert_float_equal(volume_of(game, 0), full * 0.251, 3);
    keyon_stop(&game->audio, speech, 0);
    rig_run(game, 8);
    assert_in_range(volume_of(game, 0), full * 0.55, full * 0.7);
    rig_run(game, 8);
    assert_int_equal(volume_of(game, 0), full);
}

TEST(bus_fader_setting_mute_and_master_multiply)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_handle music = keyon_play(&game->audio, MUSIC, NULL);
    keyon_handle hum = keyon_play(&game->audio, HUM, NULL);
    rig_run(game, 2);
    int full = volume_of(game, 0);
    keyon_fade(&game->audio, KEYON_BUS_MUSIC, KEYON_VOLUME, KEYON_UNITY / 2, 50);
    keyon_set_bus_volume(&game->audio, KEYON_BUS_MUSIC, KEYON_UNITY / 2);
    keyon_set(&game->audio, KEYON_BUS_MASTER, KEYON_VOLUME, KEYON_UNITY / 2);
    rig_run(game, 5);
    assert_float_equal(volume_of(game, 0), full / 8.0, 1);
    assert_float_equal(volume_of(game, 1), full / 2.0, 1);
    keyon_set_bus_muted(&game->audio, KEYON_BUS_MUSIC, true);
    keyon_pause(&game->audio, KEYON_BUS_SFX);
    rig_run(game, 5);
    assert_int_equal(volume_of(game, 0), 0);
    assert_int_equal(rig_state(game, music), KEYON_PLAYING);
    assert_int_equal(rig_state(game, hum), KEYON_PAUSED);
    keyon_set_bus_muted(&game->audio, KEYON_BUS_MUSIC, false);
    rig_run(game, 5);
    assert_float_equal(volume_of(game, 0), full / 8.0, 1);
    assert_int_equal(keyon_set(&game->audio, BUS_SPEECH, KEYON_PAN, 0), KEYON_ERROR_ARGUMENT);
}

static uint32_t ambience_heard(rig *game)
{
    rig_run(game, 3);
    uint32_t sound = rig_status(game, keyon_get_ambience_handle(&game->audio)).sound;
    assert_int_equal(rig_counters(game).voices_in_use, sound != 0);
    return sound;
}

TEST(ambience_steps_toggles_and_yields_to_a_tag)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    const uint32_t in_turn[] = {CALM, STORM, 0, CALM};
    for (size_t i = 0; i < G_N_ELEMENTS(in_turn); i++) {
        keyon_step_ambience(&game->audio, 1, 0);
        assert_int_equal(ambience_heard(game), in_turn[i]);
    }
    keyon_step_ambience(&game->audio, -2, 0);
    assert_int_equal(ambience_heard(game), STORM);
    keyon_tag_ambience(&game->audio, TAG_HOLIDAY, 0);
    assert_int_equal(ambience_heard(game), BELLS);
    keyon_toggle_ambience(&game->audio, 0);
    keyon_tag_ambience(&game->audio, TAG_HOLIDAY, 0);
    assert_int_equal(ambience_heard(game), 0);
    keyon_tag_ambience(&game->audio, KEYON_NO_TAG, 0);
    keyon_toggle_ambience(&game->audio, 0);
    assert_int_equal(ambience_heard(game), STORM);
    keyon_handle before = keyon_get_ambience_handle(&game->audio);
    keyon_select_ambience(&game->audio, 2, 0);
    assert_int_equal(keyon_get_ambience_handle(&game->audio), before);
    assert_int_equal(keyon_select_ambience(&game->audio, 3, 0), KEYON_ERROR_ARGUMENT);
}

TEST(tags_alone_make_no_choice_for_the_player)
{
    uint8_t record[KEYON_SETTINGS_BYTES];
    g_autoptr(rig) game = rig_new(PROJECT);
    for (int year = 0; year < 2; year++) {
        keyon_tag_ambience(&game->audio, KEYON_NO_TAG, 0);
        assert_int_equal(ambience_heard(game), 0);
        keyon_save_settings(&game->audio, record);
        keyon_load_settings(&game->audio, record, sizeof record);
        keyon_tag_ambience(&game->audio, TAG_HOLIDAY, 0);
        assert_int_equal(ambience_heard(game), BELLS);
    }
}

TEST(off_is_saved_in_a_project_that_has_only_tags)
{
    const char *text = "ambience: {tags: {holiday: bells}}\nsounds: {bells: {file: tone.wav}}";
    uint8_t record[KEYON_SETTINGS_BYTES];
    g_autoptr(rig) before = rig_new(text);
    keyon_select_ambience(&before->audio, KEYON_AMBIENCE_OFF, 0);
    keyon_save_settings(&before->audio, record);
    g_autoptr(rig) after = rig_new(text);
    keyon_load_settings(&after->audio, record, sizeof record);
    keyon_tag_ambience(&after->audio, TAG_HOLIDAY, 0);
    assert_int_equal(ambience_heard(after), 0);
}

TEST(a_protected_sound_that_is_stopping_gives_way_at_its_limit)
{
    g_autoptr(rig) game = rig_new("ambience: [sea]\nsounds: {sea: {file: hum.wav, limit: 1}}");
    const uint32_t fade_ms[] = {0, 2000, 0, 0, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(fade_ms); i++) {
        keyon_toggle_ambience(&game->audio, fade_ms[i]);
        rig_run(game, i < 3);
    }
    assert_int_equal(ambience_heard(game), 1);
    assert_int_equal(rig_counters(game).refusals, 0);
}

TEST(an_ambience_crossfade_keeps_its_power)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_select_ambience(&game->audio, 1, 0);
    rig_run(game, 2);
    double full = volume_of(game, 0);
    keyon_select_ambience(&game->audio, 2, 1000);
    for (int frame = 0; frame < 60; frame++) {
        rig_run(game, 1);
        assert_float_equal(20 * log10(hypot(volume_of(game, 0), volume_of(game, 1)) / full), 0,
                           0.3);
    }
    assert_int_equal(ambience_heard(game), STORM);
}

TEST(settings_outlive_changes_to_the_project)
{
    uint8_t record[KEYON_SETTINGS_BYTES];
    g_autoptr(rig) before = rig_new(PROJECT);
    keyon_select_ambience(&before->audio, 2, 0);
    keyon_set_bus_volume(&before->audio, BUS_SPEECH, 1000);
    keyon_set_bus_muted(&before->audio, KEYON_BUS_MUSIC, true);
    assert_int_equal(keyon_save_settings(&before->audio, record), KEYON_OK);

    g_autoptr(rig) after = rig_new("buses: {crowd: , speech: }\n"
                                   "ambience: [storm, wind, calm]\n"
                                   "sounds: {wind: {file: hum.wav}, calm: {file: hum.wav},\n"
                                   "         storm: {file: tone.wav}}");
    keyon_set_bus_volume(&after->audio, KEYON_BUS(4), 5);
    for (size_t i = 0; i < sizeof record; i++) {
        record[i] ^= 0x10;
        assert_int_equal(keyon_load_settings(&after->audio, record, sizeof record),
                         KEYON_ERROR_DAMAGED);
        record[i] ^= 0x10;
    }
    assert_int_equal(keyon_get_bus_volume(&after->audio, KEYON_BUS(4)), 5);
    assert_int_equal(keyon_load_settings(&after->audio, record, sizeof record), KEYON_OK);
    assert_int_equal(ambience_heard(after), 3);
    assert_int_equal(keyon_get_bus_volume(&after->audio, KEYON_BUS(4)), KEYON_UNITY);
    assert_int_equal(keyon_get_bus_volume(&after->audio, KEYON_BUS(5)), 1000);
    assert_true(keyon_get_bus_muted(&after->audio, KEYON_BUS_MUSIC));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fades_keep_time_at_any_frame_rate_and_end_exactly),
        cmocka_unit_test(a_fade_that_is_ordered_again_in_every_frame_still_moves),
        cmocka_unit_test(a_later_stop_can_hasten_the_end_but_not_put_it_off),
        cmocka_unit_test(pitch_is_true_across_its_range),
        cmocka_unit_test(stopping_stealing_and_pausing_at_a_peak_do_not_click),
        cmocka_unit_test(a_pause_resumes_on_the_very_sample),
        cmocka_unit_test(an_envelope_shapes_the_sound_holds_through_a_pause_and_releases),
        cmocka_unit_test(loop_counts_add_scale_and_replace),
        cmocka_unit_test(an_endless_loop_can_be_told_to_finish_its_pass),
        cmocka_unit_test(loops_need_no_register_and_keep_their_place_for_days),
        cmocka_unit_test(speech_ducks_music_and_lets_it_back),
        cmocka_unit_test(bus_fader_setting_mute_and_master_multiply),
        cmocka_unit_test(ambience_steps_toggles_and_yields_to_a_tag),
        cmocka_unit_test(tags_alone_make_no_choice_for_the_player),
        cmocka_unit_test(off_is_saved_in_a_project_that_has_only_tags),
        cmocka_unit_test(a_protected_sound_that_is_stopping_gives_way_at_its_limit),
        cmocka_unit_test(an_ambience_crossfade_keeps_its_power),
        cmocka_unit_test(settings_outlive_changes_to_the_project),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
