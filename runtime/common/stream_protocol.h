// What a stream's player, in the engine, and its feeder, in the client, tell each other.
//
// Both count *stream frames*: from 0 where a ring is first filled, on through every loop and every
// queued track, wrapping at 2^32. A seek starts a new *epoch*, which counts from 0 again.
#pragma once

#include "common/protocol.h"
#include "common/stream_format.h"

// A *take* is a sound's ID with one of its variants above it.
enum { KEYON_TRACK_VARIANT_SHIFT = 24, KEYON_TRACK_SOUNDS = 1 << KEYON_TRACK_VARIANT_SHIFT };
#define KEYON_NO_TRACK 0xFFFFFFFFu

// The detail of a command to the stream player.
typedef enum keyon_stream_op {
    KEYON_STREAM_OPEN,   // as a play, with a packed source for its sound
    KEYON_STREAM_SEEK,   // place, whether that is in milliseconds
    KEYON_STREAM_QUEUE,  // sound, the milliseconds that the drive may take to fetch it
    KEYON_STREAM_NOTICE, // those milliseconds anew, now that the drive is back
} keyon_stream_op;

// Where the fields of a keyon_stream_source go in one word, above its rate.
enum {
    KEYON_SOURCE_FORMAT_SHIFT = 17,
    KEYON_SOURCE_STEREO_SHIFT = 19,
    KEYON_SOURCE_BUS_SHIFT = 20,
    KEYON_SOURCE_ENCODED_SHIFT = 24, // one more than the format that the feeder encodes from
};

// One track's stretch of the stream.
typedef struct keyon_playlist_entry {
    uint32_t track_id;
    uint32_t origin; // the stream frame of the track's frame 0, in some pass
    uint32_t has_end, end;
} keyon_playlist_entry;

// What the player wants in the ring. It writes the first two last, and the feeder reads them first.
typedef struct keyon_stream_playlist {
    uint32_t revision, epoch;
    keyon_handle handle;             // KEYON_NO_HANDLE while the ring is free
    uint32_t source;                 // packed, if the game feeds it
    uint32_t lead_in;                // frames of run-up before the first of the track
    uint32_t first_entry;            // how many tracks have ended in this epoch
    keyon_playlist_entry entries[2]; // the present track, and the one that is queued
    // The second is to follow in this epoch, with no gap. Otherwise, or if its data comes too late,
    // it begins the next.
    uint32_t is_joined;
} keyon_stream_playlist;

typedef struct keyon_stream_progress {
    uint32_t played;
    uint32_t freed; // the chip is known to have no more need of what lies before this
    uint32_t rate;  // see KEYON_RATE_BITS
    uint32_t guard; // the player pauses with fewer frames than this in hand
    uint32_t is_waiting;
} keyon_stream_progress;

typedef enum keyon_supply_state {
    KEYON_SUPPLY_FLOWING,
    KEYON_SUPPLY_COMPLETE,   // nothing follows `written`
    KEYON_SUPPLY_STALE,      // an order came too late to change what is about to play
    KEYON_SUPPLY_UNREADABLE, // the chunk after `written` keeps failing
    KEYON_SUPPLY_MISSING,    // the file is not on the disc, or is another build's
} keyon_supply_state;

// The player heeds the rest only while `epoch` is the order's, so the feeder writes that last.
typedef struct keyon_stream_supply {
    uint32_t written, state, epoch;
} keyon_stream_supply;

typedef struct keyon_stream_shared {
    keyon_stream_playlist playlist;
    keyon_stream_progress progress;
    keyon_stream_supply supply;
} keyon_stream_shared;

KEYON_INLINE uint32_t keyon_source_format(uint32_t source)
{
    return keyon_opaque(source) >> KEYON_SOURCE_FORMAT_SHIFT & 3;
}

KEYON_INLINE uint32_t keyon_source_channels(uint32_t source)
{
    return 1 + (keyon_opaque(source) >> KEYON_SOURCE_STEREO_SHIFT & 1);
}
