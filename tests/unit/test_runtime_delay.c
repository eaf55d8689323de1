// Sounds that have a `delay`, on both C drivers.
#include "support/full_rig.h"

#define SHANTY KEYON_SOURCE_DIR "/examples/shanty/"

enum { TONE = 1, TRACK, SONG, LATE_TONE, LATE_TRACK, LATE_SONG, LIMITED, QUIET };
enum { FAINT = 20 };        // a muted AICA channel still gives its lowest bit
enum { DELAY_TICKS = 100 }; // of the rig's, which are 4.014 ms

static const char PROJECT[] =
    "dreamcast: {song-voices: shared}\n"
    "buses: {speech: {ducks: {sfx: -12dB}}}\n"
    "sounds:\n"
    "  tone: &tone {file: sine.wav, rate: 8000, loop: true}\n"
    "  track: &track {file: sine.wav, rate: 8000, loop: true, mode: stream}\n"
    "  song: &song {file: '" SHANTY "haul.mid', soundfont: '" SHANTY "band.sf2', rate: 4000}\n"
    "  late-tone: {<<: *tone, delay: 401ms}\n"
    "  late-track: {<<: *track, delay: 401ms}\n"
    "  late-song: {<<: *song, delay: 401ms}\n"
    "  limited: {<<: *tone, delay: 401ms, limit: 1, bus: speech, volume: silent}\n"
    "  quiet: {<<: *tone, volume: -20dB}\n";

static int peak_of_ticks(full_rig *full, int ticks)
{
    int peak = 0;
    while (ticks--) {
        full_rig_tick(full);
        for (int i = 0; i < FULL_RIG_TICK_SAMPLES; i++)
            peak = MAX(peak, ABS(full->heard[i][0]));
    }
    return peak;
}

static full_rig *start_with(void **state, keyon_config config)
{
    full_rig *full = full_rig_new(*state, PROJECT, &config);
    peak_of_ticks(full, 5);
    return full;
}

static full_rig *start(void **state)
{
    return start_with(state, (keyon_config){0});
}

static int ticks_until_heard(full_rig *full)
{
    int ticks = 0;
    while (peak_of_ticks(full, 1) <= FAINT && ticks < 10 * DELAY_TICKS)
        ticks++;
    return ticks;
}

static int ticks_to_start(void **state, uint32_t sound)
{
    g_autoptr(full_rig) full = start(state);
    keyon_play(&full->game->audio, sound, NULL);
    return ticks_until_heard(full);
}

TEST(each_kind_starts_that_much_later)
{
    // The ARM's own ticks are a little shorter than the rig's.
    int least = *state ? DELAY_TICKS - 1 : DELAY_TICKS;
    assert_in_range(ticks_to_start(state, LATE_TONE) - ticks_to_start(state, TONE), least,
                    DELAY_TICKS);
    assert_in_range(ticks_to_start(state, LATE_SONG) - ticks_to_start(state, SONG), least,
                    DELAY_TICKS);
    // A stream is read while it waits, so the drive adds nothing.
    assert_true(ticks_to_start(state, TRACK) > 2);
    assert_in_range(ticks_to_start(state, LATE_TRACK), DELAY_TICKS, DELAY_TICKS + 1);
}

TEST(it_reads_as_playing_from_its_start_and_can_be_steered)
{
    for (uint32_t sound = LATE_TONE; sound <= LATE_SONG; sound++) {
        g_autoptr(full_rig) full = start(state);
        keyon_handle late = keyon_play(&full->game->audio, sound, NULL);
        for (int tick = 0; tick < DELAY_TICKS - 1; tick++) {
            full_rig_tick(full);
            keyon_status status = rig_status(full->game, late);
            assert_int_equal(status.state, KEYON_PLAYING);
            assert_int_equal(status.position, 0);
        }
        keyon_set(&full->game->audio, late, KEYON_VOLUME, 0);
        assert_in_range(peak_of_ticks(full, 30), 0, FAINT);
        assert_int_equal(rig_state(full->game, late), KEYON_PLAYING);
        assert_true(rig_status(full->game, late).position > 0);
    }
}

TEST(a_stop_ends_it_unheard)
{
    for (uint32_t sound = LATE_TONE; sound <= LATE_SONG; sound++) {
        g_autoptr(full_rig) full = start(state);
        keyon_handle late = keyon_play(&full->game->audio, sound, NULL);
        peak_of_ticks(full, DELAY_TICKS / 2);
        keyon_stop(&full->game->audio, late, 2000);
        full_rig_tick(full);
        assert_int_equal(rig_state(full->game, late), KEYON_ENDED);
        assert_int_equal(peak_of_ticks(full, 2 * DELAY_TICKS), 0);
        assert_int_equal(rig_counters(full->game).voices_in_use, 0);
    }
}

TEST(a_pause_stops_the_count_and_a_resume_does_not_cut_it_short)
{
    int whole = ticks_to_start(state, LATE_TONE);
    g_autoptr(full_rig) full = start(state);
    keyon *audio = &full->game->audio;
    keyon_play_options paused = KEYON_PLAY_DEFAULTS;
    paused.flags = KEYON_START_PAUSED;
    keyon_handle late = keyon_play(audio, LATE_TONE, &paused);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(peak_of_ticks(full, 2 * DELAY_TICKS), 0);
        assert_int_equal(rig_state(full->game, late), KEYON_PAUSED);
        keyon_resume(audio, late);
        assert_int_equal(peak_of_ticks(full, 20), 0);
        assert_int_equal(rig_state(full->game, late), KEYON_PLAYING);
        keyon_resume(audio, KEYON_BUS_MASTER);
        keyon_pause(audio, KEYON_BUS_SFX);
    }
    keyon_resume(audio, late);
    assert_in_range(ticks_until_heard(full), whole - 2 * 20 - 1, whole - 2 * 20 + 1);
}

TEST(a_fade_in_begins_with_the_sound)
{
    for (uint32_t sound = LATE_TONE; sound <= LATE_TRACK; sound++) {
        g_autoptr(full_rig) full = start(state);
        keyon_play_options fading = KEYON_PLAY_DEFAULTS;
        fading.fade_in_ms = 200;
        keyon_play(&full->game->audio, sound, &fading);
        int halfway = peak_of_ticks(full, DELAY_TICKS + 26), end = peak_of_ticks(full, 40);
        assert_in_range(halfway, end * 0.44, end * 0.56);
    }
}

TEST(it_keeps_its_voice_as_the_sound_that_it_will_be)
{
    g_autoptr(full_rig) full = start_with(state, (keyon_config){.voice_count = 2});
    keyon *audio = &full->game->audio;
    keyon_handle late = keyon_play(audio, LATE_TONE, NULL), quiet = keyon_play(audio, QUIET, NULL);
    peak_of_ticks(full, 5);
    keyon_handle loud = rig_play_at_priority(full->game, TONE, 1);
    peak_of_ticks(full, 5);
    assert_int_equal(rig_state(full->game, quiet), KEYON_STOLEN);
    assert_int_equal(rig_state(full->game, late), KEYON_PLAYING);

    keyon_handle louder = rig_play_at_priority(full->game, TONE, 1);
    peak_of_ticks(full, 5);
    assert_int_equal(rig_state(full->game, late), KEYON_STOLEN);
    keyon_stop(audio, loud, 0);
    keyon_stop(audio, louder, 0);
    peak_of_ticks(full, 10);
    assert_int_equal(peak_of_ticks(full, 2 * DELAY_TICKS), 0);
}

TEST(it_counts_towards_its_limit_at_once_but_ducks_only_from_its_start)
{
    g_autoptr(full_rig) full = start(state);
    keyon *audio = &full->game->audio;
    keyon_play(audio, TONE, NULL);
    int own = peak_of_ticks(full, 20);
    keyon_handle first = keyon_play(audio, LIMITED, NULL);
    peak_of_ticks(full, DELAY_TICKS / 2);
    keyon_play(audio, LIMITED, NULL);
    peak_of_ticks(full, DELAY_TICKS - 5);
    assert_int_equal(rig_state(full->game, first), KEYON_STOLEN);
    assert_true(peak_of_ticks(full, 5) > own * 0.95);
    peak_of_ticks(full, 40);
    assert_true(peak_of_ticks(full, 5) < own * 0.3);
}

TEST(a_switch_of_songs_keeps_to_its_cue)
{
    g_autoptr(full_rig) full = start(state);
    keyon_switch_song(&full->game->audio, KEYON_NO_HANDLE, LATE_SONG, KEYON_ON_BAR, 0, NULL);
    assert_int_equal(ticks_until_heard(full), ticks_to_start(state, SONG));
}

TEST(no_silence_is_stored)
{
    g_autoptr(rig) plain = rig_compile("sounds: {tone: {file: tone.wav}}", NULL);
    g_autoptr(rig) late = rig_compile("sounds: {tone: {file: tone.wav, delay: 5s}}", NULL);
    assert_in_range(g_bytes_get_size(rig_bank(late, 0)) - g_bytes_get_size(rig_bank(plain, 0)), 0,
                    KEYON_BANK_UNIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_CONSOLES(each_kind_starts_that_much_later),
        ON_BOTH_CONSOLES(it_reads_as_playing_from_its_start_and_can_be_steered),
        ON_BOTH_CONSOLES(a_stop_ends_it_unheard),
        ON_BOTH_CONSOLES(a_pause_stops_the_count_and_a_resume_does_not_cut_it_short),
        ON_BOTH_CONSOLES(a_fade_in_begins_with_the_sound),
        ON_BOTH_CONSOLES(it_keeps_its_voice_as_the_sound_that_it_will_be),
        ON_BOTH_CONSOLES(it_counts_towards_its_limit_at_once_but_ducks_only_from_its_start),
        ON_BOTH_CONSOLES(a_switch_of_songs_keeps_to_its_cue),
        cmocka_unit_test(no_silence_is_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
