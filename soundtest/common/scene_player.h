// Performs a scene through the public API, in the preview and in the sound tests alike.
#pragma once

#include "preview/machine.h"
#include "preview/manifest.h"
#include "soundtest/common/scene_ops.h"

#include <keyon/song.h>
#include <keyon/stream.h>

typedef struct scene_player scene_player;

// Performs the operations that this file does not know: those of the drive and disc audio.
typedef keyon_result scene_fallback(scene_player *player, const scene_event *event);

// A stream that the scene feeds.
typedef struct scene_tone {
    keyon_handle stream;
    keyon_stream_format format;
    uint32_t phase, step, samples_left;
} scene_tone;

struct scene_player {
    keyon *audio;
    machine_setup setup;      // its files are word-aligned
    scene_fallback *fallback; // optional
    // Optional: for a machine whose files may hold only a bank's tables.
    keyon_result (*load_bank)(scene_player *player, uint32_t bank);
    // Optional: hears how each call went.
    void (*performed)(scene_player *player, const scene_event *event, keyon_result result);
    void *context; // for the fallback

    uint32_t next_event;
    uint32_t failed_calls;
    keyon_handle slots[SCENE_SLOT_COUNT];
    uint8_t settings[KEYON_SETTINGS_BYTES];
    keyon_songs songs;
    scene_tone tones[KEYON_STREAM_PORT_COUNT];
};

static inline const preview_manifest *scene_manifest(const machine_setup *setup)
{
    return (const preview_manifest *)setup->files[0].bytes;
}

// `player` is zeroed but for the fields above `next_event`. Loads the banks that a scene starts
// with.
keyon_result scene_player_start(scene_player *player);
// Performs every event that is due by `now_ms`. Returns whether any remain.
bool scene_player_run(scene_player *player, uint32_t now_ms);
keyon_result scene_player_perform(scene_player *player, const scene_event *event);
keyon_handle scene_player_handle(const scene_player *player, const scene_event *event);
// Makes sure that a bank with this sound is loaded, unloading others if it must.
keyon_result scene_player_fetch(scene_player *player, uint32_t sound_id);
