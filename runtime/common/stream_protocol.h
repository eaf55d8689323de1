// What the two halves of a stream tell each other. The *player*, in the engine, runs the voices.
// The *streamer*, in the client, keeps their ring in sound RAM filled.
//
// Both count *stream frames*, which run on through every loop and queued track and wrap at 2^32.
// An *epoch* is one filling of the ring for one key-on. A play or a seek starts an epoch at frame
// 0. A *handover*, in which a queued track gets new voices, starts one where the last left off.
#pragma once

#include "common/protocol.h"
#include "common/stream_format.h"

// A track's ID is its sound's ID, with the variant's index in the top byte.
enum { KEYON_TRACK_VARIANT_SHIFT = 24, KEYON_TRACK_SOUNDS = 1 << KEYON_TRACK_VARIANT_SHIFT };
#define KEYON_NO_TRACK 0xFFFFFFFFu

// A command to the stream player, and its two values.
typedef enum keyon_stream_op {
    KEYON_STREAM_OPEN,        // a play, with a packed source in place of the sound
    KEYON_STREAM_SEEK,        // the place; whether it is in milliseconds
    KEYON_STREAM_QUEUE,       // the sound; for how many milliseconds a loop must go on before it
    KEYON_STREAM_END_SOONER,  // the queued sound; the stream frame at which the loop is to end
    KEYON_STREAM_DROP_QUEUED, // the queued sound, whose file is missing or another build's
} keyon_stream_op;

// A keyon_stream_source packed into one word, with its rate in the low bits.
enum {
    KEYON_SOURCE_FORMAT_SHIFT = 17,
    KEYON_SOURCE_STEREO_SHIFT = 19,
    KEYON_SOURCE_BUS_SHIFT = 20,
    KEYON_SOURCE_ENCODED_SHIFT = 24, // 0, or 1 + the PCM format that the streamer encodes from
};

// Where one track lies in the stream, with all of its passes.
typedef struct keyon_playlist_entry {
    uint32_t track_id;
    uint32_t origin; // the stream frame of the track's frame 0, in any one pass
    uint32_t has_end, end;
} keyon_playlist_entry;

// What the player wants in the ring. It writes `epoch` and `revision` last, and the streamer reads
// them first, so a half-written playlist is always read again.
typedef struct keyon_stream_playlist {
    uint32_t revision, epoch;
    keyon_handle handle;             // KEYON_NO_HANDLE while the ring is free
    uint32_t source;                 // packed if the game feeds the stream, and otherwise 0
    uint32_t run_up;                 // frames at the epoch's start that only prime the decoder
    uint32_t first_entry;            // how many tracks have ended in this epoch
    keyon_playlist_entry entries[2]; // the present track, and the queued one
    // For a handover, the frames of silence between the two entries, which the new voices play
    // while the old ones finish. 0 if the same voices play straight on.
    uint32_t lead_in;
    // Where the present track would end if the drive needed no notice of the queued one.
    uint32_t soonest_end;
} keyon_stream_playlist;

// From the player.
typedef struct keyon_stream_progress {
    uint32_t played;
    uint32_t freed; // the chip has certainly read everything before this frame
    uint32_t rate;  // see KEYON_RATE_BITS
    uint32_t guard; // the player pauses when fewer frames than this are left in the ring
    uint32_t is_waiting;
} keyon_stream_progress;

typedef enum keyon_supply_state {
    KEYON_SUPPLY_FLOWING,
    KEYON_SUPPLY_COMPLETE,   // nothing follows `written`
    KEYON_SUPPLY_STALE,      // the playlist changed too late for the ring to be rewritten
    KEYON_SUPPLY_UNREADABLE, // the chunk after `written` keeps failing
    KEYON_SUPPLY_MISSING,    // the file is not on the disc, or is another build's
} keyon_supply_state;

// From the streamer: what the ring holds. It is written in this order and read in the reverse, so
// no field is newer than those above it.
typedef struct keyon_stream_supply {
    uint32_t written, state;
    uint32_t revision, epoch; // of the playlist that it follows
} keyon_stream_supply;

typedef struct keyon_stream_shared {
    keyon_stream_playlist playlist;
    keyon_stream_progress progress;
    uint32_t lead_in_at; // where a handover's lead-in starts, in frames from the ring's start
    // Indexed by the epoch's low bit. A handover adds 1 to the epoch, so that the next supply can
    // be reported while the present one plays. Every other new epoch adds 2.
    keyon_stream_supply supplies[2];
} keyon_stream_shared;

KEYON_INLINE uint32_t keyon_source_format(uint32_t source)
{
    return keyon_opaque(source) >> KEYON_SOURCE_FORMAT_SHIFT & 3;
}

KEYON_INLINE uint32_t keyon_source_channels(uint32_t source)
{
    return 1 + (keyon_opaque(source) >> KEYON_SOURCE_STEREO_SHIFT & 1);
}
