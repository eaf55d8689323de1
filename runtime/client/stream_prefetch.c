// Fetching a queued track that cannot simply follow the present one into the ring, because it needs
// a handover or may come too late. The present track is given its tail, as if nothing followed,
// and the queued one is read into the main RAM that its last chunks leave free.
//
// - For a handover it then goes into the ring after that tail, behind a lead-in of silence, in its
//   own format and layout.
// - Otherwise it overwrites the tail if it is in time, or else waits for the next epoch.
#include "client/stream.h"

void keyon_prefetch_begin(keyon_streams *streams, keyon_streamer *streamer)
{
    const keyon_playlist_entry *present = &streamer->playlist.entries[0];
    keyon_chunk_queue last = streamer->chunks;
    if (streamer->playlist.source || !present->has_end || streamer->fetched != present->end ||
        streamer->prefetch || !streamer->files[1].frames ||
        !keyon_streamer_lay_out_chunks(streams, streamer, &streamer->files[1]))
        return;
    // The new queue starts in the first slot that lies wholly after the old one's last chunk.
    keyon_chunk_queue *chunks = &streamer->chunks;
    uint32_t end_sector = (last.first + last.count) % last.capacity * last.chunk_sectors;
    chunks->first = (end_sector + chunks->chunk_sectors - 1) / chunks->chunk_sectors;
    if (chunks->first >= chunks->capacity)
        chunks->first = 0;
    streamer->leftover = last;
    streamer->prefetch = KEYON_PREFETCH_IN_MAIN_RAM;
    keyon_streamer_locate(streamer);
}

// The old chunks lie just before the new queue's first, and may cover part of a slot at each end.
KEYON_OUT_OF_LINE uint32_t keyon_prefetch_covered_slots(const keyon_streamer *streamer)
{
    const keyon_chunk_queue *chunks = &streamer->chunks, *leftover = &streamer->leftover;
    return keyon_min((leftover->count * leftover->chunk_sectors + 1) / chunks->chunk_sectors + 2,
                     chunks->capacity - chunks->count);
}

// ---- In the ring, for a handover ----
//
// A mono ring covers both halves of a stereo one. So where either track is stereo, the two halves
// are treated as lying on top of each other, as one circle. The two tracks keep to different arcs
// of it, and the new one's grows as the old one's is played.

static uint32_t circle_bytes(const keyon_streamer *streamer)
{
    uint32_t channels = streamer->files[0].channels > streamer->chunks.channels ? 2 : 1;
    return keyon_ring_stride(streamer->stride, channels);
}

static void start_in_ring(keyon_streams *streams, keyon_streamer *streamer)
{
    keyon_client *client = streams->client;
    uint32_t after_tail =
        (streamer->offset + KEYON_STREAM_LINK(streams)->tail_bytes) % streamer->ring_bytes +
        KEYON_RING_SPARE_BYTES;
    streamer->end_offset = streamer->offset;
    keyon_streamer_lay_out_ring(streams, streamer);
    uint32_t offset = after_tail % circle_bytes(streamer);
    streamer->offset = offset < streamer->ring_bytes ? offset : 0;
    uint32_t frame = keyon_stream_frames(streamer->chunks.format, streamer->offset);
    KEYON_LINK(client)->write(client, &streamer->shared->lead_in_at, &frame, 1);
    streamer->supply.state = KEYON_SUPPLY_FLOWING;
    streamer->supply.epoch++;
    streamer->prefetch = KEYON_PREFETCH_IN_RING;
}

bool keyon_prefetch_fits_ring(const keyon_streams *streams, const keyon_streamer *streamer,
                              uint32_t bytes)
{
    // After the tail, at the circle's wrap, and for the rounding of uploads.
    enum { GAP_BYTES = 4 * KEYON_RING_SPARE_BYTES };
    uint32_t end = streamer->playlist.entries[0].end, freed = streamer->progress.freed;
    if (keyon_is_before(freed, end))
        bytes += keyon_stream_bytes(streamer->files[0].format, end - freed);
    bytes += keyon_stream_bytes(streamer->chunks.format, streamer->supply.written - end);
    return bytes + KEYON_STREAM_LINK(streams)->tail_bytes + GAP_BYTES <= circle_bytes(streamer);
}

// ---- Going on ----

// The tail can be overwritten only while the voices are well short of it.
static void try_to_overwrite_tail(keyon_streamer *streamer)
{
    const keyon_stream_progress *progress = &streamer->progress;
    if (!keyon_is_before(progress->played + 2 * progress->guard, streamer->supply.written))
        streamer->has_missed_join = true;
    if (streamer->has_missed_join || !streamer->chunks.count)
        return;
    streamer->prefetch = KEYON_PREFETCH_NONE;
    streamer->is_join_unsure = false;
    streamer->supply.state = KEYON_SUPPLY_FLOWING;
}

bool keyon_prefetch_may_upload(keyon_streams *streams, keyon_streamer *streamer)
{
    if (streamer->playlist.lead_in)
        start_in_ring(streams, streamer);
    else
        try_to_overwrite_tail(streamer);
    return streamer->prefetch != KEYON_PREFETCH_IN_MAIN_RAM;
}

void keyon_prefetch_cancel(keyon_streams *streams, keyon_streamer *streamer)
{
    streamer->chunks = streamer->leftover;
    streamer->leftover.count = streamer->failures = 0;
    streamer->fetched = streamer->playlist.entries[0].end;
    if (streamer->prefetch == KEYON_PREFETCH_IN_RING) {
        keyon_streamer_lay_out_ring(streams, streamer);
        streamer->offset = streamer->end_offset;
        streamer->supply.written = streamer->fetched;
        streamer->supply.state = KEYON_SUPPLY_COMPLETE;
        streamer->supply.epoch--;
    }
    streamer->prefetch = KEYON_PREFETCH_NONE;
    streamer->has_missed_join = false;
    keyon_streamer_stop_filling(streamer);
}

// The player has started the track in an empty ring, with its frames counted from 0.
static void count_from_zero(keyon_streams *streams, keyon_streamer *streamer, uint32_t epoch)
{
    keyon_playlist_entry *entry = &streamer->playlist.entries[1];
    uint32_t start = streamer->playlist.entries[0].end;
    entry->origin -= start;
    entry->end -= entry->has_end ? start : 0;
    streamer->fetched -= start;
    streamer->supply = (keyon_stream_supply){.state = KEYON_SUPPLY_FLOWING, .epoch = epoch};
    streamer->progress.played = streamer->progress.freed = 0;
    streamer->leftover.count = 0;
    keyon_streamer_lay_out_ring(streams, streamer);
}

void keyon_prefetch_adopt(keyon_streams *streams, keyon_streamer *streamer,
                          const keyon_stream_playlist *playlist)
{
    if (playlist->handle != streamer->playlist.handle ||
        playlist->entries[0].track_id != streamer->playlist.entries[1].track_id)
        return;
    if (!streamer->playlist.lead_in && !playlist->entries[0].origin && !playlist->run_up)
        count_from_zero(streams, streamer, playlist->epoch);
    if (streamer->supply.epoch != playlist->epoch)
        return;
    keyon_streamer_drop_first_entry(streamer);
    streamer->playlist.epoch = playlist->epoch;
    streamer->playlist.first_entry = 0;
    streamer->prefetch = KEYON_PREFETCH_NONE;
    streamer->has_missed_join = false;
}
