// What a recipe does to a recording, up to the exact frames that an encoder is given.
#pragma once

#include "audio/sample.h"

sample_shape shape_of(const clip *audio);

// The highest peak that the recipe's headroom can play at its true level.
float recipe_most_peak(const sample_recipe *recipe);

// Whether so few samples pass `limit` that clipping them is better than turning all of them down.
bool clip_is_rarely_over(const clip *audio, float limit);

// How many channels the recipe makes of a source that has `source_channels`.
int recipe_channels(const sample_recipe *recipe, int source_channels);

// Gives the clip the recipe's channels, without changing how loud it is.
bool mix_down(clip *audio, const sample_recipe *recipe, GError **error);

// Clips what passes full scale, mixes the channels, trims, cuts the loop and normalises. A loop
// then ends at the last frame.
bool edit_clip(clip *audio, const sample_recipe *recipe, GError **error);

// Resamples an edited clip to the layout, and boosts its treble if the recipe asks. A loop is
// treated as the endless signal that it stands for, so its seam is as clean as the rest.
// A one-shot may stay short of the layout's frames, by the padding of its last block.
bool waveform_make(clip *audio, const sample_layout *plan, const sample_recipe *recipe,
                   GError **error);

// Replaces the clip's samples and length with those of `other`, which it frees.
void clip_replace_samples(clip *audio, clip *other);
