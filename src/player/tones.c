// The streams that a scene feeds, each with a tone.
#include "player/player.h"

#include "common/arithmetic.h"

enum { BATCH_SAMPLES = 256 };

keyon_result scene_open_tone(scene_player *player, const scene_event *event)
{
    const int32_t *values = event->values;
    uint32_t pitch = values[SCENE_FEED_PITCH], rate = values[SCENE_FEED_RATE];
    uint32_t ms = values[SCENE_FEED_MS], port = event->options.port - KEYON_STREAM_PORT(0);
    keyon_stream_source source = {values[SCENE_FEED_FORMAT], rate, values[SCENE_FEED_CHANNELS],
                                  KEYON_NO_HANDLE};
    scene_tone *tone = &player->tones[port % KEYON_STREAM_PORT_COUNT];
    // A cycle is 2^32 of the phase. Each product is made in two parts, to fit in 32 bits.
    *tone = (scene_tone){
        .stream = keyon_open_stream(player->audio, &source, &event->options),
        .format = source.format,
        .step = pitch / rate * SCENE_ONE_HERTZ + (pitch % rate * SCENE_ONE_HERTZ + rate / 2) / rate,
        .samples_left = ms / 1000 * rate + (ms % 1000 * rate + 500) / 1000,
    };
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

void scene_feed_tones(scene_player *player)
{
    for (uint32_t port = 0; port < KEYON_STREAM_PORT_COUNT; port++) {
        if (player->tones[port].samples_left)
            feed_tone(player->audio, &player->tones[port]);
    }
}
