#include "soundtest/common/scene_streams.h"

#include "common/arithmetic.h"

enum { BATCH_SAMPLES = 256 };

static keyon_result open_tone(scene_player *player, const scene_event *event)
{
    const int32_t *values = event->values;
    keyon_stream_source source = {values[SCENE_FEED_FORMAT], values[SCENE_FEED_RATE],
                                  values[SCENE_FEED_CHANNELS], KEYON_NO_HANDLE};
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.port = event->subject;
    scene_tone *tone =
        &player->tones[(event->subject - KEYON_STREAM_PORT(0)) % KEYON_STREAM_PORT_COUNT];
    *tone = (scene_tone){keyon_open_stream(player->audio, &source, &options), source.format, 0,
                         values[SCENE_FEED_STEP], values[SCENE_FEED_SAMPLES]};
    return tone->stream ? KEYON_OK : KEYON_ERROR_ARGUMENT;
}

// A triangle wave at half of full scale, which starts from zero.
static int16_t triangle(uint32_t phase)
{
    int32_t ramp = (int32_t)(phase + (1u << 30)) >> 16;
    return (int16_t)((ramp < 0 ? -ramp : ramp) - (1 << 14));
}

static void feed_tone(keyon *audio, scene_tone *tone)
{
    int16_t wide[BATCH_SAMPLES];
    int8_t narrow[BATCH_SAMPLES];
    const void *samples = tone->format == KEYON_PCM16 ? (void *)wide : (void *)narrow;
    for (;;) {
        uint32_t count = keyon_min(keyon_get_stream_room(audio, tone->stream), BATCH_SAMPLES);
        count = keyon_min(count, tone->samples_left);
        if (!count)
            break;
        for (uint32_t i = 0; i < count; i++, tone->phase += tone->step) {
            wide[i] = triangle(tone->phase);
            narrow[i] = (int8_t)(wide[i] >> 8);
        }
        tone->samples_left -= keyon_feed_stream(audio, tone->stream, samples, samples, count);
        if (!tone->samples_left)
            keyon_finish_stream(audio, tone->stream);
    }
}

void scene_feed_streams(scene_player *player)
{
    for (uint32_t port = 0; port < KEYON_STREAM_PORT_COUNT; port++) {
        if (player->tones[port].samples_left)
            feed_tone(player->audio, &player->tones[port]);
    }
}

uint32_t scene_drive_busy_ms(scene_player *player, const scene_event *event)
{
    uint32_t most = event->values[0];
    return event->values[1] ? keyon_min(most, keyon_get_drive_ms(player->audio)) : most;
}

keyon_result scene_perform_stream(scene_player *player, const scene_event *event)
{
    keyon_handle stream = scene_player_handle(player, event);
    uint32_t value = event->values[0];
    switch (event->op) {
    case SCENE_SEEK:
        return (event->values[1] ? keyon_seek_ms : keyon_seek)(player->audio, stream, value);
    case SCENE_QUEUE:
        return keyon_queue_stream(player->audio, stream, value);
    case SCENE_FEED:
        return open_tone(player, event);
    default:
        return player->fallback ? player->fallback(player, event) : KEYON_ERROR_ARGUMENT;
    }
}
