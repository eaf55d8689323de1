// The scene events of the C runtime, which soundtest/common/scene_player.c performs.
#pragma once

#include "scene/scene.h"

extern const scene_verb SAMPLED_VERBS[];

// Adds an event that acts on what `name` names: a sound that the scene started, a bus, or
// "port N" or "stream-port N". NULL after an error.
scene_event *sampled_add_on_handle(scene_reader *reader, uint32_t op, const node *name);
// A level in dB, as 0 to KEYON_UNITY, which is also its default.
int32_t sampled_read_volume(const node *value, diagnostics *diag);
