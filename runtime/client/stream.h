// The feeder. Each stream's chunks come from the drive or the game, wait their turn in main RAM,
// and go into the ring behind the play position.
//
//     freed <= played <= written <= fetched        (stream frames)
#pragma once

#include "client/drive.h"
#include "client/stream_link.h"

enum {
    KEYON_ENCODER_FRAMES = 28,
};

// Turns one channel of PCM into the SPU's ADPCM.
typedef struct keyon_spu_encoder {
    int32_t last, before; // as the chip will have decoded them
    int16_t pcm[KEYON_ENCODER_FRAMES];
} keyon_spu_encoder;

// What the feeder keeps of a track, whose bank may be unloaded at any time.
typedef struct keyon_track_file {
    uint32_t frames; // with every copy of its loop; 0 if there is no such file
    uint32_t loop_start, sector, key;
    uint32_t exit_frames; // 0 if it has no keyon_loop_exit
    uint32_t format, channels, part_sectors;
} keyon_track_file;

typedef struct keyon_streamer {
    keyon_stream_shared *shared; // only ever read and written through the link
    keyon_stream_progress progress;
    keyon_stream_supply supply;
    uint32_t fetched;
    uint32_t first, count, capacity; // of the chunks in main RAM
    bool is_fetching;                // from the disc, with more to come
    bool is_ending;                  // all has been fetched, and the tail has yet to follow
    bool is_outdated;                // a new order waits for a transfer to end
    bool is_being_fed;               // the game is copying into main RAM, outside the lock
    bool needs_run_up, needs_exit;
    // The queued track may come too late, so the present one is first given its tail.
    bool is_join_unsure;
    // The ring holds that tail, and main RAM the start of the queued track, which waits there until
    // it is joined on or begins the next epoch.
    bool is_prefetching;

    uint8_t *buffer;
    uint32_t format, channels;
    uint32_t part_bytes, chunk_sectors, chunk_frames;
    uint32_t batch;     // chunks
    uint32_t low_water; // with fewer frames than this the ring has fallen behind
    uint32_t address, stride, ring_bytes, ring_frames;
    uint32_t offset; // of `written` in the ring

    keyon_stream_playlist playlist;
    keyon_track_file files[2]; // for the order's entries
    uint32_t entry, position;  // of `fetched`
    uint32_t failures;         // in a row
    uint32_t bad_reads;
    uint32_t proven_key;    // of the last file that gave a right chunk
    uint32_t foreign_reads; // of another file's sectors, while this one has given none

    uint32_t filled; // frames that the game has put in the chunk after the last
    bool is_closed;  // to the game
    keyon_spu_encoder encoders[2];
} keyon_streamer;

typedef struct keyon_stream_read {
    keyon_streamer *streamer; // NULL while there is none
    uint32_t chunks, accepted;
    uint32_t stalled_us;
    bool must_discard; // the rest of it is no use
    bool is_cancelled; // the drive has been published to pause
} keyon_stream_read;

struct keyon_streams {
    keyon_extension extension;
    keyon_drive_user drive_user;
    keyon_client *client;
    const keyon_stream_link *link;
    uint32_t project_checksum;
    uint32_t count; // the most rings that any project has had
    bool uses_interrupts;
    bool is_serviced;     // the game has been seen to report the end of a read
    bool has_long_notice; // a track was queued while the drive was in other hands

    keyon_streamer *sending; // whose first chunk is on its way
    uint32_t step;           // through that chunk's pieces
    keyon_stream_read read;
    const keyon_streamer *last_read; // where the drive's head is

    uint8_t *buffers;
    uint32_t buffer_bytes;
    keyon_streamer streamers[KEYON_MOST_STREAMS];
    uint64_t link_state[];
};

enum {
    // The rest of what KEYON_STREAM_WORDS() adds is for aligning the buffers and reading past them.
    KEYON_STREAM_STATE_BYTES = 4 * KEYON_STREAM_WORDS(0, 0) - 128,
    KEYON_STREAM_LINK_STATE_BYTES = KEYON_STREAM_STATE_BYTES - sizeof(keyon_streams),
};

#ifdef KEYON_CONSOLE
#define KEYON_STREAM_LINK(streams) ((void)(streams), &KEYON_CONSOLE_STREAM_LINK)
#else
#define KEYON_STREAM_LINK(streams) ((streams)->link)
#endif

#define KEYON_EACH_STREAMER(streamer, streams)                                                     \
    for (keyon_streamer * (streamer) = (streams)->streamers;                                       \
         (streamer) < (streams)->streamers + (streams)->count; (streamer)++)

// The chunk that is `index` from the oldest in main RAM.
KEYON_INLINE uint8_t *keyon_streamer_chunk(const keyon_streamer *streamer, uint32_t index)
{
    uint32_t slot = streamer->first + index;
    if (slot >= streamer->capacity)
        slot -= streamer->capacity;
    return streamer->buffer + slot * streamer->chunk_sectors * KEYON_SECTOR_BYTES;
}

KEYON_INLINE keyon_stream_trailer *keyon_part_trailer(const keyon_streamer *streamer, uint8_t *part)
{
    return (keyon_stream_trailer *)(part + streamer->part_bytes) - 1;
}

KEYON_INLINE keyon_chunk_range *keyon_streamer_range(const keyon_streamer *streamer, uint32_t index)
{
    return &keyon_part_trailer(streamer, keyon_streamer_chunk(streamer, index))->range;
}

KEYON_INLINE uint32_t keyon_range_frames(const keyon_streamer *streamer,
                                         const keyon_chunk_range *range)
{
    return range->is_tail ? 0 : keyon_stream_frames(streamer->format, range->bytes);
}

// Takes the chunk after the last into the queue.
KEYON_INLINE void keyon_streamer_push(keyon_streamer *streamer, keyon_chunk_range range)
{
    *keyon_streamer_range(streamer, streamer->count++) = range;
}

// Whether the ring could take several chunks more than those up to `frame`.
KEYON_INLINE bool keyon_streamer_is_behind(const keyon_streamer *streamer, uint32_t frame)
{
    return frame - streamer->progress.freed < streamer->low_water;
}

// All of these are called under the lock.

// ---- stream.c ----

void keyon_streams_tick(keyon_extension *extension, keyon_client *client, uint32_t elapsed_us);
// Brings every feed's `progress` up to date.
void keyon_streams_refresh(keyon_streams *streams);
// The feed of a sound or a port, or NULL.
keyon_streamer *keyon_find_streamer(keyon_client *client, keyon_handle handle);
void keyon_streamer_publish(keyon_streams *streams, keyon_streamer *streamer);
void keyon_streamer_refresh(keyon_streams *streams, keyon_streamer *streamer);
// How long `frames` last at the stream's present speed.
uint32_t keyon_streamer_ms(const keyon_streamer *streamer, uint32_t frames);
uint32_t keyon_streamer_buffered_ms(const keyon_streamer *streamer);

// ---- stream_playlist.c ----

// Takes up the player's new order, unless a transfer is in the way.
void keyon_streamer_read_playlist(keyon_streams *streams, keyon_streamer *streamer);
// Finds the entry and position of `fetched`, or that it is the end.
void keyon_streamer_locate(keyon_streamer *streamer);
// How many frames follow `position` in its file before it has to locate again.
uint32_t keyon_streamer_run(const keyon_streamer *streamer);
// Takes the codes that end an AICA ADPCM loop into the queue.
void keyon_streamer_push_exit(keyon_streams *streams, keyon_streamer *streamer);
// The ring holds the tail, so main RAM is free for the start of any track that is queued.
void keyon_streamer_prefetch(keyon_streams *streams, keyon_streamer *streamer);

// ---- stream_reads.c ----

void keyon_streams_share_drive(keyon_streams *streams);
// Takes in what the drive has delivered.
void keyon_streams_poll_read(keyon_streams *streams, uint32_t elapsed_us);
void keyon_streams_cancel_read(keyon_streams *streams);
// How long the drive may take to bring the start of another track for `feed`, which may be NULL.
uint32_t keyon_streams_notice_ms(keyon_streams *streams, const keyon_streamer *streamer);
// Tells the player that, if the drive is back.
void keyon_streams_shorten_notice(keyon_streams *streams);
// `is_running` says that a read has only just ended, so that another costs no seek.
void keyon_streams_start_read(keyon_streams *streams, bool is_running);

// ---- stream_uploads.c ----

// Sends pieces for as long as the link is ready and a ring has room.
void keyon_streams_upload(keyon_streams *streams);

// ---- stream_encoder.c ----

// Encodes encoder->pcm as one block.
void keyon_spu_encode(keyon_spu_encoder *encoder, uint8_t *block);
