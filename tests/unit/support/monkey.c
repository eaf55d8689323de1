#include "support/monkey.h"

#include <keyon/song.h>
#include <keyon/stream.h>

static int32_t below(monkey *self, int32_t count)
{
    return g_rand_int_range(self->random, 0, count);
}

// Mostly sensible, sometimes anything.
static int32_t some_value(monkey *self)
{
    return below(self, 8) ? below(self, KEYON_UNITY) : (int32_t)g_rand_int(self->random);
}

static keyon_handle some_handle(monkey *self)
{
    switch (below(self, 12)) {
    case 0:
        return KEYON_PORT(below(self, KEYON_ALL_PORTS + 1));
    case 1:
        return below(self, 8) ? g_rand_int(self->random) : KEYON_BUS(below(self, 18));
    default:
        return self->handles[below(self, MONKEY_HANDLES)];
    }
}

static void play(monkey *self)
{
    keyon_play_options options = {some_value(self),
                                  some_value(self),
                                  below(self, 2400) - 1200,
                                  some_value(self),
                                  below(self, 50) ? below(self, 6) : KEYON_PROTECTED,
                                  below(self, 2) * below(self, 100),
                                  below(self, 4) ? KEYON_NO_HANDLE : some_handle(self),
                                  below(self, 4) ? 0 : below(self, 8),
                                  below(self, 3),
                                  below(self, 3)};
    self->highest_played = MAX(self->highest_played, options.priority);
    self->handles[below(self, MONKEY_HANDLES)] =
        keyon_play(&self->game->audio, below(self, self->sound_count + 2), &options);
}

static void make_rare_call(monkey *self)
{
    keyon *audio = &self->game->audio;
    self->highest_played = KEYON_PROTECTED;
    uint8_t record[KEYON_SETTINGS_BYTES];
    switch (below(self, 8)) {
    case 0:
        keyon_step_ambience(audio, some_value(self), below(self, 100));
        break;
    case 1:
        keyon_tag_ambience(audio, below(self, 3), below(self, 100));
        break;
    case 2:
        keyon_unload_bank(audio, below(self, 3));
        break;
    case 3:
        keyon_save_settings(audio, record);
        keyon_load_settings(audio, record, sizeof record);
        break;
    case 4:
        keyon_reset_port(audio, some_handle(self));
        break;
    case 5:
        keyon_switch_song(audio, some_handle(self), below(self, self->sound_count + 2),
                          below(self, 5), below(self, 100), NULL);
        break;
    default:
        rig_load(self->game, below(self, 3));
    }
}

static void make_stream_or_song_call(monkey *self)
{
    static const int16_t SILENCE[2 * 4096];
    keyon *audio = &self->game->audio;
    keyon_stream_source source = {below(self, 4), 1000 + some_value(self), 1 + below(self, 2), 0};
    keyon_play_options lowest = KEYON_PLAY_DEFAULTS;
    lowest.priority = 0;
    switch (below(self, 8)) {
    case 0:
        keyon_seek(audio, some_handle(self), some_value(self));
        break;
    case 1:
        keyon_queue_stream(audio, some_handle(self), below(self, self->sound_count + 2));
        break;
    case 2:
        self->handles[below(self, MONKEY_HANDLES)] = keyon_open_stream(audio, &source, &lowest);
        break;
    case 3:
        keyon_finish_stream(audio, some_handle(self));
        break;
    case 4:
        keyon_fade_song_track(audio, some_handle(self), below(self, 40), some_value(self), 20);
        break;
    default:
        keyon_feed_stream_interleaved(audio, some_handle(self), SILENCE, below(self, 4096));
    }
}

void monkey_call(monkey *self)
{
    keyon *audio = &self->game->audio;
    int32_t choice = below(self, 200);
    if (choice < 50)
        play(self);
    else if (choice < 80)
        keyon_stop(audio, some_handle(self), below(self, 2) * below(self, 100));
    else if (choice < 90)
        keyon_pause(audio, some_handle(self));
    else if (choice < 110)
        keyon_resume(audio, some_handle(self));
    else if (choice < 170)
        keyon_fade(audio, some_handle(self), below(self, KEYON_PROPERTY_COUNT + 1),
                   some_value(self), below(self, 8) ? below(self, 100) : some_value(self));
    else if (choice < 180)
        keyon_set_loops(audio, some_handle(self), below(self, 4), some_value(self) % 4);
    else if (choice < 185)
        keyon_set_bus_muted(audio, some_handle(self), below(self, 2));
    else if (choice < 193)
        make_stream_or_song_call(self);
    else if (choice < 199)
        rig_status(self->game, some_handle(self));
    else
        make_rare_call(self);
}
