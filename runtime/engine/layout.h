// Where the engine keeps what the preview shows. An engine that runs on an emulated CPU has
// other sizes of pointer, and so other offsets, than the desktop's.
#pragma once

#include "engine/engine.h"

// All in bytes.
typedef struct keyon_engine_layout {
    uint32_t pointer_size;
    uint32_t mailbox, voices, voice_size, instances, instance_size;
    uint32_t owner, priority, level, sample, is_paused; // within a voice
    uint32_t sound, bank;                               // within an instance
} keyon_engine_layout;

static const keyon_engine_layout KEYON_ENGINE_LAYOUT = {
    .pointer_size = sizeof(void *),
    .mailbox = offsetof(keyon_engine, mailbox),
    .voices = offsetof(keyon_engine, voices),
    .voice_size = sizeof(keyon_voice),
    .instances = offsetof(keyon_engine, instances),
    .instance_size = sizeof(keyon_instance),
    .owner = offsetof(keyon_voice, owner),
    .priority = offsetof(keyon_voice, priority),
    .level = offsetof(keyon_voice, level),
    .sample = offsetof(keyon_voice, sample),
    .is_paused = offsetof(keyon_voice, is_paused),
    .sound = offsetof(keyon_instance, sound),
    .bank = offsetof(keyon_instance, bank),
};
