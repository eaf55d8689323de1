// Streams through the public API, on the desktop's driver.
#include "support/radio.h"

#include <math.h>

enum { LOOP = 1, ONCE, TWICE, PAIR, TONE };
enum { TRACK_FRAMES = MACHINE_RATE, SECOND = RADIO_SECOND };

static const char SOUNDS[] = "sounds:\n"
                             "  loop: {file: hum.wav, mode: stream, loop: true}\n"
                             "  once: {file: hum.wav, mode: stream}\n"
                             "  twice: {file: hum.wav, mode: stream, loop: true, loop-count: 2}\n"
                             "  pair: {file: hum.wav, mode: stream, channels: 2, rate: 22050}\n"
                             "  tone: {file: tone.wav}\n";

static void assert_sounded_for(const radio *self, unsigned samples)
{
    const int16_t *left = (const int16_t *)self->game->left->data;
    unsigned first = 0, end = self->game->left->len;
    while (first < end && !left[first])
        first++;
    while (end > first && abs(left[end - 1]) < 100)
        end--;
    assert_in_range(end - first, samples - 20, samples + 70);
}

static keyon_stream_status stream_status(radio *self, keyon_handle stream)
{
    keyon_stream_status status;
    assert_true(keyon_get_stream_status(self->audio, stream, &status));
    return status;
}

TEST(a_300_kib_ring_outlasts_eleven_seconds_from_any_moment_of_its_refills)
{
    g_autoptr(radio) self = radio_new(false, "{count: 1, buffer: 300KiB}", SOUNDS);
    keyon_handle music = keyon_play(self->audio, LOOP, NULL);
    for (unsigned phase = 0; phase < SECOND; phase += 7) {
        radio_run(self, 4 * SECOND + phase);
        assert_in_range(keyon_get_drive_ms(self->audio), 10900,
                        stream_status(self, music).capacity_ms);
        drive_model_occupy(&self->full->drive, 11000);
        radio_run(self, 11 * SECOND);
    }
    radio_run(self, SECOND);
    radio_assert_unbroken(self);
}

TEST(loop_counts_are_exact_even_when_they_change_after_the_ring_has_filled)
{
    const struct {
        uint32_t sound, new_count, passes;
    } cases[] = {{TWICE, 0, 2}, {LOOP, 3, 3}, {LOOP, 1, 2}, {TWICE, 4, 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(radio) self = radio_new(false, "{buffer: 128KiB}", SOUNDS);
        keyon_handle music = keyon_play(self->audio, cases[i].sound, NULL);
        radio_run(self, 2 * SECOND);
        if (cases[i].new_count)
            keyon_set_loops(self->audio, music, KEYON_LOOPS_REPLACE, cases[i].new_count);
        radio_run(self, 3 * SECOND);
        assert_int_equal(rig_state(self->game, music), KEYON_ENDED);
        assert_int_equal(rig_counters(self->game).voices_in_use, 0);
        assert_sounded_for(self, cases[i].passes * TRACK_FRAMES + 28);
        radio_assert_unbroken(self);
    }
}

TEST(tracks_can_be_queued_one_after_another_on_one_handle)
{
    g_autoptr(radio) self = radio_new(false, "{buffer: 64KiB}", SOUNDS);
    keyon_handle music = keyon_play(self->audio, ONCE, NULL);
    assert_int_equal(keyon_queue_stream(self->audio, music, TONE), KEYON_ERROR_ARGUMENT);
    keyon_queue_stream(self->audio, music, LOOP);
    radio_run(self, SECOND / 2);
    keyon_queue_stream(self->audio, music, ONCE); // in place of the loop
    radio_run(self, SECOND + SECOND / 4);
    keyon_queue_stream(self->audio, music, TWICE);
    radio_run(self, SECOND);
    keyon_status status = rig_status(self->game, music);
    assert_int_equal(status.sound, TWICE);
    assert_int_equal(status.played - status.position, 2 * TRACK_FRAMES);
    radio_run(self, 2 * SECOND);
    assert_sounded_for(self, 4 * TRACK_FRAMES + 28);
    radio_assert_unbroken(self);
}

TEST(a_stereo_track_with_no_second_voice_is_refused)
{
    g_autoptr(radio) self = radio_new(false, "{buffer: 64KiB}", SOUNDS);
    keyon_handle music = keyon_play(self->audio, ONCE, NULL);
    keyon_queue_stream(self->audio, music, PAIR);
    radio_hold_voices(self, TONE, KEYON_SPU_VOICES - 1);
    radio_run(self, 2 * SECOND);
    assert_int_equal(rig_state(self->game, music), KEYON_REFUSED);
    assert_int_equal(rig_counters(self->game).refusals, 1);
    assert_int_equal(rig_counters(self->game).steals, 0);
}

TEST(a_wrong_clock_is_corrected_by_the_marks)
{
    const uint32_t clocks[] = {15000, 20000, 8333};
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++) {
        g_autoptr(radio) self = radio_new(false, "{buffer: 32KiB}", SOUNDS);
        self->reported_us = clocks[i];
        keyon_handle music = keyon_play(self->audio, LOOP, NULL);
        unsigned waited = 0;
        for (; rig_peak(self->game, 1) == 0; waited++)
            radio_run(self, 1);
        radio_run(self, 8 * SECOND);
        unsigned truth = 8 * SECOND * RIG_FRAME_SAMPLES,
                 error = (i < 2 ? 3 : 10) * RIG_FRAME_SAMPLES;
        assert_in_range(rig_status(self->game, music).played, truth - error, truth + error);
        radio_assert_unbroken(self);
    }
}

// By psx-spx, the parking block's flag can replace the repeat address just before a key-on.
TEST(a_stream_that_resumes_in_mid_ring_still_wraps_if_its_repeat_address_is_replaced)
{
    g_autoptr(radio) self = radio_new(false, "{buffer: 32KiB}", SOUNDS);
    const keyon_ps1 *ps1 = keyon_ps1_of_client(keyon_client_of(self->audio));
    keyon_play(self->audio, LOOP, NULL);
    radio_run(self, SECOND);
    radio_hang(self, 3 * SECOND); // it runs into its fence
    for (unsigned frame = 0; !(ps1->unconfirmed & 1); frame++) {
        assert_true(frame < SECOND);
        radio_run(self, 1);
    }
    assert_true(keyon_ps1_starts_inside_loop(&ps1->voices[0]));
    spu_chip_write(&desktop_board(self->audio)->chip, KEYON_SPU_REPEAT, KEYON_PS1_PARKING_REGISTER);
    radio_run(self, 4 * SECOND);
    assert_true(rig_peak(self->game, 2) > 5000);
    assert_int_equal(rig_counters(self->game).underruns, 1);
}

TEST(a_file_of_another_build_is_refused_but_the_track_before_it_plays_out)
{
    g_autoptr(radio) self = radio_new(false, "{buffer: 64KiB}", SOUNDS);
    // The first file is the loop's. Each of the others gets a tag that is not its own.
    g_autofree uint8_t *other = g_malloc0(256 * 1024);
    memcpy(other, self->full->files[2].bytes, self->full->files[2].size);
    for (size_t end = KEYON_SECTOR_BYTES; end <= self->full->files[2].size;
         end += KEYON_SECTOR_BYTES)
        other[end - 1] ^= 0x55;
    for (uint32_t i = 3; i < self->full->disc.file_count; i++)
        self->full->files[i].bytes = other;
    keyon_handle stale = keyon_play(self->audio, PAIR, NULL);
    radio_run(self, 2 * SECOND);
    assert_int_equal(rig_state(self->game, stale), KEYON_REFUSED);
    assert_int_equal(rig_counters(self->game).missing_sounds, 1);
    assert_int_equal(rig_peak(self->game, 2 * SECOND), 0);

    keyon_handle music = keyon_play(self->audio, LOOP, NULL);
    keyon_set_loops(self->audio, music, KEYON_LOOPS_REPLACE, 1);
    keyon_queue_stream(self->audio, music, ONCE);
    radio_run(self, 4 * SECOND);
    assert_true(rig_state(self->game, music) != KEYON_PLAYING);
    assert_int_equal(rig_counters(self->game).missing_sounds, 2);
    assert_sounded_for(self, TRACK_FRAMES + 28);
}

static bool find_nothing(void *context, const char *name, uint32_t *sector)
{
    (void)context, (void)name, (void)sector;
    return false;
}

TEST(a_stream_without_a_ring_or_a_file_is_refused)
{
    g_autoptr(radio) self = radio_new(false, "{count: 1}", SOUNDS);
    keyon_handle first = keyon_play(self->audio, LOOP, NULL);
    keyon_handle second = keyon_play(self->audio, ONCE, NULL);
    radio_run(self, SECOND);
    assert_int_equal(rig_state(self->game, second), KEYON_REFUSED);

    keyon_stop(self->audio, first, 5000); // a stream that is fading out gives way
    keyon_handle third = keyon_play(self->audio, LOOP, NULL);
    radio_run(self, SECOND);
    assert_int_equal(rig_state(self->game, first), KEYON_ENDED);
    assert_false(stream_status(self, third).is_waiting);

    keyon_stop(self->audio, third, 0);
    self->full->drive.calls.find = find_nothing;
    keyon_handle fourth = keyon_play(self->audio, LOOP, NULL);
    radio_run(self, 5);
    assert_int_equal(rig_state(self->game, fourth), KEYON_REFUSED);
    assert_int_equal(rig_counters(self->game).missing_sounds, 1);
    assert_int_equal(keyon_get_drive_ms(self->audio), KEYON_UNLIMITED_MS);
    radio_assert_smooth(self);
}

TEST(a_sector_that_never_reads_is_passed_over)
{
    g_autoptr(radio) self = radio_new(false, "{buffer: 16KiB}", SOUNDS);
    machine_file *file = &self->full->files[3];
    g_autofree uint8_t *scratched = g_memdup2(file->bytes, file->size);
    memset(scratched + 6 * KEYON_SECTOR_BYTES, 0xFF, KEYON_SECTOR_BYTES);
    file->bytes = scratched;
    keyon_handle music = keyon_play(self->audio, ONCE, NULL);
    radio_run(self, SECOND);
    assert_in_range(stream_status(self, music).bad_reads, 2, 8);
    radio_run(self, 2 * SECOND);
    assert_int_equal(rig_state(self->game, music), KEYON_ENDED);
    assert_int_equal(rig_counters(self->game).underruns, 1);
    radio_assert_smooth(self);
}

TEST(a_read_that_hangs_is_made_again)
{
    g_autoptr(radio) self = radio_new(false, "{buffer: 16KiB}", SOUNDS);
    self->full->drive.extra_seek_ms = 60000;
    keyon_handle music = keyon_play(self->audio, LOOP, NULL);
    radio_run(self, 5);
    self->full->drive.extra_seek_ms = 0;
    radio_run(self, 6 * SECOND);
    assert_false(stream_status(self, music).is_waiting);
    assert_int_equal(stream_status(self, music).bad_reads, 1);
}

TEST(unloading_its_bank_ends_a_stream_and_frees_the_drive)
{
    g_autoptr(radio) self = radio_new(false, "{count: 1}", SOUNDS);
    keyon_handle music = keyon_play(self->audio, LOOP, NULL);
    radio_run(self, SECOND / 2);
    assert_int_equal(keyon_unload_bank(self->audio, 0), KEYON_OK);
    radio_run(self, 6);
    assert_int_equal(rig_state(self->game, music), KEYON_ENDED);
    assert_int_equal(rig_peak(self->game, 4), 0);
    assert_false(self->full->drive.is_busy);
}

TEST(a_fed_stream_takes_pieces_of_any_size_and_waits_for_a_late_game)
{
    g_autoptr(radio) self = radio_new(false, "{buffer: 16KiB}", SOUNDS);
    keyon_stream_source source = {KEYON_AICA_ADPCM, MACHINE_RATE, 2, KEYON_NO_HANDLE};
    assert_int_equal(keyon_open_stream(self->audio, &source, NULL), KEYON_NO_HANDLE);
    source.format = KEYON_PCM16;
    keyon_handle fed = keyon_open_stream(self->audio, &source, NULL);
    assert_int_equal(keyon_get_stream_room(self->audio, fed), 0);

    static int16_t frames[2 * TRACK_FRAMES][2];
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++)
        frames[i][0] = (int16_t)(14000 * sin(2 * G_PI * 60 * (double)i / MACHINE_RATE));
    uint32_t done = 0;
    for (unsigned frame = 0; done < G_N_ELEMENTS(frames); frame++) {
        uint32_t size = frame < 40 || frame > 100 ? 1001 + frame : 0;
        done += keyon_feed_stream_interleaved(self->audio, fed, frames + done,
                                              MIN(size, G_N_ELEMENTS(frames) - done));
        radio_run(self, 1);
    }
    assert_int_equal(rig_status(self->game, fed).sound, KEYON_FED_SOUND);
    assert_int_equal(keyon_finish_stream(self->audio, fed), KEYON_OK);
    assert_int_equal(keyon_feed_stream_interleaved(self->audio, fed, frames, 100), 0);
    radio_run(self, SECOND);
    assert_int_equal(rig_state(self->game, fed), KEYON_ENDED);
    assert_int_equal(rig_counters(self->game).underruns, 1);
    radio_assert_smooth(self);
}

TEST(the_flags_of_fed_adpcm_are_ignored)
{
    g_autoptr(radio) self = radio_new(false, "{buffer: 16KiB}", SOUNDS);
    keyon_stream_source source = {KEYON_SPU_ADPCM, MACHINE_RATE, 1, KEYON_BUS_SFX};
    keyon_handle fed = keyon_open_stream(self->audio, &source, NULL);
    uint8_t block[KEYON_SPU_BLOCK_BYTES];
    memset(block, 0x33, sizeof block);
    block[0] = 3;
    block[1] = KEYON_SPU_FLAG_END;
    radio_run(self, 2);
    for (unsigned i = 0; i < 500; i++)
        assert_int_equal(keyon_feed_stream(self->audio, fed, block, NULL, 30), 28);
    keyon_finish_stream(self->audio, fed);
    radio_run(self, SECOND);
    assert_sounded_for(self, 500 * 28);
}

TEST(no_order_of_calls_plays_stale_audio_or_leaves_a_stream_stuck)
{
    const char *const settings[] = {"{count: 2, buffer: 16KiB}", "{count: 2, buffer: 96KiB}"};
    for (guint32 seed = 0; seed < G_N_ELEMENTS(settings); seed++) {
        g_autoptr(radio) self = radio_new(false, settings[seed], SOUNDS);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (int call = 0; call < 300; call++) {
            keyon_handle port = KEYON_STREAM_PORT(g_rand_int_range(random, 0, 3) / 2);
            radio_make_random_call(self, random, port, TWICE);
            radio_run(self, g_rand_int_range(random, 0, 24));
        }
        for (uint32_t port = 0; port < 2; port++) {
            keyon_resume(self->audio, KEYON_STREAM_PORT(port));
            keyon_queue_stream(self->audio, KEYON_STREAM_PORT(port), ONCE);
        }
        radio_run(self, 20 * SECOND);
        assert_int_equal(rig_counters(self->game).voices_in_use, 0);
        // A loop ends a block past the source's end, a quarter of the way up the sine.
        assert_in_range(radio_steepest_step(self), 1, 5 * RADIO_SMOOTH);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_300_kib_ring_outlasts_eleven_seconds_from_any_moment_of_its_refills),
        cmocka_unit_test(loop_counts_are_exact_even_when_they_change_after_the_ring_has_filled),
        cmocka_unit_test(tracks_can_be_queued_one_after_another_on_one_handle),
        cmocka_unit_test(a_stereo_track_with_no_second_voice_is_refused),
        cmocka_unit_test(a_wrong_clock_is_corrected_by_the_marks),
        cmocka_unit_test(
            a_stream_that_resumes_in_mid_ring_still_wraps_if_its_repeat_address_is_replaced),
        cmocka_unit_test(a_file_of_another_build_is_refused_but_the_track_before_it_plays_out),
        cmocka_unit_test(a_stream_without_a_ring_or_a_file_is_refused),
        cmocka_unit_test(a_sector_that_never_reads_is_passed_over),
        cmocka_unit_test(a_read_that_hangs_is_made_again),
        cmocka_unit_test(unloading_its_bank_ends_a_stream_and_frees_the_drive),
        cmocka_unit_test(a_fed_stream_takes_pieces_of_any_size_and_waits_for_a_late_game),
        cmocka_unit_test(the_flags_of_fed_adpcm_are_ignored),
        cmocka_unit_test(no_order_of_calls_plays_stale_audio_or_leaves_a_stream_stuck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
