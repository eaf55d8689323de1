// The scene operations of streams and the drive. The comments list the values.
#pragma once

#include "soundtest/common/scene_player.h"

enum {
    SCENE_SEEK = SCENE_STREAM_OPS, // place, whether that is in milliseconds
    SCENE_QUEUE,                   // the next sound's ID
    SCENE_FEED,                    // see below; the subject is a stream port
    // The machine's fallback performs these two:
    SCENE_DRIVE_BUSY,  // time, which replaces any that remains; whether to ask the driver for it
    SCENE_DRIVE_FAULT, // scene_drive_fault, count
};

enum {
    SCENE_FEED_FORMAT,
    SCENE_FEED_RATE,
    SCENE_FEED_CHANNELS,
    SCENE_FEED_STEP, // of the tone's phase, in 2^32nds of a cycle
    SCENE_FEED_SAMPLES,
};

// What goes wrong with a sector that the driver reads.
typedef enum scene_drive_fault {
    SCENE_SECTOR_FAILS,
    SCENE_SECTOR_REPEATS,
    SCENE_SECTOR_DROPS,
    SCENE_DRIVE_FAULTS
} scene_drive_fault;

keyon_result scene_perform_stream(scene_player *player, const scene_event *event);
// Tops up the streams that the scene feeds. Call it every frame.
void scene_feed_streams(scene_player *player);
// For how long a SCENE_DRIVE_BUSY takes the drive.
uint32_t scene_drive_busy_ms(scene_player *player, const scene_event *event);
