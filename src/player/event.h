// One call that a game would make, in the form that previews and sound tests play.
#pragma once

#include <keyon/keyon.h>

enum { SCENE_VALUE_COUNT = 5, SCENE_SLOT_COUNT = 256 };

// What a machine's driver offers. A call in the table names those that it needs.
enum {
    SCENE_C_RUNTIME = 1 << 0,
    SCENE_DISC_AUDIO = 1 << 1,
    SCENE_ROUTING = 1 << 2, // KEYON_DIRECT and KEYON_SEND_BUS
    SCENE_6502 = 1 << 3,
    SCENE_VCS = 1 << 4,
    SCENE_BBC = 1 << 5,
    SCENE_CONTROLS = 1 << 6, // what a 6502 driver has only if its `controls` list it
};

typedef enum scene_op {
#define CALL(op, ...) SCENE_##op,
#define CALL_6502(...)
#include "player/call_table.h"
    SCENE_BBC_CALL, // the 6502 drivers also use SCENE_PLAY, SCENE_STOP and SCENE_STOP_ALL
    SCENE_NO_CALL,  // an event with an error in it
} scene_op;

// In a play's flags: load the sound's bank first, in place of others if need be.
enum { SCENE_FETCH_BANK = 1 << 8 };

// The values of SCENE_FEED, whose pitch is in fixed point.
enum { SCENE_FEED_PITCH, SCENE_FEED_MS, SCENE_FEED_FORMAT, SCENE_FEED_RATE, SCENE_FEED_CHANNELS };
enum { SCENE_ONE_HERTZ = 1 << 16 };

// What goes wrong with a sector that the driver reads.
typedef enum scene_drive_fault {
    SCENE_SECTOR_FAILS,
    SCENE_SECTOR_REPEATS,
    SCENE_SECTOR_DROPS,
    SCENE_DRIVE_FAULTS
} scene_drive_fault;

// All words, so that it has one layout everywhere. A play's handle is known only when it is made,
// so the player keeps it in a slot, from 1 to SCENE_SLOT_COUNT - 1, for later events.
typedef struct scene_event {
    uint32_t at_ms; // it happens in the first video frame that starts at or after this time
    uint32_t op;
    int32_t sound;   // the index in the project of the sound that it starts or acts on, or -1
    uint32_t slot;   // for the play that it starts; 0 if nothing refers to that
    uint32_t handle; // what it acts on: a slot, or the handle of a port or a bus
    int32_t values[SCENE_VALUE_COUNT];
    keyon_play_options options;
} scene_event;
