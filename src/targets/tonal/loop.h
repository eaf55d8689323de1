// A sound's `loop` and `loop-count` on a chip that is changed a frame at a time.
#pragma once

#include "project/project.h"

enum { TONAL_NO_LOOP = -1, TONAL_MOST_FRAMES = 120000 };

typedef struct tonal_rates {
    double video; // in Hz, for times that the project writes in frames
    double own;   // in Hz, of the frames that the sound is made of
} tonal_rates;

typedef struct tonal_loop {
    int start; // TONAL_NO_LOOP if it has none
    int end;
    int passes; // 0 for ever
} tonal_loop;

// A time as a count of frames, or `usual` if it is absent or, after an error, out of range.
int tonal_frames(time_key time, tonal_rates rates, int least, int most, int usual,
                 diagnostics *diag);

// `marked` is the source's own loop, in which an `end` of 0 means the sound's.
tonal_loop tonal_loop_of(const machine_sound *sound, tonal_rates rates, int frame_count,
                         tonal_loop marked, diagnostics *diag);

// The drivers count no passes, so a counted loop is written out, and an endless one is cut at its
// end. Returns the frame to go back to, or TONAL_NO_LOOP.
int tonal_loop_apply(tonal_loop loop, GArray *frames);

// Whether the keys ask for a loop, whatever the source marks.
bool tonal_wants_loop(const sound_keys *keys);
