// The loop that an editor saved in a file.
#pragma once

#include "audio/chunks.h"
#include "audio/clip.h"

enum { OPUS_RATE = 48000 }; // in which an Opus file counts, at whatever rate it is decoded

// What decoding a file told of it.
typedef struct file_tags {
    // Names are reduced to their letters, in capitals, so "loop_start" is found as "LOOPSTART".
    GHashTable *texts;
    uint32_t opus_input_rate; // of what an Opus file was made from; 0 for any other file
} file_tags;

file_tags file_tags_new(void);
void file_tags_clear(file_tags *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(file_tags, file_tags_clear)

// Sets the clip's loop from `file`: a WAV's `smpl` chunk, an AIFF's instrument or an ADX's header,
// or else LOOPSTART-style tags, or else markers that are named as a loop's. If `wants_loop`, any
// markers will do. Only the clip's length and rate are read. ID3 tags are added to `tags`.
void loop_marks_read(byte_span file, file_tags *tags, bool wants_loop, clip *audio);

// For callers that keep the samples as they are, and so can only loop forwards.
void clip_warn_if_loop_turns(clip *audio);
