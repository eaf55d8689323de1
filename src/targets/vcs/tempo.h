// Where the moments of a tune fall among frames.
#pragma once

#include "targets/tonal/tune.h"

// From `seconds` on, a tune takes `rate` frames a second, and the player adds `leap` frames.
typedef struct vcs_tempo {
    double seconds, rate;
    int frame;
    uint8_t leap; // as in vcs_song_frame
} vcs_tempo;

// Both return vcs_tempo in order of time. In the first, a frame is one of video. In the second
// every beat of a steady tempo takes the same number of frames, so that music that repeats does so
// exactly.
GArray *vcs_tempos_of_video(double video_rate);
GArray *vcs_tempos_on_beats(const tonal_tune *tune, double video_rate);

const vcs_tempo *vcs_tempo_at(const GArray *tempos, double seconds);
int vcs_frame_of_time(const GArray *tempos, double seconds);
