// Giving a clip the loop that a recipe asks for.
#pragma once

#include "audio/sample.h"

// Drops whatever follows the loop, since it could never play.
bool loop_cut(clip *audio, const sample_loop *loop, GError **error);

// Keeps only the frames from `start` to `end`, which must include any loop.
void loop_keep_range(clip *audio, size_t start, size_t end);

// How alike `frames` frames at two places are, from -1 to 1.
double loop_correlation(const clip *audio, size_t first, size_t second, size_t frames);

// A loop whose last `crossfade` frames should fade into the frames before its start.
typedef struct seam {
    size_t start, end, crossfade;
} seam;

// The best seam for a loop of at least a third of the clip. False if the clip is too short.
bool loop_search(const clip *audio, seam *best);
