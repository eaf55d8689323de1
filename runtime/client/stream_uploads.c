// Moving chunks from main RAM into the rings.
#include "client/stream.h"

enum { MOST_STEPS = 128 }; // in one call, which bounds a tick where the CPU makes the uploads

KEYON_INLINE keyon_chunk_queue *oldest_queue(keyon_streamer *streamer)
{
    return KEYON_UNLIKELY(streamer->leftover.count) ? &streamer->leftover : &streamer->chunks;
}

// Whether it has a chunk that the ring is ready for.
static bool can_upload(keyon_streams *streams, keyon_streamer *streamer)
{
    if (KEYON_UNLIKELY(streamer->prefetch == KEYON_PREFETCH_IN_MAIN_RAM) &&
        !streamer->leftover.count && !keyon_prefetch_may_upload(streams, streamer))
        return false;
    const keyon_chunk_queue *queue = oldest_queue(streamer);
    if (!queue->count)
        return false;
    uint32_t bytes = keyon_queued_range(streamer, queue, 0)->bytes + KEYON_RING_SPARE_BYTES;
    if (KEYON_UNLIKELY(streamer->prefetch == KEYON_PREFETCH_IN_RING))
        return keyon_prefetch_fits_ring(streams, streamer, bytes);
    uint32_t held = streamer->supply.written - streamer->progress.freed;
    return held + keyon_stream_frames(queue->format, bytes) <= streamer->ring_frames;
}

// Of the streams that can upload, the one with the least in its ring.
static keyon_streamer *choose_upload(keyon_streams *streams)
{
    keyon_streamer *chosen = NULL;
    uint32_t least = UINT32_MAX;
    KEYON_EACH_STREAMER (streamer, streams) {
        if (streamer->is_outdated)
            continue;
        if (KEYON_UNLIKELY(keyon_streamer_needs_filler(streamer)) &&
            streams->read.streamer != streamer)
            keyon_streamer_push_fillers(streams, streamer);
        uint32_t held = streamer->supply.written - streamer->progress.freed;
        if (can_upload(streams, streamer) && (!chosen || held < least)) {
            chosen = streamer;
            least = held;
        }
    }
    return chosen;
}

static void send_piece(keyon_streams *streams, const keyon_stream_piece *piece)
{
    keyon_client *client = streams->client;
    if (KEYON_STREAM_LINK(streams)->send)
        KEYON_STREAM_LINK(streams)->send(streams, piece);
    else if (piece->bytes)
        KEYON_LINK(client)->upload(client, piece->address, (const uint32_t *)piece->data,
                                   (piece->bytes + KEYON_BANK_UNIT - 1) & -KEYON_BANK_UNIT);
}

// Each channel has two steps. The part that wraps goes first, so that the chip is never led into
// data that has yet to arrive.
static void send_step(keyon_streams *streams, keyon_streamer *streamer,
                      const keyon_chunk_queue *queue)
{
    uint8_t *chunk = keyon_queued_chunk(streamer, queue, 0);
    const keyon_chunk_range *range = &keyon_part_trailer(queue, chunk)->range;
    uint32_t channel = streams->step / 2, bytes = range->bytes;
    uint32_t to_end = streamer->ring_bytes - streamer->offset;
    keyon_stream_piece piece = {streamer->address + channel * streamer->stride,
                                chunk + channel * queue->part_bytes + range->skip,
                                bytes,
                                streamer->offset == 0,
                                bytes >= to_end,
                                false};
    if (piece.ends_ring && streams->step % 2 == 0) {
        piece = (keyon_stream_piece){
            piece.address, piece.data + to_end, bytes - to_end, true, false, false};
        streams->step++;
    } else {
        piece.address += streamer->offset;
        piece.bytes = keyon_min(bytes, to_end);
        piece.ends_abruptly =
            range->is_tail && queue == &streamer->leftover && streamer->playlist.lead_in;
        streams->step = 2 * channel + 2;
    }
    send_piece(streams, &piece);
}

static void commit_chunk(keyon_streams *streams, keyon_streamer *streamer, keyon_chunk_queue *queue)
{
    const keyon_chunk_range *range = keyon_queued_range(streamer, queue, 0);
    if (range->is_tail) {
        streamer->supply.state = KEYON_SUPPLY_COMPLETE;
    } else {
        streamer->supply.written += keyon_stream_frames(queue->format, range->bytes);
        streamer->offset += range->bytes;
        streamer->offset -= streamer->offset >= streamer->ring_bytes ? streamer->ring_bytes : 0;
    }
    queue->first = queue->first + 1 == queue->capacity ? 0 : queue->first + 1;
    queue->count--;
    keyon_streamer_publish(streams, streamer);
}

void keyon_streams_upload(keyon_streams *streams)
{
    for (uint32_t steps = 0; steps < MOST_STEPS; steps++) {
        keyon_streamer *streamer = streams->sending;
        if (!streamer) {
            streamer = streams->sending = choose_upload(streams);
            streams->step = 0;
        }
        if (!streamer || (KEYON_STREAM_LINK(streams)->is_ready &&
                          !KEYON_STREAM_LINK(streams)->is_ready(streams)))
            return;
        keyon_chunk_queue *queue = oldest_queue(streamer);
        if (streams->step < 2u * queue->channels) {
            send_step(streams, streamer, queue);
        } else {
            commit_chunk(streams, streamer, queue);
            streams->sending = NULL;
        }
    }
}
