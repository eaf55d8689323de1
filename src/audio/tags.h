// What libsndfile does not tell of a file: its tags, and the loop that an editor saved in it.
#pragma once

#include "audio/chunks.h"
#include "audio/clip.h"

// A file's Vorbis comments (Ogg, FLAC) and ID3 user texts (MP3, WAV, AIFF). Names are reduced to
// their letters, in capitals, so "loop_start" is found as "LOOPSTART".
GHashTable *tags_read(byte_span file);

// Whether an Ogg file stops partway through a page or a stream.
bool ogg_is_cut_short(byte_span file);

// Whether an MP3 file has the header that gives its exact length and its encoder's delay.
bool mp3_states_length(byte_span file);

enum { OPUS_RATE = 48000 }; // in which an Opus file counts, at whatever rate it is decoded

// The rate of what an Opus file was made from, or 0 for any other file.
uint32_t opus_input_rate(byte_span file);

// Sets the clip's loop from `file`: a WAV's `smpl` chunk or an AIFF's instrument, or else
// LOOPSTART-style tags, or else markers that are named as a loop's. If `wants_loop`, any markers
// will do. Only the clip's length and rate are read.
void loop_marks_read(byte_span file, bool wants_loop, clip *audio);

// For callers that keep the samples as they are, and so can only loop forwards.
void clip_warn_if_loop_turns(clip *audio);
