// The Dreamcast's Yamaha ADPCM: four bits a frame, low nibble first, with no header.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "codecs/effort.h"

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
                       aica_adpcm_state *state, uint8_t *out);

// Encodes from key-on a loop for the long-stream mode, where the chip restores nothing at the
// jump: the end leaves exactly the state in which `loop_start` was reached. Both counts are even.
// False if the loop is too short to steer there.
bool aica_adpcm_encode_loop(const int16_t *pcm, size_t frames, size_t loop_start,
                            codec_effort effort, uint8_t *out);

// Writes the codes that take a decoder from key-on to exactly `state`, along a ramp. Playback can
// start in the middle of a stream by playing them first. False if there are none.
bool aica_adpcm_run_up(aica_adpcm_state state, uint8_t out[AICA_ADPCM_RUN_UP_BYTES]);

// Decodes `frames` frames and advances `state`. `pcm` may be NULL.
void aica_adpcm_decode(const uint8_t *data, size_t frames, aica_adpcm_state *state, int16_t *pcm);
