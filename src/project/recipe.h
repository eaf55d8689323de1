// From a sound's keys to the plain types of src/audio.
#pragma once

#include "audio/sample.h"
#include "audio/synth.h"
#include "project/keys.h"

// Fills in what the keys say of how a recording becomes a sample. Set the recipe's codec first, and
// any default for its rate and its loop.
void recipe_from_keys(const sound_keys *keys, sample_recipe *recipe, diagnostics *diag);
// The values of all the keys that affect encoding, for a recipe's `keys`. The caller frees it.
char *recipe_identity_of_keys(const sound_keys *keys);

// `frame_rate` gives the meaning of times written in frames. NULL after errors; g_free the result.
synth *synth_from_keys(const sound_keys *keys, double frame_rate, diagnostics *diag);
