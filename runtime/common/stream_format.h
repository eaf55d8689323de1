// A stream's file and its entries in a bank, shared by the compiler and the runtime.
//
// The file is a run of chunks. A chunk has a *part* for each channel, the left first. A part is one
// or two sectors: audio, and then a trailer.
#pragma once

#include "common/bank_format.h"

#include <keyon/stream.h>

enum {
    KEYON_TRAILER_BYTES = 64,
    // The audio in a part of one sector.
    KEYON_CHUNK_BYTES = KEYON_SECTOR_BYTES - KEYON_TRAILER_BYTES,
    KEYON_MOST_PART_SECTORS = 2,
    KEYON_RUN_UP_BYTES = 32, // see keyon_stream_trailer
    KEYON_RUN_UP_FRAMES = 64,
    KEYON_EXIT_FRAMES = 256,            // see keyon_loop_exit
    KEYON_AICA_ADPCM_HOLD = 0x08080808, // holds the level: the smallest step, down and up in turn
    KEYON_STREAM_NAME_BYTES = 16,
    // Left free after each channel's ring, since an upload is rounded up and may end in a fence.
    KEYON_RING_SPARE_BYTES = 128,
    KEYON_LEAST_RING_BYTES = 16 * 1024,
    KEYON_DEFAULT_SEEK_MS = 500,
    // The time from a seek's end until the ring holds enough of its data for the player.
    KEYON_RESTART_MS = 150,
    // A PlayStation frees a ring's space in steps: of this time, or of this fraction of the ring if
    // that is less. See ps1/stream_position.c.
    KEYON_MARK_MS = 250,
    KEYON_MARKS_PER_LAP = 6,
    KEYON_LEAST_TRACK_RATE = 64,
    KEYON_FAR_FRAMES = 1 << 29, // longer than any track; two of them fit a signed difference
};

// Which bytes of each part go into the ring. It is zero in the file, and set once a chunk is read.
typedef struct keyon_chunk_range {
    uint16_t skip, bytes;
    uint32_t is_tail; // the chunk is the silence after a track's end, which counts for no frames
} keyon_chunk_range;

// A drive can drop or repeat a sector and report nothing. `tag` shows that a part's last sector is
// the right one, and `opening` that its first belongs with it.
typedef struct keyon_stream_trailer {
    // AICA ADPCM can start only in the state of a key-on. This *run-up* is the codes that take a
    // decoder from there to its state at this part's start.
    uint8_t run_up[KEYON_RUN_UP_BYTES];
    uint32_t unused[4]; // a link may write this far after the audio
    keyon_chunk_range range;
    uint32_t opening; // see keyon_part_opening()
    uint32_t tag;     // the track's key plus the part's index
} keyon_stream_trailer;

KEYON_INLINE uint32_t keyon_part_opening(const void *audio)
{
    return ((const uint32_t *)audio)[1] ^ ((const uint32_t *)audio)[2];
}

KEYON_INLINE uint32_t keyon_part_audio_bytes(uint32_t part_sectors)
{
    return part_sectors * KEYON_SECTOR_BYTES - KEYON_TRAILER_BYTES;
}

// A `mode: stream` sound's data words hold one of these for each variant. If any is a loop in
// AICA ADPCM, a keyon_loop_exit for each follows.
typedef struct keyon_track {
    uint32_t format, channels, part_sectors;
    uint32_t frames, loop_start; // whole blocks; a loop runs to the end
    // How many times the file holds the loop, so that a short one needs few seeks; 0 without one.
    uint32_t loop_copies;
    union {
        uint32_t loop_repeats; // with a loop: see keyon_stored_passes()
        uint32_t padding;      // without: the last frames that only fill a block
    };
    uint32_t rate, gain; // as a keyon_sample's
    uint32_t key;        // a checksum of the file, from which its tags count
    uint8_t name[KEYON_STREAM_NAME_BYTES];
} keyon_track;

// An AICA ADPCM loop ends with its decoder as at the loop's start, but a track that follows needs
// it as at key-on. These codes lead there, in place of the last frames of the last pass.
typedef struct keyon_loop_exit {
    uint32_t codes[2][KEYON_EXIT_FRAMES / 8];
} keyon_loop_exit;

KEYON_INLINE bool keyon_track_loops(const keyon_track *track)
{
    return track->loop_copies != 0;
}

KEYON_INLINE uint32_t keyon_track_padding(const keyon_track *track)
{
    return keyon_track_loops(track) ? 0 : keyon_min(track->padding, track->frames);
}

KEYON_INLINE bool keyon_track_needs_exit(const keyon_track *track)
{
    return keyon_track_loops(track) && track->format == KEYON_AICA_ADPCM;
}

// The frames in its file.
KEYON_INLINE uint32_t keyon_stored_frames(const keyon_track *track)
{
    uint32_t more_copies = keyon_track_loops(track) ? track->loop_copies - 1 : 0;
    return track->frames + more_copies * (track->frames - track->loop_start);
}

// A project's settings for the stream player. The rings lie one after another in its work area.
typedef struct keyon_stream_rings {
    uint32_t count, address, bytes; // the size of each, for all of its channels
} keyon_stream_rings;

// The smallest piece into which a stream of some format can be cut.
typedef struct keyon_stream_block {
    uint32_t bytes, frames;
} keyon_stream_block;

KEYON_INLINE keyon_stream_block keyon_block_of(uint32_t format)
{
    if (format == KEYON_SPU_ADPCM)
        return (keyon_stream_block){16, 28};
    return (keyon_stream_block){4, format == KEYON_PCM16 ? 2 : format == KEYON_PCM8 ? 4 : 8};
}

// These two conversions round down to whole blocks.
KEYON_INLINE uint32_t keyon_stream_frames(uint32_t format, uint32_t bytes)
{
    return (bytes >> (format == KEYON_SPU_ADPCM ? 4 : 2)) * keyon_block_of(format).frames;
}

KEYON_INLINE uint32_t keyon_stream_bytes(uint32_t format, uint32_t frames)
{
    keyon_stream_block block = keyon_block_of(format);
    return frames / keyon_opaque(block.frames) * block.bytes;
}

// The distance from one channel's ring to the next.
KEYON_INLINE uint32_t keyon_ring_stride(uint32_t ring_bytes, uint32_t channels)
{
    return ring_bytes >> (channels - 1) & -KEYON_BANK_UNIT;
}

// How many sectors of main RAM must be free before the drive is started again.
KEYON_INLINE uint32_t keyon_stream_batch(uint32_t ring_bytes, uint32_t main_sectors)
{
    enum { SHARE = 4, LEAST = 4, MOST = 16 };
    uint32_t share = (ring_bytes / KEYON_SECTOR_BYTES + main_sectors) / SHARE & ~1u;
    return keyon_clamp(share, LEAST, keyon_min(MOST, main_sectors));
}

// About how many frames `rate` plays in `ms`, or in 20 s if that is less.
uint32_t keyon_frames_in(uint32_t rate, uint32_t ms);
// The project's rings, or NULL if it has none or they are invalid.
const keyon_stream_rings *keyon_project_rings(const keyon_project *project);
// A sound's track, or NULL if it is not a stream or its words are invalid.
const keyon_track *keyon_sound_track(const keyon_bank *bank, const keyon_sound *sound,
                                     uint32_t variant);
// For a variant that keyon_sound_track() has passed. NULL if it needs none or its bank has none.
const keyon_loop_exit *keyon_sound_exit(const keyon_bank *bank, const keyon_sound *sound,
                                        uint32_t variant);
