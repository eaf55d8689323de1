#include "targets/bbc/verbs.h"

#include "preview/bbc_machine.h"
#include "targets/bbc/pitch.h"
#include "yaml/quantity.h"

static void add_call(scene_reader *reader, unsigned entry, unsigned a, unsigned y)
{
    scene_event *event = scene_add(reader, BBC_SCENE_CALL);
    event->values[BBC_VALUE_ENTRY] = (int32_t)entry;
    event->values[BBC_VALUE_A] = (int32_t)a;
    event->values[BBC_VALUE_Y] = (int32_t)y;
}

static void read_play(scene_reader *reader, const node *name)
{
    const node *pitch_key = node_get(reader->event, "pitch");
    const node *after_key = node_get(reader->event, "after");
    int pitch = 0;
    unsigned counts = 0;
    bbc_read_pitch(pitch_key, &pitch, reader->diag);
    bbc_read_counts(after_key, 0, &counts, reader->diag);
    if (pitch_key && after_key)
        report_error(reader->diag, after_key->at,
                     "one call takes 'pitch' or 'after'; give the sound a 'delay' instead");
    scene_event *event = scene_add_start(reader, SCENE_PLAY, name);
    if (event && (pitch_key || after_key)) {
        event->values[BBC_VALUE_ENTRY] = pitch_key ? BBC_PLAY_PITCH : BBC_PLAY_AFTER;
        event->values[BBC_VALUE_Y] = pitch_key ? pitch : (int32_t)counts;
    }
}

static void read_pause_or_resume(scene_reader *reader, const node *value)
{
    if (!node_is_text(value, "all"))
        report_error(reader->diag, value->at,
                     "the BBC Micro pauses everything at once; write '%s: all'", value->name);
    add_call(reader, g_str_equal(value->name, "pause") ? BBC_PAUSE : BBC_RESUME, 0, 0);
}

static void read_volume(scene_reader *reader, const node *value)
{
    int volume = 0;
    if (node_is_text(value, "up") || node_is_text(value, "down"))
        add_call(reader, node_is_text(value, "up") ? BBC_VOLUME_UP : BBC_VOLUME_DOWN, 0, 0);
    else if (read_integer(value, 0, BBC_LOUDEST, &volume, reader->diag))
        add_call(reader, BBC_SET_VOLUME, (unsigned)volume, 0);
}

static void read_counter(scene_reader *reader, const node *value)
{
    unsigned counts = 0;
    bbc_read_counts(value, 0, &counts, reader->diag);
    add_call(reader, BBC_SET_COUNTER, counts, 0);
}

static void read_busy(scene_reader *reader, const node *value)
{
    // A polled driver keeps time by one byte.
    double seconds = 0;
    read_seconds(value, 0, (double)UINT8_MAX / BBC_TICK_HERTZ, &seconds, reader->diag);
    add_call(reader, BBC_KEEP_BUSY, (unsigned)(seconds * BBC_TICK_HERTZ + 0.5), 0);
}

const scene_verb BBC_VERBS[] = {
    {"play", WORDS("as", "pitch", "after"), read_play},
    {"pause", NULL, read_pause_or_resume},
    {"resume", NULL, read_pause_or_resume},
    {"volume", NULL, read_volume},
    {"counter", NULL, read_counter},
    {"busy", NULL, read_busy},
    {0},
};
