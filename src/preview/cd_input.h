// What the SPU hears of the preview's drive: the XA channel that its filter lets through, or CD
// audio.
#pragma once

#include "chips/cd_audio.h"
#include "preview/drive.h"

enum { CD_INPUT_MOST_FRAMES = 1024 }; // more than a video frame

typedef struct cd_input {
    const drive_model *drive;
    cd_audio decoder;
    int16_t frames[CD_INPUT_MOST_FRAMES][2];
} cd_input;

// `input` is zeroed.
void cd_input_connect(cd_input *input, drive_model *drive);
// The next `frames` frames of stereo, or NULL for silence.
const int16_t *cd_input_read(cd_input *input, uint32_t frames);
