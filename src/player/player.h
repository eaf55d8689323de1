// Performs a scene through the public API, in the preview and in the sound tests alike.
// Everything in this directory is freestanding.
#pragma once

#include "player/event.h"
#include "player/manifest.h"

#include <keyon/song.h>
#include <keyon/stream.h>

typedef struct scene_player scene_player;

// How a scene gets at the disc drive, to stand in for a game that loads or for a bad disc.
typedef struct scene_drive {
    void (*occupy)(void *context, uint32_t ms); // in place of any time that remains
    void *context;
    uint32_t *faults; // by scene_drive_fault, the number of sectors still to suffer it
} scene_drive;

// A stream that the scene feeds.
typedef struct scene_tone {
    keyon_handle stream;
    keyon_stream_format format;
    uint32_t phase, step, samples_left;
} scene_tone;

struct scene_player {
    keyon *audio;
    const machine_file *files; // the manifest and the banks, each word-aligned
    const scene_event *events; // in order of time
    uint32_t event_count;
    scene_drive drive;
    // Optional: for a machine whose files may hold only a bank's tables.
    keyon_result (*load_bank)(scene_player *player, uint32_t bank);
    // Optional: hears how each call went.
    void (*performed)(scene_player *player, const scene_event *event, keyon_result result);

    uint32_t next_event;
    uint32_t failed_calls;
    keyon_handle slots[SCENE_SLOT_COUNT];
    uint8_t settings[KEYON_SETTINGS_BYTES];
    keyon_songs songs;
    scene_tone tones[KEYON_STREAM_PORT_COUNT];
};

// `player` is zeroed but for the fields above `next_event`. Loads the banks that a scene starts
// with.
keyon_result scene_player_start(scene_player *player);
// Performs every event that is due by `now_ms`. Returns whether any remain.
bool scene_player_run(scene_player *player, uint32_t now_ms);
keyon_result scene_player_perform(scene_player *player, const scene_event *event);
// The handle that the event acts on.
keyon_handle scene_player_handle(const scene_player *player, const scene_event *event);
// Makes sure that a bank with this sound is loaded, unloading others if it must.
keyon_result scene_player_fetch(scene_player *player, uint32_t sound_id);

// Private to this directory: performs SCENE_FEED, and tops up the streams that it has opened.
keyon_result scene_open_tone(scene_player *player, const scene_event *event);
void scene_feed_tones(scene_player *player);
