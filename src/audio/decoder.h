// Recordings in any format that FFmpeg decodes.
#pragma once

#include "audio/loop_marks.h"

typedef struct decoded_facts {
    const char *format; // a short name, such as "flac"
    file_tags tags;
    bool has_unknown_delay; // an MP3 that does not say how much silence its encoder added
} decoded_facts;

// The whole of the file's audio, with no loop. `path` is only a hint of the format, and may be "".
// `facts` is NULL, or has its tags from file_tags_new().
clip *decode_file(byte_span file, const char *path, decoded_facts *facts, GError **error);

// False if decode_file() will refuse it, as far as that can be told without decoding.
bool decoder_check_header(byte_span file, const char *path);
