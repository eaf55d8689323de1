#pragma once

#include <stdlib.h>

// Like the rest of the tool, the codecs stop the program when memory runs out.
static inline void *codec_allocate(size_t bytes)
{
    void *memory = malloc(bytes ? bytes : 1);
    if (!memory)
        abort();
    return memory;
}
