// `mode: stream`, the `streams:` setting, and the scene events of streams and the drive.
#pragma once

#include "scene/scene.h"
#include "targets/sampled/sampled.h"

extern const sampled_kind SAMPLED_STREAM;
extern const scene_verb STREAM_VERBS[];

// The main RAM that the project's streams need, or 0 if it has none.
uint32_t sampled_stream_words(const sampled_build *build);
