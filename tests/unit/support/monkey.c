#include "support/monkey.h"

#include <keyon/song.h>
#include <keyon/stream.h>

#define SHANTY KEYON_SOURCE_DIR "/examples/shanty/"

const char MONKEY_PROJECT[] =
    "ps1: {reverb: room, reserve: 4KiB}\n"
    "dreamcast: {echo: {delay: 50ms}, reserve: 4KiB, song-voices: shared}\n"
    "buses: {sfx: {ducks: {music: -6dB}}}\n"
    "ambience: {list: [hum, tone], tags: {day: shaped}}\n"
    "banks: {common: {sounds: [hum, tone, blip, song], always: true},\n"
    "        a: [pair, step, track], b: [shaped]}\n"
    "sounds:\n"
    "  hum: {file: hum.wav, rate: 4000, bus: music}\n"
    "  tone: {file: tone.wav, limit: 2, ps1: {reverb: true}, dreamcast: {echo: -6dB}}\n"
    "  blip: {file: blip.wav, steal: false}\n"
    "  pair: {file: pair.wav, channels: 2, loop-count: 2}\n"
    "  step: {file: [tone.wav, blip.wav], vary: {pitch: 12st, volume: 6dB}}\n"
    "  shaped: {file: tone.wav, loop: true, envelope: {attack: 20ms, release: 100ms}, delay: "
    "15ms}\n"
    "  track: {file: pair.wav, mode: stream, loop: true}\n"
    "  song: {file: '" SHANTY "becalmed.mid', soundfont: '" SHANTY "band.sf2', rate: 4000}\n";

guint32 monkey_seed_count(guint32 usual)
{
    const char *text = g_getenv("KEYON_SEEDS");
    return text ? (guint32)g_ascii_strtoull(text, NULL, 10) : usual;
}

static int32_t below(monkey *self, int32_t count)
{
    return g_rand_int_range(self->random, 0, count);
}

// Mostly sensible, sometimes anything.
static int32_t some_value(monkey *self)
{
    if (self->is_gentle)
        return KEYON_UNITY / 2 + below(self, KEYON_UNITY / 2);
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
    if (self->is_gentle && options.port) {
        options.volume = options.speed = KEYON_UNITY;
        options.pitch = 0;
    }
    self->highest_played = MAX(self->highest_played, options.priority);
    self->handles[below(self, MONKEY_HANDLES)] =
        keyon_play(&self->game->audio, below(self, MONKEY_SOUNDS + 2), &options);
}

static monkey_repeat make_rare_call(monkey *self)
{
    keyon *audio = &self->game->audio;
    self->highest_played = KEYON_PROTECTED;
    uint8_t record[KEYON_SETTINGS_BYTES];
    switch (below(self, 9)) {
    case 0:
        keyon_step_ambience(audio, some_value(self), below(self, 100));
        return MONKEY_NEVER;
    case 1:
        keyon_tag_ambience(audio, below(self, 3), below(self, 100));
        return MONKEY_AT_ONCE; // later, it would try again for one that was refused
    case 2:
        keyon_select_ambience(audio, below(self, 4), below(self, 100));
        return MONKEY_AT_ONCE;
    case 3:
        keyon_save_settings(audio, record);
        keyon_load_settings(audio, record, sizeof record);
        return MONKEY_AT_ONCE;
    case 4:
        keyon_reset_port(audio, some_handle(self));
        return MONKEY_AT_ANY_TIME;
    case 5:
        keyon_switch_song(audio, some_handle(self), below(self, MONKEY_SOUNDS + 2), below(self, 5),
                          below(self, 100), NULL);
        return MONKEY_NEVER; // with no song to follow, it is a play
    case 6:
        keyon_unload_bank(audio, below(self, 3));
        return MONKEY_AT_ANY_TIME;
    default:
        rig_load(self->game, below(self, 3));
        return MONKEY_AT_ANY_TIME;
    }
}

static monkey_repeat make_stream_or_song_call(monkey *self)
{
    static const int16_t SILENCE[2 * 4096];
    keyon *audio = &self->game->audio;
    keyon_stream_source source = {below(self, 4), 1000 + (uint32_t)some_value(self),
                                  1 + below(self, 2), 0};
    keyon_play_options lowest = KEYON_PLAY_DEFAULTS;
    lowest.priority = 0;
    switch (below(self, 8)) {
    case 0:
        keyon_seek(audio, some_handle(self), some_value(self));
        return MONKEY_AT_ONCE;
    case 1:
        keyon_queue_stream(audio, some_handle(self), below(self, MONKEY_SOUNDS + 2));
        return MONKEY_AT_ONCE; // later, that track may have begun
    case 2:
        self->handles[below(self, MONKEY_HANDLES)] = keyon_open_stream(audio, &source, &lowest);
        return MONKEY_NEVER;
    case 3:
        keyon_finish_stream(audio, some_handle(self));
        return MONKEY_AT_ANY_TIME;
    case 4:
        keyon_fade_song_track(audio, some_handle(self), below(self, 40), some_value(self), 20);
        return MONKEY_AT_ANY_TIME;
    default:
        keyon_feed_stream_interleaved(audio, some_handle(self), SILENCE, below(self, 4096));
        return MONKEY_NEVER;
    }
}

static void fade(monkey *self)
{
    keyon_property property = below(self, KEYON_PROPERTY_COUNT + 1);
    int32_t value =
        self->is_gentle && property == KEYON_PITCH ? below(self, 2400) - 1200 : some_value(self);
    int32_t ms = self->is_gentle || below(self, 8) ? below(self, 100) : some_value(self);
    keyon_fade(&self->game->audio, some_handle(self), property, value, ms);
}

monkey_repeat monkey_call(monkey *self)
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
        fade(self);
    else if (choice < 180)
        keyon_set_loops(audio, some_handle(self), below(self, 4), some_value(self) % 4);
    else if (choice < 185)
        keyon_set_bus_muted(audio, some_handle(self), below(self, 2));
    else if (choice < 193)
        return make_stream_or_song_call(self);
    else if (choice < 198)
        rig_status(self->game, some_handle(self));
    else
        return make_rare_call(self);
    return choice < 50 ? MONKEY_NEVER : MONKEY_AT_ANY_TIME;
}
