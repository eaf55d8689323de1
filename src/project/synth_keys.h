#pragma once

#include "audio/synth.h"
#include "yaml/node.h"

// `frame_rate` gives the meaning of times written in frames. NULL after errors; g_free the result.
synth *synth_read(const node *recipe, double frame_rate, diagnostics *diag);
