// The data of a sound that the CD drive plays by itself: a channel of an XA file, or an audio
// track.
#pragma once

#include "common/bank_format.h"

enum {
    KEYON_DISC_NAME_BYTES = 16,
    KEYON_XA_ROUND = 32,         // sectors after which every interleave repeats
    KEYON_CD_AUDIO_FRAMES = 588, // in a sector
};

// There is one for each of the sound's samples. Its sectors are every `stride`th of a run, which it
// may share with other tracks.
typedef struct keyon_disc_track {
    uint32_t name[KEYON_DISC_NAME_BYTES / 4]; // of its file, as text that ends in a zero
    uint32_t run_start;                       // in sectors from the start of the file
    uint32_t stride;                          // 1 for CD audio; 8, 16 or 32 for XA
    uint32_t xa_file, xa_channel;
    uint32_t sectors, sector_frames; // its own
    // The run's sectors that carry the game's data: a bit for each of a round, and how many in all.
    uint32_t data_slots, data_sectors;
} keyon_disc_track;
