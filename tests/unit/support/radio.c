#include "support/radio.h"

radio *radio_new(bool is_dreamcast, const char *streams, const char *sounds)
{
    g_autofree char *text = g_strdup_printf("%s: {streams: %s}\n%s",
                                            is_dreamcast ? "dreamcast" : "ps1", streams, sounds);
    full_rig *full = full_rig_new(is_dreamcast, text, &(keyon_config){0});
    radio *self = g_new(radio, 1);
    *self = (radio){full, full->game, &full->game->audio, RIG_FRAME_US, 1};
    radio_run(self, 1);
    return self;
}

void radio_free(radio *self)
{
    assert_int_equal(rig_counters(self->game).hardware_timeouts, 0);
    keyon_shutdown(self->audio);
    full_rig_free(self->full);
    g_free(self);
}

void radio_hang(radio *self, unsigned frames)
{
    int16_t samples[RIG_FRAME_SAMPLES][2];
    while (frames--) {
        full_rig_render(self->full, samples[0], RIG_FRAME_SAMPLES, 1);
        for (unsigned i = 0; i < RIG_FRAME_SAMPLES; i++)
            g_array_append_val(self->game->left, samples[i][0]);
    }
}

void radio_run(radio *self, unsigned frames)
{
    for (unsigned frame = 0; frame < frames; frame += self->frames_per_tick) {
        keyon_tick(self->audio, self->frames_per_tick * self->reported_us);
        radio_hang(self, self->frames_per_tick);
    }
}

void radio_make_random_call(radio *self, GRand *random, keyon_handle port, int sound_count)
{
    keyon *audio = self->audio;
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.port = port;
    options.pan = port == KEYON_STREAM_PORT(0) ? KEYON_LEFT : KEYON_RIGHT;
    int32_t number = g_rand_int_range(random, 0, 1200);
    switch (g_rand_int_range(random, 0, 10)) {
    case 0:
        keyon_play(audio, 1 + number % sound_count, &options);
        break;
    case 1:
        keyon_seek_ms(audio, port, number);
        break;
    case 2:
    case 3:
        keyon_queue_stream(audio, port, 1 + number % sound_count);
        break;
    case 4:
        keyon_set_loops(audio, port, KEYON_LOOPS_REPLACE, number % 6);
        break;
    case 5:
        (number % 3 ? keyon_resume : keyon_pause)(audio, port);
        break;
    case 6:
        keyon_fade(audio, port, KEYON_SPEED, KEYON_UNITY / 2 + 12 * number, number);
        break;
    case 7:
        drive_model_occupy(&self->full->drive, number);
        break;
    case 8:
        self->full->drive.faults[number % SCENE_DRIVE_FAULTS]++;
        break;
    default:
        radio_hang(self, number % 20);
        keyon_tick(audio, (number % 20 + 1) * RIG_FRAME_US);
        radio_hang(self, 1);
    }
}

int radio_steepest_step(const radio *self)
{
    return rig_steepest_step(self->game, self->game->left->len / RIG_FRAME_SAMPLES);
}

void radio_assert_smooth(const radio *self)
{
    assert_in_range(radio_steepest_step(self), 1, RADIO_SMOOTH);
}

void radio_assert_unbroken(const radio *self)
{
    assert_int_equal(rig_counters(self->game).underruns, 0);
    radio_assert_smooth(self);
}

void radio_hold_voices(radio *self, uint32_t sound, int count)
{
    keyon_play_options held = KEYON_PLAY_DEFAULTS;
    held.priority = KEYON_PROTECTED;
    held.flags = KEYON_START_PAUSED;
    for (int voice = 0; voice < count; voice++)
        keyon_play(self->audio, sound, &held);
}
