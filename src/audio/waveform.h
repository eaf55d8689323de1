// The exact frames that an encoder is given.
#pragma once

#include "audio/layout.h"

// Resamples an edited clip to the layout, and boosts its treble if the recipe asks. A loop is
// treated as the endless signal that it stands for, so its seam is as clean as the rest.
// A one-shot may stay short of the layout's frames, by the padding of its last block.
bool waveform_make(clip *audio, const sample_layout *plan, const sample_recipe *recipe,
                   GError **error);
