// The loop that an editor saved in a recording.
#pragma once

#include "audio/chunks.h"
#include "audio/clip.h"

// Sets the clip's loop from `file`: a WAV's `smpl` chunk or an AIFF's instrument, or else
// LOOPSTART-style tags, or else markers. Only the clip's length and rate are read.
void loop_marks_read(byte_span file, clip *audio);
