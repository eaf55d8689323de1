// Between a sample and 16-bit frames, for every codec. Private to src/audio.
#pragma once

#include "audio/layout.h"
#include "audio/recording.h"
#include "codecs/progress.h"

// Fills one channel of `self` from its `frames` frames, and returns the squared error.
double coding_encode(sample *self, int channel, int16_t *pcm, const sample_recipe *recipe,
                     codec_progress progress);

void coding_decode(const sample *self, int channel, int16_t *pcm);

// A sample of this size and loop, with zeroed data.
sample *sample_laid_out(const sample_recipe *recipe, const sample_layout *plan, sample_shape shape);

// At how many points the sample can start playing, each by way of a run-up.
size_t coding_restarts(const sample *self, const sample_recipe *recipe);
// Sets an SPU sample's flags, and an AICA sample's run-ups.
void coding_finish(sample *self, const sample_recipe *recipe);

// The file's own codes, taken from it, if the recipe can use them as they are. Otherwise NULL.
sample *pass_through(recording *source, const sample_recipe *recipe);
