// The streamers, one for each ring. A stream's chunks come from the drive or the game, wait their
// turn in main RAM, and go into the ring behind the play position.
//
//     freed <= played <= written <= fetched        (stream frames; see common/stream_protocol.h)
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

// A copy of what the streamer needs of a track, whose bank may be unloaded at any time.
typedef struct keyon_track_file {
    uint32_t frames;                  // with every copy of its loop; 0 if there is no such file
    uint32_t loop_start, loop_frames; // of one copy; 0 without a loop
    uint32_t sector, key, rate;
    uint32_t exit_frames; // 0 if it has no keyon_loop_exit
    uint32_t format, channels, part_sectors;
} keyon_track_file;

// Chunks of one shape, in a circular buffer that is the streamer's main RAM.
typedef struct keyon_chunk_queue {
    uint32_t first, count, capacity;
    uint16_t part_bytes, chunk_frames;
    uint8_t format, channels, chunk_sectors;
    uint8_t batch; // the drive is started when this many chunks are free
} keyon_chunk_queue;

// How far the queued track has got while the present one still plays; see stream_prefetch.c.
typedef enum keyon_prefetch {
    KEYON_PREFETCH_NONE,
    KEYON_PREFETCH_IN_MAIN_RAM,
    KEYON_PREFETCH_IN_RING, // for a handover; `supply` and the ring's layout are the next epoch's
} keyon_prefetch;

// How far a loop has got with ending sooner than its playlist says; see stream_drive.c.
typedef enum keyon_ending {
    KEYON_ENDING_OPEN,
    KEYON_ENDING_PROBING,
    KEYON_ENDING_PROBED,    // the drive waits at the queued track
    KEYON_ENDING_COMMITTED, // to the playlist's `soonest_end`; the player has yet to answer
} keyon_ending;

typedef struct keyon_streamer {
    keyon_stream_shared *shared; // only ever read and written through the link
    uint8_t *buffer;
    keyon_stream_progress progress;
    keyon_stream_supply supply;
    uint32_t fetched;
    keyon_chunk_queue chunks;
    // While the queued track is prefetched into `chunks`, what is left of the present one.
    keyon_chunk_queue leftover;
    uint8_t entry;         // of the playlist, in which `fetched` lies
    uint8_t failures;      // reads in a row
    uint8_t foreign_reads; // that gave another file's sectors, while this file has given none
    uint8_t prefetch;      // a keyon_prefetch
    uint8_t ending;        // a keyon_ending
    bool is_outdated;      // a new playlist is waiting for a transfer to end
    bool is_being_fed;     // the game is copying into main RAM, outside the lock
    bool is_closed;        // the game has fed it all that it will
    bool must_drop_queued; // the track after a loop has no file, or one of another build

    // What goes into `chunks` next. At most one of these is set.
    bool is_fetching; // a chunk from the disc
    bool needs_tail;  // the silence after a track's end
    bool needs_exit;  // see keyon_loop_exit
    bool needs_lead_in;

    bool needs_run_up; // before the next chunk from the disc
    // The queued track may come too late to follow on the same voices, so the present one is given
    // its tail first.
    bool is_join_unsure;
    bool has_missed_join; // it did come too late, and waits in main RAM for the next epoch

    uint32_t address, stride, ring_bytes, ring_frames;
    uint32_t low_water;  // a ring that holds fewer frames has fallen behind
    uint32_t offset;     // in bytes, of `written` in the ring
    uint32_t end_offset; // during KEYON_PREFETCH_IN_RING, that of the present track's end

    keyon_stream_playlist playlist;
    uint32_t position; // of `fetched`, in its file
    uint32_t bad_reads;
    uint32_t proven_key; // of the last file that gave a right chunk
    uint32_t held_sound; // asked for too late to replace the queued track; 0 if there is none
    union {
        keyon_track_file files[2]; // for the playlist's entries
        struct {                   // for a stream that the game feeds
            uint32_t filled;       // frames that it has put in the chunk after the last
            keyon_spu_encoder encoders[2];
        };
    };
} keyon_streamer;

typedef struct keyon_stream_read {
    keyon_streamer *streamer; // NULL while there is none
    uint32_t chunks;          // 0 for a probe, which keeps nothing
    uint32_t accepted;
    uint32_t stalled_us;
    bool must_discard; // a chunk was wrong or late, so the rest is no use
    bool is_cancelled; // the drive has been told to pause
} keyon_stream_read;

struct keyon_streams {
    keyon_extension extension;
    keyon_drive_user drive_user;
    keyon_client *client;
    const keyon_stream_link *link;
    uint32_t project_checksum;
    uint32_t count; // the most rings that any project has had
    bool uses_interrupts;
    bool is_serviced;    // the game calls keyon_service_drive() when a read ends
    bool has_queue_work; // or a playlist to take up; see keyon_streams_update_queues()

    keyon_streamer *sending; // its oldest chunk is on its way to the ring
    uint32_t step;           // through that chunk's pieces
    keyon_stream_read read;
    const keyon_streamer *last_read; // the drive's head is at its file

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
    for (keyon_streamer * (streamer) = (streams)->streamers,                                       \
                          *streamer##_end = (streamer) + (streams)->count;                         \
         (streamer) < streamer##_end; (streamer)++)

// The chunk that is `index` from the oldest in one of the streamer's queues.
KEYON_INLINE uint8_t *keyon_queued_chunk(const keyon_streamer *streamer,
                                         const keyon_chunk_queue *queue, uint32_t index)
{
    uint32_t slot = queue->first + index;
    if (slot >= queue->capacity)
        slot -= queue->capacity;
    return streamer->buffer + slot * queue->chunk_sectors * KEYON_SECTOR_BYTES;
}

KEYON_INLINE keyon_stream_trailer *keyon_part_trailer(const keyon_chunk_queue *queue, uint8_t *part)
{
    return (keyon_stream_trailer *)(part + queue->part_bytes) - 1;
}

KEYON_INLINE keyon_chunk_range *keyon_queued_range(const keyon_streamer *streamer,
                                                   const keyon_chunk_queue *queue, uint32_t index)
{
    return &keyon_part_trailer(queue, keyon_queued_chunk(streamer, queue, index))->range;
}

KEYON_INLINE uint32_t keyon_range_frames(const keyon_chunk_queue *queue,
                                         const keyon_chunk_range *range)
{
    return range->is_tail ? 0 : keyon_stream_frames(queue->format, range->bytes);
}

// How many of the free slots of `chunks` are still covered by `leftover`.
uint32_t keyon_prefetch_covered_slots(const keyon_streamer *streamer);

// How many more chunks `chunks` can take.
KEYON_INLINE uint32_t keyon_streamer_room(const keyon_streamer *streamer)
{
    uint32_t room = streamer->chunks.capacity - streamer->chunks.count;
    return KEYON_LIKELY(!streamer->leftover.count) ? room
                                                   : room - keyon_prefetch_covered_slots(streamer);
}

// Where the next chunk is to be put.
KEYON_INLINE uint8_t *keyon_streamer_next_chunk(const keyon_streamer *streamer)
{
    return keyon_queued_chunk(streamer, &streamer->chunks, streamer->chunks.count);
}

// Adds that chunk to the queue.
KEYON_INLINE void keyon_streamer_push(keyon_streamer *streamer, keyon_chunk_range range)
{
    *keyon_queued_range(streamer, &streamer->chunks, streamer->chunks.count++) = range;
}

// Whether its next chunk is one that it makes itself.
KEYON_INLINE bool keyon_streamer_needs_filler(const keyon_streamer *streamer)
{
    return streamer->needs_tail | streamer->needs_exit | streamer->needs_lead_in;
}

KEYON_INLINE void keyon_streamer_stop_filling(keyon_streamer *streamer)
{
    streamer->is_fetching = streamer->needs_tail = false;
    streamer->needs_exit = streamer->needs_lead_in = false;
}

// Whether the ring could take several chunks more than those up to `frame`.
KEYON_INLINE bool keyon_streamer_is_behind(const keyon_streamer *streamer, uint32_t frame)
{
    return frame - streamer->progress.freed < streamer->low_water;
}

// All of these are called under the lock.

// ---- stream.c ----

void keyon_streams_tick(keyon_extension *extension, keyon_client *client, uint32_t elapsed_us);
// Brings every streamer's `progress` up to date.
void keyon_streams_refresh(keyon_streams *streams);
// The streamer of a sound or a port, or NULL.
keyon_streamer *keyon_find_streamer(keyon_client *client, keyon_handle handle);
// Tells the player its `supply`.
void keyon_streamer_publish(keyon_streams *streams, keyon_streamer *streamer);
// Reads the player's `progress`, and sets `is_outdated` if there is a new playlist.
void keyon_streamer_refresh(keyon_streams *streams, keyon_streamer *streamer);
// How long that many frames of its present track last, at its present speed.
uint32_t keyon_streamer_ms(const keyon_streamer *streamer, uint32_t frames);
// How long the stream will take to reach a frame of that track; 0 if it has passed it.
uint32_t keyon_streamer_ms_until(const keyon_streamer *streamer, uint32_t frame);
uint32_t keyon_streamer_buffered_ms(const keyon_streamer *streamer);

// ---- stream_playlist.c: what is fetched next ----

// Takes up the player's new playlist, unless a transfer is in the way.
void keyon_streamer_read_playlist(keyon_streams *streams, keyon_streamer *streamer);
// Sets `entry` and `position` from `fetched`, and decides what goes into `chunks` next.
void keyon_streamer_locate(keyon_streamer *streamer);
// How many frames can be read from `position` on before it has to locate again.
uint32_t keyon_streamer_run(const keyon_streamer *streamer);
// Adds the loop exit, tail and lead-in that are needed next, as far as `chunks` has room.
void keyon_streamer_push_fillers(keyon_streams *streams, keyon_streamer *streamer);
// Makes `chunks` an empty queue for such a file. False if the game lent too little main RAM for the
// project's number of streams.
bool keyon_streamer_lay_out_chunks(keyon_streams *streams, keyon_streamer *streamer,
                                   const keyon_track_file *file);
// Divides its sound RAM into a ring for each channel of `chunks`, and sets `offset` to 0.
void keyon_streamer_lay_out_ring(keyon_streams *streams, keyon_streamer *streamer);
// The queued track has become the present one.
void keyon_streamer_drop_first_entry(keyon_streamer *streamer);

// ---- stream_prefetch.c: a queued track that does not simply follow in the ring ----

// Starts on the queued track, if there is one and the present track has been given its tail.
void keyon_prefetch_begin(keyon_streams *streams, keyon_streamer *streamer);
// During KEYON_PREFETCH_IN_MAIN_RAM, once the ring holds that tail. Returns whether the queued
// track's chunks may now go into the ring.
bool keyon_prefetch_may_upload(keyon_streams *streams, keyon_streamer *streamer);
// During KEYON_PREFETCH_IN_RING, whether each channel can take that many more bytes.
bool keyon_prefetch_fits_ring(const keyon_streams *streams, const keyon_streamer *streamer,
                              uint32_t bytes);
// Throws away what was prefetched.
void keyon_prefetch_cancel(keyon_streams *streams, keyon_streamer *streamer);
// If the new playlist's epoch begins with what was prefetched, carries the streamer on into it.
void keyon_prefetch_adopt(keyon_streams *streams, keyon_streamer *streamer,
                          const keyon_stream_playlist *playlist);

// ---- stream_reads.c ----

// Takes in what the drive has delivered.
void keyon_streams_poll_read(keyon_streams *streams, uint32_t elapsed_us);
void keyon_streams_cancel_read(keyon_streams *streams);
// `is_running` says that a read has only just ended, so that the next one on costs no seek.
void keyon_streams_start_read(keyon_streams *streams, bool is_running);

// ---- stream_drive.c: sharing the drive with the game ----

void keyon_streams_share_drive(keyon_streams *streams);
uint32_t keyon_streams_seek_ms(const keyon_streams *streams);
// For how long a loop must go on after a track is queued, unless its streamer commits to less.
// `streamer` may be NULL.
uint32_t keyon_streams_notice_ms(const keyon_streams *streams, const keyon_streamer *streamer);
// Whether that sound would come too late to take the queued track's place without a gap.
bool keyon_streamer_is_too_late_for(keyon_streams *streams, keyon_streamer *streamer,
                                    uint32_t sound);
// For each tick while `has_queue_work`. Times the ends of loops, drops tracks that cannot be read,
// and queues each `held_sound` once the track in its way has begun or can be replaced after all.
void keyon_streams_update_queues(keyon_streams *streams);

// ---- stream_uploads.c ----

// Sends pieces for as long as the link is ready and a ring has room.
void keyon_streams_upload(keyon_streams *streams);

// ---- stream_encoder.c ----

// Encodes encoder->pcm as one block.
void keyon_spu_encode(keyon_spu_encoder *encoder, uint8_t *block);
