// How long a sample is at a given rate, and how its loop is fitted to blocks and kept in tune.
#pragma once

#include "audio/sample.h"

// The recipe's rate, or its default for a source at `source_rate`, within its limit.
double recipe_rate(const sample_recipe *recipe, double source_rate);

// The frames of which the recipe's loop points must be multiples.
size_t recipe_loop_unit(const sample_recipe *recipe);

// The nearest rate that the chip's pitch register can give.
double nearest_playable_rate(sample_codec codec, double rate);
