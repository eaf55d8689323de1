// `mode: stream`, and the `streams:` setting.
#pragma once

#include "targets/sampled/sampled.h"

extern const sampled_kind SAMPLED_STREAM;

// The main RAM that the project's streams need, or 0 if it has none.
uint32_t sampled_stream_words(const sampled_build *build);
