// Moving chunks from main RAM into the rings.
#include "client/stream.h"

enum { MOST_STEPS = 128 }; // in one call, which bounds a tick where the CPU makes the uploads

static bool has_free_slot(const keyon_streams *streams, const keyon_streamer *streamer)
{
    return streamer->count < streamer->capacity && streams->read.streamer != streamer;
}

static void push_tail(keyon_streams *streams, keyon_streamer *streamer)
{
    uint32_t bytes = KEYON_STREAM_LINK(streams)->tail_bytes;
    uint8_t *chunk = keyon_streamer_chunk(streamer, streamer->count);
    for (uint32_t channel = 0; channel < streamer->channels; channel++) {
        for (uint32_t word = 0; word < bytes / 4; word++)
            ((uint32_t *)(chunk + channel * streamer->part_bytes))[word] =
                streamer->format == KEYON_AICA_ADPCM ? KEYON_AICA_ADPCM_HOLD : 0;
    }
    keyon_streamer_push(streamer, (keyon_chunk_range){0, bytes, true});
    streamer->is_ending = false;
}

// The queued track goes over the tail if its start comes while the voices are well short of that.
static void try_to_join(keyon_streamer *streamer)
{
    const keyon_stream_progress *progress = &streamer->progress;
    if (!keyon_is_before(progress->played + 2 * progress->guard, streamer->supply.written))
        streamer->playlist.is_joined = false;
    if (!streamer->playlist.is_joined || !streamer->count)
        return;
    streamer->is_prefetching = streamer->is_join_unsure = false;
    streamer->supply.state = KEYON_SUPPLY_FLOWING;
}

// The stream with the least in its ring, of those that have a chunk and room for it.
static keyon_streamer *choose_upload(keyon_streams *streams)
{
    keyon_streamer *chosen = NULL;
    uint32_t least = UINT32_MAX;
    KEYON_EACH_STREAMER (streamer, streams) {
        if (streamer->is_outdated)
            continue;
        if (streamer->is_prefetching)
            try_to_join(streamer);
        if (streamer->is_prefetching)
            continue;
        if (streamer->needs_exit && has_free_slot(streams, streamer))
            keyon_streamer_push_exit(streams, streamer);
        if (streamer->is_ending && has_free_slot(streams, streamer))
            push_tail(streams, streamer);
        if (!streamer->count)
            continue;
        uint32_t held = streamer->supply.written - streamer->progress.freed;
        uint32_t bytes = keyon_streamer_range(streamer, 0)->bytes + KEYON_RING_SPARE_BYTES;
        if (held < least &&
            held + keyon_stream_frames(streamer->format, bytes) <= streamer->ring_frames) {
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
static void send_step(keyon_streams *streams, keyon_streamer *streamer)
{
    uint8_t *chunk = keyon_streamer_chunk(streamer, 0);
    const keyon_chunk_range *range = &keyon_part_trailer(streamer, chunk)->range;
    uint32_t channel = streams->step / 2, bytes = range->bytes;
    uint32_t to_end = streamer->ring_bytes - streamer->offset;
    keyon_stream_piece piece = {streamer->address + channel * streamer->stride,
                                chunk + channel * streamer->part_bytes + range->skip, bytes,
                                streamer->offset == 0, bytes >= to_end};
    if (piece.ends_ring && streams->step % 2 == 0) {
        piece =
            (keyon_stream_piece){piece.address, piece.data + to_end, bytes - to_end, true, false};
        streams->step++;
    } else {
        piece.address += streamer->offset;
        piece.bytes = keyon_min(bytes, to_end);
        streams->step = 2 * channel + 2;
    }
    send_piece(streams, &piece);
}

static void commit_chunk(keyon_streams *streams, keyon_streamer *streamer)
{
    const keyon_chunk_range *range = keyon_streamer_range(streamer, 0);
    if (range->is_tail) {
        streamer->supply.state = KEYON_SUPPLY_COMPLETE;
    } else {
        streamer->supply.written += keyon_stream_frames(streamer->format, range->bytes);
        streamer->offset += range->bytes;
        streamer->offset -= streamer->offset >= streamer->ring_bytes ? streamer->ring_bytes : 0;
    }
    streamer->first = streamer->first + 1 == streamer->capacity ? 0 : streamer->first + 1;
    streamer->count--;
    keyon_streamer_publish(streams, streamer);
    if (streamer->supply.state == KEYON_SUPPLY_COMPLETE)
        keyon_streamer_prefetch(streams, streamer);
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
        if (streams->step < 2 * streamer->channels) {
            send_step(streams, streamer);
        } else {
            commit_chunk(streams, streamer);
            streams->sending = NULL;
        }
    }
}
