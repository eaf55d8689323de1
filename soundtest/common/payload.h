// What the tool appends to a sound test: a project's names, its banks and perhaps a scene.
// It is little-endian words, and every offset is in bytes from its start.
#pragma once

#include "player/manifest.h"

enum { PAYLOAD_ALIGNMENT = 64, PAYLOAD_MOST_BANKS = 256 };

typedef struct payload_list {
    uint32_t offset, count;
} payload_list;

typedef struct payload_bank {
    uint32_t file_name;
    uint32_t offset, size;
    uint32_t file_size; // more than `size` if only its tables are here, and the rest is on the disc
} payload_bank;

typedef struct payload_sound {
    uint32_t id, name;
} payload_sound;

// Names are offsets of C strings in the font's characters.
typedef struct payload {
    uint32_t size; // a multiple of PAYLOAD_ALIGNMENT
    uint32_t name;
    uint32_t kinds;         // a bit for each keyon_kind that a sound has
    uint32_t manifest;      // a preview_manifest
    payload_list banks;     // payload_bank, by BANK_ ID
    payload_list sounds;    // payload_sound
    payload_list buses;     // names
    payload_list ambiences; // names
    payload_list events;    // scene_event
    uint32_t has_scene, scene_ms;
} payload;

#define PAYLOAD_ITEMS(type, from, list) ((const type *)payload_text(from, (from)->list.offset))

static inline const char *payload_text(const payload *from, uint32_t offset)
{
    return (const char *)from + offset;
}

static inline const preview_manifest *payload_manifest(const payload *from)
{
    return (const preview_manifest *)payload_text(from, from->manifest);
}
