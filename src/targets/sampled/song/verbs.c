// The scene events of songs, which soundtest/common/scene_songs.c performs.
#include "targets/sampled/verbs.h"
#include "soundtest/common/scene_songs.h"
#include "targets/sampled/song/kind.h"
#include "yaml/quantity.h"

#include <math.h>

// The song that an event is about; NULL after an error, or if it is another kind of sound.
static const compiled_song *song_of(const scene_reader *reader, const scene_event *event,
                                    const node *name)
{
    const song_collection *all = songs_of(sampled_of(reader->build));
    for (unsigned i = 0; event && all && i < all->songs->len; i++) {
        const compiled_song *song = all->songs->pdata[i];
        if (song->sound->declared->index == event->subject)
            return song;
    }
    if (event)
        report_error(reader->diag, name->at, "'%s' is not a song; '%s' takes a .mid or .mod sound",
                     name->text, name->name);
    return NULL;
}

static void read_tempo(scene_reader *reader, const node *name)
{
    double speed = 1;
    read_ratio(node_require(reader->event, "speed", reader->diag), 0, 4, &speed, reader->diag);
    int32_t ms = scene_read_ms(reader, node_get(reader->event, "over"));
    scene_event *event = scene_add_on_started(reader, SCENE_SONG_TEMPO, name);
    if (song_of(reader, event, name)) {
        event->values[0] = (int32_t)lround(speed * KEYON_UNITY);
        event->values[1] = ms;
    }
}

// By its name, or by its number in the ID header.
static int read_track(const scene_reader *reader, const GPtrArray *tracks)
{
    const node *track = node_require(reader->event, "track", reader->diag);
    g_autofree const char **names = g_new0(const char *, tracks->len + 1);
    memcpy(names, tracks->pdata, tracks->len * sizeof *names);
    int index = 0;
    if (track && g_ascii_isdigit(*track->text) && !g_strv_contains(names, track->text))
        read_integer(track, 0, (int)tracks->len - 1, &index, reader->diag);
    else
        read_choice(track, names, &index, reader->diag);
    return index;
}

static void read_fade_track(scene_reader *reader, const node *name)
{
    int32_t volume =
        sampled_read_volume(node_require(reader->event, "volume", reader->diag), reader->diag);
    int32_t ms = scene_read_ms(reader, node_get(reader->event, "over"));
    scene_event *event = scene_add_on_started(reader, SCENE_SONG_FADE_TRACK, name);
    const compiled_song *song = song_of(reader, event, name);
    if (song) {
        event->values[0] = read_track(reader, song->music->track_names);
        event->values[1] = volume;
        event->values[2] = ms;
    }
}

static void read_switch(scene_reader *reader, const node *name)
{
    const node *entry = reader->event, *next = node_require(entry, "to", reader->diag);
    int cue = KEYON_ON_BAR;
    read_choice(node_get(entry, "on"), WORDS("beat", "bar", "marker", "end"), &cue, reader->diag);
    int32_t values[SCENE_VALUE_COUNT] = {
        [SCENE_SWITCH_CUE] = cue,
        [SCENE_SWITCH_FADE_OUT_MS] = scene_read_ms(reader, node_get(entry, "fade-out")),
        [SCENE_SWITCH_FADE_IN_MS] = scene_read_ms(reader, node_get(entry, "fade-in")),
        [SCENE_SWITCH_VOLUME] =
            sampled_read_volume(node_get(entry, "volume"), reader->diag) - KEYON_UNITY,
    };
    // This event only finds the old song's slot; the one that is kept starts the new song.
    scene_event *event = scene_add_on_started(reader, SCENE_SONG_SWITCH, name);
    if (!song_of(reader, event, name) || !next)
        return;
    values[SCENE_SWITCH_FROM] = (int32_t)event->slot;
    g_array_set_size(reader->timeline->events, reader->timeline->events->len - 1);
    event = scene_add_start(reader, SCENE_SONG_SWITCH, next);
    if (song_of(reader, event, next))
        memcpy(event->values, values, sizeof values);
}

const scene_verb SONG_VERBS[] = {
    {"tempo", WORDS("speed", "over"), read_tempo},
    {"fade-track", WORDS("track", "volume", "over"), read_fade_track},
    {"switch", WORDS("to", "on", "as", "fade-out", "fade-in", "volume"), read_switch},
    {0},
};
