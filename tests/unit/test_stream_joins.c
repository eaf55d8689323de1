// Going on to a queued track: whatever its shape, and whatever the drive is doing.
#include "support/monkey.h"
#include "support/radio.h"

enum { MONO = 1, STEREO, SLOW_MONO, SLOW_STEREO, LOOP, SLOW_LOOP, WIDE, NARROW, WIDE_LOOP };
enum { TONE = SLOW_LOOP + 1 }; // on the PlayStation, in place of the last three
enum { SECOND = RADIO_SECOND, LOAD_MS = 2000, FIRST_STREAM_FILE = 2 };

#define COMMON_SOUNDS                                                                              \
    "sounds:\n"                                                                                    \
    "  mono: &hum {file: hum.wav, mode: stream}\n"                                                 \
    "  stereo: {<<: *hum, channels: 2}\n"                                                          \
    "  slow-mono: {<<: *hum, rate: 14700}\n"                                                       \
    "  slow-stereo: {<<: *hum, channels: 2, rate: 29400}\n"                                        \
    "  loop: {<<: *hum, channels: 2, loop: true}\n"                                                \
    "  slow-loop: {<<: *hum, rate: 29400, loop: true}\n"

static radio *joins_new(bool is_dreamcast, const char *streams)
{
    return radio_new(is_dreamcast, streams,
                     is_dreamcast ? COMMON_SOUNDS
                         "  wide: {<<: *hum, channels: 2, format: pcm16}\n"
                         "  narrow: {<<: *hum, format: pcm8}\n"
                         "  wide-loop: {<<: *hum, format: pcm16, loop: true}\n"
                                  : COMMON_SOUNDS "  tone: {file: tone.wav}\n");
}

// In samples, between the first sound and the last. The sine is this quiet for 9 at each crossing.
static unsigned longest_silence(const radio *self)
{
    const GArray *heard = self->game->left;
    unsigned longest = 0, last = 0;
    for (unsigned i = 0; i < heard->len; i++) {
        if (ABS(g_array_index(heard, int16_t, i)) < 500)
            continue;
        longest = last ? MAX(longest, i - last - 1) : 0;
        last = i;
    }
    return longest;
}

static void run_until_playing(radio *self, keyon_handle music, uint32_t sound, uint32_t ms)
{
    for (unsigned frame = 0;; frame++) {
        keyon_status status = rig_status(self->game, music);
        if (status.sound == sound && status.position_ms >= ms && status.position_ms < ms + 50)
            return;
        assert_true(frame < 12 * SECOND);
        radio_run(self, 1);
    }
}

static void join_every_pair(bool is_dreamcast, const char *streams, unsigned frames_per_tick)
{
    const uint32_t sounds[] = {MONO, STEREO, SLOW_MONO, SLOW_STEREO, WIDE, NARROW};
    size_t count = is_dreamcast ? G_N_ELEMENTS(sounds) : 4;
    g_autoptr(radio) self = joins_new(is_dreamcast, streams);
    self->frames_per_tick = frames_per_tick;
    keyon_handle music = keyon_play(self->audio, MONO, NULL);
    uint32_t playing = MONO;
    for (size_t pair = 0; pair < 2 * count * count; pair++) {
        uint32_t next = sounds[pair % 2 ? pair / 2 % count : pair / 2 / count];
        if (next == playing)
            continue;
        keyon_queue_stream(self->audio, music, next);
        run_until_playing(self, music, playing = next, 0);
    }
    radio_run(self, 2 * SECOND);
    assert_int_equal(rig_counters(self->game).voices_in_use, 0);
    assert_int_equal(rig_counters(self->game).underruns, 0);
    // The Dreamcast's ADPCM fades over a track's last 64 frames, which the slowest plays in 192.
    assert_in_range(longest_silence(self), 1, is_dreamcast ? 192 : 24);
    assert_in_range(radio_steepest_step(self), 1, 2 * RADIO_SMOOTH);
}

TEST(every_pair_of_shapes_joins_in_one_ring_with_no_gap)
{
    join_every_pair(false, "{count: 1}", 1);
    join_every_pair(false, "{count: 1}", 2);
    join_every_pair(false, "{count: 1, buffer: 32KiB}", 1);
    join_every_pair(true, "{count: 1}", 1);
    join_every_pair(true, "{count: 1, buffer: 64KiB}", 2);
}

TEST(a_handover_with_no_voice_to_spare_takes_the_old_ones_after_a_short_gap)
{
    g_autoptr(radio) self = joins_new(false, "{}");
    keyon_handle music = keyon_play(self->audio, STEREO, NULL);
    keyon_queue_stream(self->audio, music, SLOW_STEREO);
    radio_hold_voices(self, TONE, KEYON_SPU_VOICES - 2);
    run_until_playing(self, music, SLOW_STEREO, 900);
    assert_in_range(longest_silence(self), 100, 3 * RIG_FRAME_SAMPLES);
    assert_int_equal(rig_counters(self->game).steals, 0);
    radio_assert_unbroken(self);
}

TEST(a_stream_that_is_stopped_or_paused_just_before_a_handover_never_sounds_the_next_track)
{
    for (unsigned i = 0; i < 4; i++) {
        g_autoptr(radio) self = joins_new(i % 2, "{}");
        keyon_handle music = keyon_play(self->audio, STEREO, NULL);
        keyon_queue_stream(self->audio, music, SLOW_MONO);
        run_until_playing(self, music, STEREO, 900);
        assert_int_equal(rig_counters(self->game).voices_in_use, 3);
        bool is_paused = i / 2;
        is_paused ? keyon_pause(self->audio, music) : keyon_stop(self->audio, music, 0);
        radio_run(self, SECOND);
        assert_in_range(rig_peak(self->game, SECOND - 3), 0, 2);
        assert_int_equal(rig_counters(self->game).voices_in_use, is_paused ? 2 : 0);
        if (!is_paused)
            continue;
        keyon_resume(self->audio, music);
        run_until_playing(self, music, SLOW_MONO, 500);
        assert_int_equal(rig_counters(self->game).underruns, 0);
    }
}

TEST(a_pause_in_the_last_frames_before_a_handover_adds_no_silence_after_the_resume)
{
    for (unsigned frames = 1; frames < 10; frames++) {
        g_autoptr(radio) self = joins_new(false, "{}");
        keyon_handle music = keyon_play(self->audio, frames % 2 ? STEREO : LOOP, NULL);
        keyon_set_loops(self->audio, music, KEYON_LOOPS_REPLACE, 1);
        keyon_queue_stream(self->audio, music, SLOW_MONO);
        run_until_playing(self, music, frames % 2 ? STEREO : LOOP, 900);
        radio_run(self, 2 + frames / 2);
        keyon_pause(self->audio, music);
        radio_run(self, SECOND / 2);
        g_array_set_size(self->game->left, 0);
        keyon_resume(self->audio, music);
        radio_run(self, 1);
        assert_true(rig_peak(self->game, 1) > 500);
        radio_run(self, SECOND / 2);
        assert_int_equal(rig_status(self->game, music).sound, SLOW_MONO);
        assert_in_range(longest_silence(self), 1, 60);
    }
}

// A PlayStation's handover is only as exact as the position that it is timed by.
TEST(a_clock_that_is_a_little_wrong_moves_the_position_little)
{
    const struct {
        uint32_t us, error;
    } clocks[] = {{16664, 50}, {16670, 50}, {16617, 220}, {16717, 220}};
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++) {
        g_autoptr(radio) self = joins_new(false, "{}");
        self->reported_us = clocks[i].us;
        keyon_handle music = keyon_play(self->audio, LOOP, NULL);
        while (!rig_peak(self->game, 1))
            radio_run(self, 1);
        for (unsigned frames = SECOND; frames <= 40 * SECOND; frames += SECOND) {
            radio_run(self, SECOND);
            unsigned truth = frames * RIG_FRAME_SAMPLES;
            assert_in_range(rig_status(self->game, music).played, truth - clocks[i].error,
                            truth + clocks[i].error);
        }
    }
}

// Takes the drive for a load. Returns whether the music goes on unbroken into `next`, as it must if
// keyon_get_drive_ms() allowed for the load.
static bool survives_load(radio *self, keyon_handle music, uint32_t next)
{
    uint32_t underruns = rig_counters(self->game).underruns;
    bool is_allowed = keyon_get_drive_ms(self->audio) >= LOAD_MS;
    drive_model_occupy(&self->full->drive, LOAD_MS);
    radio_run(self, 5 * SECOND);
    assert_int_equal(rig_status(self->game, music).sound, next);
    bool is_unbroken =
        rig_counters(self->game).underruns == underruns && longest_silence(self) < 100;
    assert_true(is_unbroken || !is_allowed);
    return is_unbroken;
}

static keyon_handle play_afresh(radio *self, uint32_t sound)
{
    keyon_stop(self->audio, KEYON_BUS_MASTER, 0);
    radio_run(self, 2);
    g_array_set_size(self->game->left, 0);
    return keyon_play(self->audio, sound, NULL);
}

TEST(a_load_after_a_queue_makes_a_loop_go_round_again_until_half_a_second_before_the_join)
{
    for (unsigned i = 0; i < 2; i++) {
        // With so little sound RAM, much of what the loop has fetched is in main RAM.
        g_autoptr(radio) self = joins_new(i, "{buffer: 64KiB}");
        for (unsigned frames = 0; frames < 75; frames += 3) {
            uint32_t next = frames % 2 ? LOOP : SLOW_LOOP;
            keyon_handle music = play_afresh(self, LOOP);
            radio_run(self, 3 * SECOND / 2);
            run_until_playing(self, music, LOOP, 50);
            keyon_queue_stream(self->audio, music, next);
            radio_run(self, frames);
            int ms_to_join = 950 - (int)frames * 1000 / SECOND;
            assert_true(survives_load(self, music, next) ||
                        (ms_to_join < 500 && ms_to_join > -150));
        }
    }
}

TEST(a_track_of_another_shape_that_is_queued_early_follows_through_a_load_at_any_moment)
{
    for (unsigned i = 0; i < 2; i++) {
        g_autoptr(radio) self = joins_new(i, "{buffer: 64KiB}");
        for (unsigned frames = 3 * SECOND / 2; frames < 5 * SECOND; frames += 13) {
            keyon_handle music = play_afresh(self, LOOP);
            keyon_set_loops(self->audio, music, KEYON_LOOPS_REPLACE, 5);
            keyon_queue_stream(self->audio, music, SLOW_LOOP);
            radio_run(self, frames);
            assert_true(survives_load(self, music, SLOW_LOOP));
        }
    }
}

// Returns whether `first` was heard before `second`.
static bool replace_at(radio *self, uint32_t ms, uint32_t first, uint32_t second, uint32_t load_ms)
{
    keyon_handle music = play_afresh(self, LOOP);
    keyon_set_loops(self->audio, music, KEYON_LOOPS_REPLACE, 3);
    keyon_queue_stream(self->audio, music, first);
    while (rig_status(self->game, music).played < ms * MACHINE_RATE / 1000)
        radio_run(self, 1);
    if (load_ms)
        drive_model_occupy(&self->full->drive, load_ms);
    radio_run(self, 1);
    keyon_queue_stream(self->audio, music, second);
    bool has_heard_first = false;
    for (unsigned frame = 0; frame < 5 * SECOND; frame++) {
        radio_run(self, 1);
        has_heard_first |= rig_status(self->game, music).sound == first;
    }
    assert_int_equal(rig_status(self->game, music).sound, second);
    assert_int_equal(rig_counters(self->game).underruns, 0);
    assert_in_range(longest_silence(self), 1, 192);
    return has_heard_first;
}

TEST(a_replacement_that_comes_too_late_follows_the_track_that_it_was_to_replace)
{
    const uint32_t times[] = {2300, 2600, 2900, 2950, 2967, 2984};
    for (unsigned i = 0; i < 2; i++) {
        g_autoptr(radio) self = joins_new(i, "{}");
        assert_false(replace_at(self, 2000, SLOW_MONO, SLOW_LOOP, 0));
        assert_false(replace_at(self, 1500, SLOW_MONO, SLOW_LOOP, 100));
        assert_true(replace_at(self, 2000, SLOW_STEREO, SLOW_LOOP, 600));
        for (size_t at = 0; at < G_N_ELEMENTS(times); at++) {
            assert_true(replace_at(self, times[at], SLOW_MONO, SLOW_LOOP, 0));
            assert_true(replace_at(self, times[at], STEREO, LOOP, 0));
        }
    }
}

TEST(a_queue_after_a_play_on_the_same_port_is_for_the_new_stream)
{
    g_autoptr(radio) self = joins_new(false, "{}");
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.port = KEYON_STREAM_PORT(0);
    keyon_handle music = keyon_play(self->audio, STEREO, &options);
    keyon_queue_stream(self->audio, options.port, SLOW_MONO);
    run_until_playing(self, music, STEREO, 800);
    music = keyon_play(self->audio, MONO, &options);
    keyon_queue_stream(self->audio, options.port, SLOW_LOOP);
    run_until_playing(self, music, SLOW_LOOP, 0);
}

static bool find_nothing(void *context, const char *name, uint32_t *sector)
{
    (void)context, (void)name, (void)sector;
    return false;
}

// Gives the sound's file tags that are not its own. The caller frees the result.
static uint8_t *make_stale(radio *self, uint32_t sound)
{
    machine_file *file = &self->full->files[FIRST_STREAM_FILE + sound - MONO];
    uint8_t *other = g_memdup2(file->bytes, file->size);
    for (size_t end = KEYON_SECTOR_BYTES; end <= file->size; end += KEYON_SECTOR_BYTES)
        other[end - 1] ^= 0x55;
    file->bytes = other;
    return other;
}

static void assert_loop_outlives(radio *self, keyon_handle music, uint32_t sound)
{
    uint32_t missing = rig_counters(self->game).missing_sounds;
    keyon_queue_stream(self->audio, music, sound);
    radio_run(self, 3 * SECOND);
    assert_int_equal(rig_counters(self->game).missing_sounds, missing + 1);
    radio_run(self, 4 * SECOND);
    assert_int_equal(rig_status(self->game, music).sound, LOOP);
    assert_int_equal(rig_counters(self->game).missing_sounds, missing + 1);
    assert_in_range(longest_silence(self), 1, 24);
    radio_assert_smooth(self);
}

TEST(a_loop_goes_on_and_counts_a_queued_track_whose_file_is_stale_or_missing)
{
    for (unsigned i = 0; i < 2; i++) {
        g_autoptr(radio) self = joins_new(i, "{}");
        g_autofree uint8_t *mono = make_stale(self, MONO);
        g_autofree uint8_t *stereo = make_stale(self, STEREO);
        keyon_handle music = keyon_play(self->audio, SLOW_STEREO, NULL);
        keyon_queue_stream(self->audio, music, STEREO);
        run_until_playing(self, music, SLOW_STEREO, 900);
        radio_run(self, 2 * SECOND);
        assert_int_equal(rig_state(self->game, music), KEYON_REFUSED);
        assert_int_equal(rig_counters(self->game).missing_sounds, 1);
        uint32_t underruns = rig_counters(self->game).underruns;

        music = play_afresh(self, LOOP);
        radio_run(self, 2 * SECOND);
        for (unsigned round = 0; round < 6; round++) {
            assert_loop_outlives(self, music, round % 2 ? MONO : STEREO);
            radio_run(self, 11);
        }
        self->full->drive.calls.find = find_nothing;
        assert_loop_outlives(self, music, SLOW_MONO);
        assert_int_equal(rig_counters(self->game).underruns, underruns);
    }
}

TEST(no_order_of_calls_plays_noise_across_a_join_or_leaves_a_stream_stuck)
{
    const char *const settings[] = {"{count: 2, buffer: 64KiB, main-ram: 16KiB}", "{count: 2}",
                                    "{count: 2, buffer: 64KiB, main-ram: 86KiB}"};
    for (guint32 seed = 0; seed < monkey_seed_count(4); seed++) {
        bool is_dreamcast = seed % 2;
        g_autoptr(radio) self = joins_new(is_dreamcast, settings[seed / 2 % 3]);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (int call = 0; call < 300; call++) {
            keyon_handle port = KEYON_STREAM_PORT(g_rand_int_range(random, 0, 3) / 2);
            radio_make_random_call(self, random, port, is_dreamcast ? WIDE_LOOP : SLOW_LOOP);
            radio_run(self, g_rand_int_range(random, 0, 24));
        }
        for (uint32_t port = 0; port < 2; port++) {
            keyon_resume(self->audio, KEYON_STREAM_PORT(port));
            keyon_set_loops(self->audio, KEYON_STREAM_PORT(port), KEYON_LOOPS_REPLACE, 1);
            keyon_queue_stream(self->audio, KEYON_STREAM_PORT(port), STEREO);
        }
        radio_run(self, 15 * SECOND);
        // A loop ends a block past the source's end, a quarter of the way up the sine.
        if (rig_counters(self->game).voices_in_use || radio_steepest_step(self) > 5 * RADIO_SMOOTH)
            fail_msg("seed %u leaves %u voices, with a step of %d", seed,
                     rig_counters(self->game).voices_in_use, radio_steepest_step(self));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_shapes_joins_in_one_ring_with_no_gap),
        cmocka_unit_test(a_handover_with_no_voice_to_spare_takes_the_old_ones_after_a_short_gap),
        cmocka_unit_test(
            a_stream_that_is_stopped_or_paused_just_before_a_handover_never_sounds_the_next_track),
        cmocka_unit_test(
            a_pause_in_the_last_frames_before_a_handover_adds_no_silence_after_the_resume),
        cmocka_unit_test(a_clock_that_is_a_little_wrong_moves_the_position_little),
        cmocka_unit_test(
            a_load_after_a_queue_makes_a_loop_go_round_again_until_half_a_second_before_the_join),
        cmocka_unit_test(
            a_track_of_another_shape_that_is_queued_early_follows_through_a_load_at_any_moment),
        cmocka_unit_test(
            a_replacement_that_comes_too_late_follows_the_track_that_it_was_to_replace),
        cmocka_unit_test(a_queue_after_a_play_on_the_same_port_is_for_the_new_stream),
        cmocka_unit_test(a_loop_goes_on_and_counts_a_queued_track_whose_file_is_stale_or_missing),
        cmocka_unit_test(no_order_of_calls_plays_noise_across_a_join_or_leaves_a_stream_stuck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
