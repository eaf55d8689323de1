#include "targets/sampled/stream.h"

#include "soundtest/common/scene_streams.h"
#include "targets/sampled/verbs.h"
#include "yaml/quantity.h"

#include <math.h>

enum { LONGEST_SECONDS = 2 * 60 * 60, LONGEST_SPARE_MS = 60 * 1000 };

static bool check_is_stream(scene_reader *reader, const project_sound *declared, const node *name)
{
    const sampled_sound *sound = sampled_find_sound(sampled_of(reader->build), declared);
    return (sound && sound->kind == &SAMPLED_STREAM) ||
           report_error(reader->diag, name->at, "'%s' is not a stream; give it 'mode: stream'",
                        declared->name);
}

static scene_event *add_on_stream(scene_reader *reader, uint32_t op, const node *name)
{
    scene_event *event = sampled_add_on_handle(reader, op, name);
    if (event && event->slot)
        check_is_stream(reader, &reader->build->proj->sounds[event->subject], name);
    else if (event && event->subject >= KEYON_BUS_MASTER)
        report_error(reader->diag, name->at, "'%s' is a bus; name a stream or a stream port",
                     name->text);
    return event;
}

static void read_seek(scene_reader *reader, const node *name)
{
    duration place = {0};
    read_audio_duration(node_require(reader->event, "to", reader->diag), &place, reader->diag);
    scene_event *event = add_on_stream(reader, SCENE_SEEK, name);
    if (event) {
        event->values[0] =
            (int32_t)lround(MIN(place.amount * (place.is_counted ? 1 : 1000), G_MAXINT));
        event->values[1] = !place.is_counted;
    }
}

static void read_queue(scene_reader *reader, const node *name)
{
    const project_sound *next = project_find_sound(reader->build->proj, name, reader->diag);
    const node *after = node_require(reader->event, "after", reader->diag);
    const char *text;
    scene_event *event = after && read_text(after, &text, reader->diag)
                             ? add_on_stream(reader, SCENE_QUEUE, after)
                             : NULL;
    if (next && check_is_stream(reader, next, name) && event)
        event->values[0] = (int32_t)sampled_sound_id(next);
}

static void read_feed(scene_reader *reader, const node *pitch)
{
    const node *keys = reader->event;
    diagnostics *diag = reader->diag;
    if (!sampled_stream_words(sampled_of(reader->build)))
        report_error(diag, pitch->at,
                     "there is no ring to feed; add 'streams: {count: 1}' under '%s'",
                     reader->build->target->schema.name);
    int format = KEYON_PCM16, channels = 1, port = 0;
    double rate = SAMPLE_OUTPUT_RATE, hertz = 0, seconds = 1;
    read_choice(node_get(keys, "format"), WORDS("pcm16", "pcm8"), &format, diag);
    read_hertz(node_get(keys, "rate"), SAMPLE_LEAST_RATE, 48000, &rate, diag);
    read_integer(node_get(keys, "channels"), 1, 2, &channels, diag);
    read_integer(node_get(keys, "stream-port"), 0, KEYON_STREAM_PORT_COUNT - 1, &port, diag);
    read_seconds(node_require(keys, "length", diag), 0.001, LONGEST_SECONDS, &seconds, diag);
    read_pitch(pitch, 1, rate / 4, &hertz, diag);
    scene_event *event = scene_add(reader, SCENE_FEED);
    event->subject = KEYON_STREAM_PORT(port);
    event->values[SCENE_FEED_FORMAT] = format;
    event->values[SCENE_FEED_RATE] = (int32_t)lround(rate);
    event->values[SCENE_FEED_CHANNELS] = channels;
    event->values[SCENE_FEED_STEP] = (int32_t)lround(ldexp(hertz / rate, 32));
    event->values[SCENE_FEED_SAMPLES] = (int32_t)lround(seconds * rate);
}

static void read_drive_busy(scene_reader *reader, const node *value)
{
    bool is_spare = node_is_text(value, "spare");
    int32_t ms = is_spare ? LONGEST_SPARE_MS : scene_read_ms(reader, value);
    scene_event *event = scene_add(reader, SCENE_DRIVE_BUSY);
    event->values[0] = ms;
    event->values[1] = is_spare;
}

static void read_drive_fault(scene_reader *reader, const node *value)
{
    int fault = 0, count = 1;
    read_choice(value, WORDS("fail", "repeat", "drop"), &fault, reader->diag);
    read_integer(node_get(reader->event, "count"), 1, G_MAXINT16, &count, reader->diag);
    scene_event *event = scene_add(reader, SCENE_DRIVE_FAULT);
    event->values[0] = fault;
    event->values[1] = count;
}

const scene_verb STREAM_VERBS[] = {
    {"seek", WORDS("to"), read_seek},
    {"queue", WORDS("after"), read_queue},
    {"feed", WORDS("format", "rate", "channels", "length", "stream-port"), read_feed},
    {"drive-busy", NULL, read_drive_busy},
    {"drive-fault", WORDS("count"), read_drive_fault},
    {0},
};
