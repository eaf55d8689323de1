// The Dreamcast's Yamaha ADPCM: four bits a frame, low nibble first, with no header.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "codecs/effort.h"
#include "codecs/progress.h"

enum {
    AICA_ADPCM_LEAST_STEP = 127,
    AICA_ADPCM_MOST_STEP = 24576,
    AICA_ADPCM_RUN_UP_FRAMES = 64,
    AICA_ADPCM_RUN_UP_BYTES = AICA_ADPCM_RUN_UP_FRAMES / 2,
};

typedef struct aica_adpcm_state {
    int level;
    int step;
} aica_adpcm_state;

#define AICA_ADPCM_KEY_ON ((aica_adpcm_state){0, AICA_ADPCM_LEAST_STEP})

// Encodes an even number of frames for a decoder in `state`, and advances it. No move exceeds
// 32,767, so decoders that lack the chip's limit, such as ffmpeg's, give the same frames.
void aica_adpcm_encode(const int16_t *pcm, size_t frames, codec_effort effort,
                       codec_progress progress, aica_adpcm_state *state, uint8_t *out);

// Encodes the last frames of `data` again so that they leave the decoder exactly in `goal`. In the
// long-stream mode the chip restores nothing at a jump, so a loop must end in the state in which it
// began. `pcm` and `data` hold an even number of frames, which start in `state`.
// False, with the data unchanged, if no way was found.
bool aica_adpcm_close(const int16_t *pcm, size_t frames, aica_adpcm_state state,
                      aica_adpcm_state goal, uint8_t *data);

// Fades the last frames out as fast as the step can shrink, so that a sound can be closed to the
// state of key-on. Frames that are already quiet stay as they are.
void aica_adpcm_fade_end(int16_t *pcm, size_t frames);

// For each multiple of the even `interval` below `frames`, writes AICA_ADPCM_RUN_UP_BYTES that take
// a decoder from key-on to exactly the state that `data` has there. Playback can start in the
// middle of a sound by playing them first, muted.
void aica_adpcm_run_ups(const uint8_t *data, size_t frames, size_t interval, uint8_t *out);

// Decodes `frames` frames and advances `state`. `pcm` may be NULL.
void aica_adpcm_decode(const uint8_t *data, size_t frames, aica_adpcm_state *state, int16_t *pcm);
