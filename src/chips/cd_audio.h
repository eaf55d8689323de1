// The audio side of the PlayStation's CD drive: sectors in, and 44,100 Hz stereo out to the SPU.
//
// Left out: 8-bit XA, emphasis and the drive's own mixer. The resampling filter is published as
// approximate, and only for 37,800 Hz; it is used for 18,900 Hz too.
#pragma once

#include <stdint.h>

enum { CD_AUDIO_ROOM = 16384, CD_AUDIO_RECENT = 64 };

// Zeroed, it is ready.
typedef struct cd_audio {
    int16_t history[2][2]; // each side's last two decoded samples, the newer first
    int16_t recent[2][CD_AUDIO_RECENT];
    uint32_t recent_count, phase;
    uint32_t written, taken;
    int16_t frames[CD_AUDIO_ROOM][2];
} cd_audio;

// `data` is a sector's 2,304 bytes of audio, and `coding` is from its subheader. As in Mednafen, a
// sector is dropped if the last is still playing, which happens after a change of channel.
void cd_audio_put_xa(cd_audio *cd, const uint8_t *data, uint8_t coding);
// Little-endian 16-bit stereo.
void cd_audio_put_pcm(cd_audio *cd, const uint8_t *bytes, uint32_t frames);
// Drops what has been put, and the decoder's memory of it.
void cd_audio_forget(cd_audio *cd);
// What has been put, and then silence.
void cd_audio_take(cd_audio *cd, int16_t *out, uint32_t frames);
