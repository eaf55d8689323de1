#pragma once

#include <stddef.h>

// Tells whoever waits for a long encoding how many more frames are done. Zeroed, it tells no one.
typedef struct codec_progress {
    void (*advance)(size_t frames, void *context);
    void *context;
} codec_progress;

static inline void codec_advance(codec_progress progress, size_t frames)
{
    if (progress.advance)
        progress.advance(frames, progress.context);
}
