// The scene operations of the C runtime. One that acts on a handle takes it from the event's slot
// or, with no slot, from its subject. The comments list the values.
#pragma once

#include "preview/scene_event.h"

enum {
    // SCENE_PLAY: see below. SCENE_STOP and SCENE_STOP_ALL: fade time.
    SCENE_PAUSE = SCENE_OWN_OPS,
    SCENE_RESUME,
    SCENE_FADE,       // property, target, time
    SCENE_LOOPS,      // mode, count
    SCENE_BUS_VOLUME, // volume
    SCENE_MUTE,       // whether
    // The subject of these is the choice, the tag, the bank or the seed.
    SCENE_SELECT_AMBIENCE, // fade time
    SCENE_STEP_AMBIENCE,   // fade time, steps
    SCENE_TOGGLE_AMBIENCE, // fade time
    SCENE_TAG_AMBIENCE,    // fade time
    SCENE_LOAD,
    SCENE_UNLOAD,
    SCENE_SEED,
    SCENE_SAVE_SETTINGS,
    SCENE_LOAD_SETTINGS,
    SCENE_RESET_PORT,

    SCENE_STREAM_OPS = 32,
    SCENE_DISC_OPS = 48,
    SCENE_SWITCH_TRACK = SCENE_DISC_OPS, // the next sound's ID
    SCENE_SONG_OPS = 64,
};

enum {
    SCENE_PLAY_VOLUME, // less KEYON_UNITY
    SCENE_PLAY_PAN,
    SCENE_PLAY_PITCH,
    SCENE_PLAY_SPEED,    // less KEYON_UNITY
    SCENE_PLAY_PRIORITY, // less KEYON_OWN
    SCENE_PLAY_PORT,
    SCENE_PLAY_FADE_MS,
    SCENE_PLAY_FLAGS, // the play options' in the low byte, and then:
};

enum {
    SCENE_FETCH_BANK = 1 << 8, // load the sound's bank first, in place of others if need be
    SCENE_LOOP_MODE_SHIFT = 12,
    SCENE_LOOP_COUNT_SHIFT = 16,
};
