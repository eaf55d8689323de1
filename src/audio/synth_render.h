// A `synth` recipe as a recording, for the machines that play samples.
#pragma once

#include "audio/clip.h"
#include "audio/synth.h"

// What times written in frames mean on those machines.
#define SYNTH_RENDER_FRAME_RATE 60.0

// A mono clip with nothing above half of `rate`. A layer at 0 dB swings 1.0 from peak to peak, and
// the whole is turned down only if the layers together would pass full scale. With `loops` the clip
// loops whole and without a seam: each layer that fills it is tuned to a whole number of periods.
clip *synth_render(const synth *recipe, double rate, bool loops);

// Warns of each layer whose pitch a clip at `rate` cannot hold.
void synth_check_rate(const synth *recipe, double rate, diagnostics *diag);
