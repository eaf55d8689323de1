// CD-XA audio: SPU-like ADPCM in 18 groups of 128 bytes a sector, decoded by the CD drive.
#pragma once

#include "codecs/spu_adpcm.h"

enum {
    XA_ADPCM_BYTES = 2304,   // of audio in a sector; zeros fill the rest of its 2,324
    XA_ADPCM_SAMPLES = 4032, // in a 4-bit sector, all channels together; 8-bit holds half
    XA_ADPCM_FULL_RATE = 37800,
    XA_ADPCM_HALF_RATE = 18900,
};

// The coding byte of a sector's subheader.
enum { XA_CODING_STEREO = 0x01, XA_CODING_HALF_RATE = 0x04, XA_CODING_8_BIT = 0x10 };

uint8_t xa_adpcm_coding(int rate, int channels);

// Frames in each sector of that coding.
size_t xa_adpcm_frames(uint8_t coding);

// Encodes one channel of `sectors` 4-bit sectors. The channels of a stereo pair share `out`,
// which holds XA_ADPCM_BYTES a sector and starts zeroed.
void xa_adpcm_encode(const int16_t *pcm, size_t sectors, uint8_t coding, int channel,
                     codec_effort effort, codec_progress progress, uint8_t *out);

// Decodes one channel of `sectors` sectors of XA_ADPCM_BYTES.
void xa_adpcm_decode(const uint8_t *data, size_t sectors, uint8_t coding, int channel,
                     int16_t *pcm);
