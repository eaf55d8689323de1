// The scene operations of songs. The comments list the values.
#pragma once

#include "soundtest/common/scene_player.h"

enum {
    SCENE_SONG_TEMPO = SCENE_SONG_OPS, // tempo, time
    SCENE_SONG_FADE_TRACK,             // track, volume, time
    SCENE_SONG_SWITCH, // its subject and slot are the new song's, as in a play; see below
};

enum {
    SCENE_SWITCH_FROM, // a slot
    SCENE_SWITCH_CUE,
    SCENE_SWITCH_FADE_OUT_MS,
    SCENE_SWITCH_FADE_IN_MS,
    SCENE_SWITCH_VOLUME, // less KEYON_UNITY
};

keyon_result scene_perform_song(scene_player *player, const scene_event *event);
