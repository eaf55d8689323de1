// Ogg and FLAC files can be joined end to end. FFmpeg loses or adds audio at such a join, and
// stops if the codec changes, so it is given one part at a time.
#pragma once

#include "audio/chunks.h"

typedef struct file_part {
    byte_span bytes;
    bool is_cut_short; // within an Ogg page, which FFmpeg takes for the end
} file_part;

// Of any other file, the whole.
file_part first_part_of(byte_span file);
