// Files that people bring in place of a recording or a song, and what to do with each.
#pragma once

#include "audio/chunks.h"

// Such as "this is a Furnace module; export it as VGM...", or NULL if the format is not known.
// A name can mislead, so give `path` only for a file that cannot be read. With NULL, the contents
// alone decide.
char *other_format_advice(byte_span file, const char *path);
