// What the two halves of the scene reader share: scene.c reads entries, and values.c their keys.
#pragma once

#include "scene/scene.h"
#include "yaml/node.h"

typedef struct scene_reader {
    const scene_context *context;
    diagnostics *diag;
    scene *timeline;
    const node *entry; // the one being read
    uint32_t at_ms;
    GHashTable *labels; // scene_label, by the name of a sound or by an `as`
    uint32_t slots_used;
} scene_reader;

typedef struct scene_label {
    uint32_t start; // the index of the latest event that started something under this name
    uint32_t slot;  // given out on first use, since most plays are never referred to
} scene_label;

// The key's word that `value` is, or NULL.
const scene_word *scene_find_word(const scene_key *key, const node *value);
// The index of `value` in the key's list of names, or -1.
int scene_find_name(const scene_reader *reader, const scene_key *key, const node *value);
// Puts the value in the event, or reports it.
void scene_read_value(scene_reader *reader, const scene_key *key, const node *value,
                      scene_event *event);
