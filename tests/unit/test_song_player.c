// The song calls, as a desktop game makes them, on the example's bank.
#include "support/unit.h"

#include "engine/song_format.h"
#include "targets/sampled/song/kind.h"

#include <keyon/disc.h>
#include <keyon/song.h>

enum { HAUL = 1, BECALMED, BELL, VERSE = 0, CHORUS, FRAME_RATE = 50, SECOND_US = 1000000 };
enum { HAUL_BEAT_US = 192308, HAUL_BAR_US = 6 * HAUL_BEAT_US, TABLE_WORDS = 4096 };

static keyon audio;
static keyon_songs songs;
static uint32_t tables[TABLE_WORDS];
static GBytes *bank;

static int build_example(void **state G_GNUC_UNUSED)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(project) proj = project_load(KEYON_SOURCE_DIR "/examples/shanty/keyon.yaml", diag);
    g_autoptr(target_build) build = target_build_project(target_named("ps1", diag), proj, diag);
    assert_nothing_reported(diag);
    bank = g_bytes_ref(output_list_find(build->files, "SHANTY.KYB")->bytes);
    return 0;
}

static int start(void **state G_GNUC_UNUSED)
{
    keyon_config config = {.tables = tables, .table_words = TABLE_WORDS};
    keyon_init(&audio, &config);
    keyon_enable_songs(&audio, &songs);
    return keyon_load_bank(&audio, g_bytes_get_data(bank, NULL), g_bytes_get_size(bank));
}

// One long tick, then a frame of sound.
static void pass(uint32_t us)
{
    int16_t samples[2 * 44100 / FRAME_RATE];
    keyon_tick(&audio, us);
    keyon_render(&audio, samples, G_N_ELEMENTS(samples) / 2);
}

static keyon_handle play(uint32_t sound)
{
    keyon_handle handle = keyon_play(&audio, sound, NULL);
    pass(0);
    return handle;
}

static void assert_at(keyon_handle song, keyon_song_status expected)
{
    keyon_song_status status;
    assert_int_equal(keyon_get_song_status(&audio, song, &status), KEYON_PLAYING);
    assert_memory_equal(&status, &expected, sizeof status);
}

static uint32_t voices_in_use(void)
{
    keyon_counters counters;
    keyon_get_counters(&audio, &counters);
    return counters.voices_in_use;
}

TEST(the_status_follows_bars_beats_markers_and_the_loop)
{
    keyon_handle song = play(HAUL);
    assert_at(song, (keyon_song_status){1, 1, 1, KEYON_NO_MARKER, 0, 1});
    pass(HAUL_BEAT_US / 2 + 4 * HAUL_BEAT_US);
    assert_at(song, (keyon_song_status){1, 5, 5, KEYON_NO_MARKER, 0, 1});
    pass(10 * HAUL_BAR_US);
    assert_at(song, (keyon_song_status){11, 5, 65, CHORUS, 2, 1});
    pass(8 * HAUL_BAR_US);
    assert_at(song, (keyon_song_status){3, 5, 113, VERSE, 3, 2});

    keyon_status status;
    keyon_get_status(&audio, song, &status);
    uint32_t expected_ms = (2 * HAUL_BAR_US + 9 * HAUL_BEAT_US / 2) / 1000;
    assert_in_range(status.position_ms, expected_ms - 1, expected_ms + 1);
}

TEST(beats_fall_in_the_nearest_frame_for_ten_minutes)
{
    static const double BEAT_US = 384615 / 2.0;
    for (uint64_t rate = 50; rate <= 60; rate += 10) {
        keyon_handle song = play(HAUL);
        for (uint64_t frame = 1; frame <= 600 * rate; frame++) {
            keyon_tick(&audio, frame * SECOND_US / rate - (frame - 1) * SECOND_US / rate);
            keyon_song_status status;
            keyon_get_song_status(&audio, song, &status);
            double beats = ((double)frame + 0.5) * SECOND_US / (double)rate / BEAT_US;
            assert_in_range(status.beats, (uint32_t)(beats + 0.999), (uint32_t)(beats + 1.001));
        }
        keyon_stop(&audio, song, 0);
    }
}

TEST(a_sound_that_is_no_song_has_no_place)
{
    assert_at(play(BELL), (keyon_song_status){.marker = KEYON_NO_MARKER});
    assert_int_equal(keyon_fade_song_track(&audio, play(HAUL), SONG_MOST_TRACKS, 0, 0),
                     KEYON_ERROR_ARGUMENT);
}

TEST(one_song_too_many_is_refused_unless_another_is_fading_out)
{
    keyon_handle first = play(HAUL);
    for (unsigned i = 1; i < KEYON_MOST_SONGS; i++)
        play(BECALMED);
    assert_int_equal(keyon_get_status(&audio, play(HAUL), NULL), KEYON_REFUSED);
    keyon_stop(&audio, first, 5000);
    pass(0);
    assert_int_equal(keyon_get_status(&audio, play(HAUL), NULL), KEYON_PLAYING);
    assert_int_equal(keyon_get_status(&audio, first, NULL), KEYON_ENDED);
}

TEST(a_waiting_song_starts_if_the_one_before_it_is_stopped)
{
    keyon_handle first = play(HAUL);
    keyon_handle next = keyon_switch_song(&audio, first, BECALMED, KEYON_ON_END, 0, NULL);
    pass(SECOND_US);
    assert_int_equal(keyon_get_status(&audio, next, NULL), KEYON_PAUSED);
    keyon_stop(&audio, first, 0);
    pass(0);
    assert_at(next, (keyon_song_status){1, 1, 1, KEYON_NO_MARKER, 0, 1});
}

TEST(a_game_that_keeps_one_handle_can_change_its_mind_before_the_bar)
{
    keyon_handle first = play(HAUL), music = first;
    for (unsigned change = 0; change < 2 * KEYON_MOST_SONGS; change++) {
        music =
            keyon_switch_song(&audio, music, change % 2 ? BECALMED : HAUL, KEYON_ON_BAR, 0, NULL);
        pass(SECOND_US / FRAME_RATE);
        assert_int_equal(keyon_get_status(&audio, music, NULL), KEYON_PAUSED);
    }
    pass(HAUL_BAR_US - 2 * KEYON_MOST_SONGS * SECOND_US / FRAME_RATE);
    assert_at(music, (keyon_song_status){1, 1, 1, KEYON_NO_MARKER, 0, 1});
    pass(2 * SECOND_US);
    assert_int_equal(keyon_get_status(&audio, first, NULL), KEYON_ENDED);
}

TEST(a_song_that_is_called_off_leaves_its_turn_to_the_next)
{
    keyon_handle second = keyon_switch_song(&audio, play(HAUL), BECALMED, KEYON_ON_BAR, 0, NULL);
    keyon_handle third = keyon_switch_song(&audio, second, HAUL, KEYON_ON_END, 0, NULL);
    keyon_stop(&audio, second, 0);
    pass(HAUL_BAR_US / 2);
    assert_int_equal(keyon_get_status(&audio, third, NULL), KEYON_PAUSED);
    pass(HAUL_BAR_US / 2);
    assert_at(third, (keyon_song_status){1, 1, 1, KEYON_NO_MARKER, 0, 1});
}

TEST(a_switch_to_a_sound_that_is_no_song_changes_nothing)
{
    keyon_handle song = play(HAUL);
    assert_int_equal(keyon_switch_song(&audio, song, BELL, KEYON_ON_BEAT, 0, NULL),
                     KEYON_NO_HANDLE);
    pass(HAUL_BEAT_US);
    assert_at(song, (keyon_song_status){1, 2, 2, KEYON_NO_MARKER, 0, 1});
}

TEST(every_voice_comes_back_after_a_pause_a_stop_or_an_unload)
{
    for (unsigned way = 0; way < 3; way++) {
        keyon_handle song = play(BECALMED);
        for (unsigned frame = 0; frame < FRAME_RATE; frame++)
            pass(SECOND_US / FRAME_RATE);
        assert_true(voices_in_use() > 2);
        if (way == 0)
            keyon_pause(&audio, song);
        else if (way == 1)
            keyon_stop(&audio, song, 0);
        else
            keyon_unload_bank(&audio, 0);
        for (unsigned frame = 0; frame < FRAME_RATE / 2; frame++)
            pass(SECOND_US / FRAME_RATE);
        assert_int_equal(voices_in_use(), 0);
    }
}

// The loader's checksum would catch this, so it is done to the loaded tables.
TEST(a_damaged_song_stays_in_bounds_and_gives_its_voices_back)
{
    enum { ROUNDS = 200, CHANGES = 12, TICKS = 12 };
    const keyon_bank_header *header = g_bytes_get_data(bank, NULL);
    const keyon_bank *loaded = (const keyon_bank *)(tables + header->table_offset);
    keyon_span span = keyon_bank_find_sound(loaded, HAUL)->data;
    uint8_t *data = KEYON_SPAN_ITEMS(uint8_t, loaded, span);
    size_t size = span.count * sizeof(uint32_t);
    g_autofree uint8_t *whole = g_memdup2(data, size);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < ROUNDS; round++) {
        memcpy(data, whole, size);
        for (unsigned i = 0; i < CHANGES; i++)
            data[g_rand_int(chance) % size] = (uint8_t)g_rand_int(chance);
        keyon_handle song = keyon_play(&audio, HAUL, NULL);
        for (unsigned tick = 0; tick < TICKS; tick++)
            keyon_tick(&audio, 2 * SECOND_US);
        keyon_stop(&audio, song, 0);
        for (unsigned tick = 0; tick < 4; tick++)
            pass(SECOND_US);
        assert_int_equal(voices_in_use(), 0);
    }
}

TEST(enabling_a_player_again_is_refused_and_the_song_plays_on)
{
    static keyon_disc_player disc;
    assert_int_equal(keyon_enable_disc_audio(&audio, &disc), KEYON_OK);
    keyon_handle song = play(HAUL);
    assert_int_equal(keyon_enable_songs(&audio, &songs), KEYON_ERROR_ARGUMENT);
    assert_int_equal(keyon_enable_disc_audio(&audio, &disc), KEYON_ERROR_ARGUMENT);
    pass(HAUL_BEAT_US / 2 + 4 * HAUL_BEAT_US);
    assert_at(song, (keyon_song_status){1, 5, 5, KEYON_NO_MARKER, 0, 1});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_status_follows_bars_beats_markers_and_the_loop, start),
        cmocka_unit_test_setup(beats_fall_in_the_nearest_frame_for_ten_minutes, start),
        cmocka_unit_test_setup(a_sound_that_is_no_song_has_no_place, start),
        cmocka_unit_test_setup(enabling_a_player_again_is_refused_and_the_song_plays_on, start),
        cmocka_unit_test_setup(one_song_too_many_is_refused_unless_another_is_fading_out, start),
        cmocka_unit_test_setup(a_waiting_song_starts_if_the_one_before_it_is_stopped, start),
        cmocka_unit_test_setup(a_game_that_keeps_one_handle_can_change_its_mind_before_the_bar,
                               start),
        cmocka_unit_test_setup(a_song_that_is_called_off_leaves_its_turn_to_the_next, start),
        cmocka_unit_test_setup(a_switch_to_a_sound_that_is_no_song_changes_nothing, start),
        cmocka_unit_test_setup(every_voice_comes_back_after_a_pause_a_stop_or_an_unload, start),
        cmocka_unit_test_setup(a_damaged_song_stays_in_bounds_and_gives_its_voices_back, start),
    };
    return cmocka_run_group_tests(tests, build_example, NULL);
}
