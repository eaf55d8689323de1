// What a recipe does to a recording before its rate is chosen.
#pragma once

#include "audio/sample.h"

sample_shape shape_of(const clip *audio);

// How many channels the recipe makes of a source that has `source_channels`.
int recipe_channels(const sample_recipe *recipe, int source_channels);

// Mixes the channels, trims, cuts the loop and normalises. A loop then ends at the last frame.
bool edit_clip(clip *audio, const sample_recipe *recipe, GError **error);

// Replaces the clip's samples and length with those of `other`, which it frees.
void clip_replace_samples(clip *audio, clip *other);
