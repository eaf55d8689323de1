// The SPU's Gaussian interpolator dulls everything it plays. This is the inverse.
#pragma once

#include "audio/clip.h"

enum { TREBLE_REACH = 16 }; // frames each way on which one frame depends

// The filter that brings the SPU's output nearest to ideal playback at the clip's rate, counting
// both lost treble and images. Gives a new clip with no loop.
clip *treble_boost(const clip *audio);

// Moves `boosted` back towards `plain` as far as it takes to bring its peak down to `limit`.
void treble_limit(clip *boosted, const clip *plain, float limit);

// The encoder's error weights that stand for the interpolator at `rate`.
void treble_error_weights(double rate, int weights[2]);
