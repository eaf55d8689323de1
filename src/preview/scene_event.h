// One call that a game would make, in the form that previews and sound tests play. Freestanding.
#pragma once

#include <stdint.h>

enum { SCENE_VALUE_COUNT = 8, SCENE_SLOT_COUNT = 256 };

// The operations that every machine shares. Each machine numbers its own from SCENE_OWN_OPS.
enum {
    SCENE_PLAY,     // subject: the sound's index in the project; slot: where to remember it
    SCENE_STOP,     // slot: what to stop; subject: its sound
    SCENE_STOP_ALL, //
    SCENE_OWN_OPS,
};

// All words, so that it has one layout everywhere. A zero in `values` always means the default.
typedef struct scene_event {
    uint32_t at_ms; // it happens in the first video frame that starts at or after this time
    uint32_t op;
    uint32_t subject;
    uint32_t slot; // 1 to SCENE_SLOT_COUNT - 1 names a playing sound; 0 is none
    int32_t values[SCENE_VALUE_COUNT];
} scene_event;
