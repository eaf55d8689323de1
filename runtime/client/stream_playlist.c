// Following the player's orders: which file comes next, and what to throw away when that changes.
#include "client/stream.h"

enum {
    TOO_NEAR_FRAMES = 512,                // to the play position, for the ring to be changed there
    BEHIND_BYTES = 8 * KEYON_CHUNK_BYTES, // of room, in a ring that has fallen behind
};

// NULL if its bank is not loaded. `loop_exit` is NULL too for a track that has no loop exit.
static const keyon_track *track_of_id(keyon_client *client, uint32_t track_id,
                                      const keyon_loop_exit **loop_exit)
{
    const keyon_bank *bank = NULL;
    const keyon_sound *sound = keyon_find_sound(client, track_id % KEYON_TRACK_SOUNDS, &bank);
    uint32_t variant = track_id >> KEYON_TRACK_VARIANT_SHIFT;
    const keyon_track *track = keyon_sound_track(bank, sound, variant);
    *loop_exit = track ? keyon_sound_exit(bank, sound, variant) : NULL;
    return track;
}

static void find_file(keyon_client *client, uint32_t track_id, keyon_track_file *file)
{
    const keyon_loop_exit *loop_exit;
    const keyon_track *track = track_of_id(client, track_id, &loop_exit);
    const keyon_drive *drive = client->drive.calls;
    keyon_zero(file, sizeof *file);
    if (!track || !drive || !drive->find(drive->context, (const char *)track->name, &file->sector))
        return;
    file->frames = keyon_stored_frames(track);
    file->loop_start = track->loop_start;
    file->key = track->key;
    file->exit_frames = loop_exit ? KEYON_EXIT_FRAMES : 0;
    file->format = track->format;
    file->channels = track->channels;
    file->part_sectors = track->part_sectors;
}

// ---- What is fetched next ----

static bool is_past(const keyon_playlist_entry *entry, uint32_t frame)
{
    return entry->has_end && !keyon_is_before(frame, entry->end);
}

void keyon_streamer_locate(keyon_streamer *streamer)
{
    streamer->entry = is_past(&streamer->playlist.entries[0], streamer->fetched);
    keyon_playlist_entry *entry = &streamer->playlist.entries[streamer->entry];
    const keyon_track_file *file = &streamer->files[streamer->entry];
    bool is_within_reach = !streamer->entry || streamer->is_prefetching ||
                           (streamer->playlist.is_joined && !streamer->is_join_unsure);
    streamer->is_ending = !is_within_reach || !file->frames || is_past(entry, streamer->fetched);
    streamer->needs_exit = !streamer->is_ending && !streamer->needs_run_up && entry->has_end &&
                           entry->end - streamer->fetched == file->exit_frames;
    streamer->is_fetching = !streamer->is_ending && !streamer->needs_exit;
    streamer->position = streamer->fetched - entry->origin;
    if (streamer->is_fetching && streamer->position >= file->frames) {
        uint32_t length = file->frames - file->loop_start;
        streamer->position = file->loop_start + (streamer->position - file->loop_start) % length;
        entry->origin = streamer->fetched - streamer->position;
    }
}

uint32_t keyon_streamer_run(const keyon_streamer *streamer)
{
    const keyon_playlist_entry *entry = &streamer->playlist.entries[streamer->entry];
    const keyon_track_file *file = &streamer->files[streamer->entry];
    uint32_t to_end = entry->has_end ? entry->end - streamer->fetched : UINT32_MAX;
    to_end -= to_end > file->exit_frames ? file->exit_frames : 0;
    return keyon_min(file->frames - streamer->position, to_end);
}

void keyon_streamer_push_exit(keyon_streams *streams, keyon_streamer *streamer)
{
    const keyon_loop_exit *loop_exit;
    track_of_id(streams->client, streamer->playlist.entries[streamer->entry].track_id, &loop_exit);
    if (!loop_exit)
        return; // its bank has gone, so the player is ending it
    uint8_t *chunk = keyon_streamer_chunk(streamer, streamer->count);
    for (uint32_t channel = 0; channel < streamer->channels; channel++)
        keyon_copy_words((uint32_t *)(chunk + channel * streamer->part_bytes),
                         loop_exit->codes[channel], KEYON_WORDS_OF(loop_exit->codes[0]));
    keyon_streamer_push(streamer, (keyon_chunk_range){0, sizeof loop_exit->codes[0], false});
    streamer->fetched += KEYON_EXIT_FRAMES;
    keyon_streamer_locate(streamer);
}

// ---- New epochs ----

// Empties its main RAM, and divides it into chunks such as the file's. False if the game lent too
// little for the project's number of streams.
static bool lay_out_chunks(keyon_streams *streams, keyon_streamer *streamer,
                           const keyon_track_file *file)
{
    const keyon_stream_rings *rings = keyon_project_rings(streams->client->project);
    if (!rings)
        return false;
    uint32_t index = (uint32_t)(streamer - streams->streamers);
    uint32_t sectors = streams->buffer_bytes / rings->count / KEYON_SECTOR_BYTES;
    if (sectors < KEYON_LEAST_STREAM_MAIN_RAM / KEYON_SECTOR_BYTES || index >= rings->count)
        return false;
    streamer->format = file->format;
    streamer->channels = file->channels;
    streamer->buffer = streams->buffers + index * sectors * KEYON_SECTOR_BYTES;
    streamer->part_bytes = file->part_sectors * KEYON_SECTOR_BYTES;
    streamer->chunk_sectors = file->part_sectors * file->channels;
    streamer->chunk_frames =
        keyon_stream_frames(file->format, keyon_part_audio_bytes(file->part_sectors));
    streamer->first = streamer->count = 0;
    streamer->capacity = sectors / streamer->chunk_sectors;
    streamer->batch = keyon_stream_batch(rings->bytes, sectors) / streamer->chunk_sectors;
    return true;
}

static void lay_out_ring(keyon_streamer *streamer, const keyon_stream_rings *rings, uint32_t index)
{
    streamer->address = rings->address + index * rings->bytes;
    streamer->stride = keyon_ring_stride(rings->bytes, streamer->channels);
    streamer->ring_bytes = streamer->stride - KEYON_RING_SPARE_BYTES;
    streamer->ring_frames = keyon_stream_frames(streamer->format, streamer->ring_bytes);
    streamer->low_water = keyon_stream_frames(
        streamer->format, streamer->ring_bytes - keyon_min(BEHIND_BYTES, streamer->ring_bytes / 2));
    streamer->offset = 0;
}

void keyon_streamer_prefetch(keyon_streams *streams, keyon_streamer *streamer)
{
    const keyon_playlist_entry *present = &streamer->playlist.entries[0];
    if (!present->has_end || streamer->fetched != present->end || !streamer->files[1].frames ||
        !lay_out_chunks(streams, streamer, &streamer->files[1]))
        return;
    streamer->is_prefetching = true;
    keyon_streamer_locate(streamer);
}

static void forget_prefetch(keyon_streams *streams, keyon_streamer *streamer)
{
    lay_out_chunks(streams, streamer, &streamer->files[0]);
    streamer->fetched = streamer->supply.written;
    streamer->is_prefetching = streamer->is_fetching = streamer->is_ending = streamer->needs_exit =
        false;
    streamer->count = streamer->failures = 0;
}

static void drop_first_entry(keyon_streamer *streamer)
{
    streamer->playlist.entries[0] = streamer->playlist.entries[1];
    streamer->playlist.entries[1] = (keyon_playlist_entry){KEYON_NO_TRACK, 0, false, 0};
    streamer->playlist.is_joined = streamer->is_join_unsure = false;
    streamer->files[0] = streamer->files[1];
    keyon_zero(&streamer->files[1], sizeof streamer->files[1]);
    streamer->entry = 0;
}

// If the new epoch begins with the track that was read early, the feed carries on into it.
static void keep_prefetch(keyon_streams *streams, keyon_streamer *streamer,
                          const keyon_stream_playlist *playlist)
{
    const keyon_stream_rings *rings = keyon_project_rings(streams->client->project);
    if (!rings || playlist->handle != streamer->playlist.handle || playlist->entries[0].origin ||
        playlist->lead_in ||
        playlist->entries[0].track_id != streamer->playlist.entries[1].track_id)
        return;
    uint32_t start = streamer->supply.written;
    drop_first_entry(streamer);
    streamer->playlist.entries[0].origin -= start;
    streamer->playlist.entries[0].end -= streamer->playlist.entries[0].has_end ? start : 0;
    streamer->fetched -= start;
    streamer->playlist.epoch = playlist->epoch;
    streamer->playlist.first_entry = 0;
    streamer->supply = (keyon_stream_supply){0, KEYON_SUPPLY_FLOWING, playlist->epoch};
    streamer->progress.played = streamer->progress.freed = 0;
    streamer->is_prefetching = false;
    lay_out_ring(streamer, rings, (uint32_t)(streamer - streams->streamers));
}

static void begin_epoch(keyon_streams *streams, keyon_streamer *streamer,
                        const keyon_stream_playlist *playlist)
{
    keyon_stream_shared *shared = streamer->shared;
    uint32_t bad_reads = playlist->handle == streamer->playlist.handle ? streamer->bad_reads : 0;
    uint32_t proven_key = streamer->proven_key;
    keyon_zero(streamer, sizeof *streamer);
    streamer->proven_key = proven_key;
    streamer->shared = shared;
    streamer->bad_reads = bad_reads;
    streamer->playlist = *playlist;
    streamer->supply.epoch = playlist->epoch;
    if (!playlist->handle)
        return;

    if (playlist->source) {
        streamer->files[0].format = keyon_source_format(playlist->source);
        streamer->files[0].channels = keyon_source_channels(playlist->source);
        streamer->files[0].part_sectors = 1;
    } else {
        find_file(streams->client, playlist->entries[0].track_id, streamer->files);
        find_file(streams->client, playlist->entries[1].track_id, streamer->files + 1);
    }
    if (!streamer->files[0].channels || !lay_out_chunks(streams, streamer, streamer->files)) {
        streamer->supply.state = KEYON_SUPPLY_MISSING;
        return;
    }
    lay_out_ring(streamer, keyon_project_rings(streams->client->project),
                 (uint32_t)(streamer - streams->streamers));
    if (!playlist->source) {
        streamer->fetched = playlist->lead_in;
        streamer->needs_run_up = playlist->lead_in;
        keyon_streamer_locate(streamer);
    }
}

// ---- Changes within an epoch ----

// The first frame at which an order differs from the feed's. False if there is none.
static bool find_difference(const keyon_streamer *streamer, const keyon_stream_playlist *playlist,
                            uint32_t *frame)
{
    for (uint32_t entry = 0; entry < 2; entry++) {
        const keyon_playlist_entry *was = &streamer->playlist.entries[entry],
                                   *now = &playlist->entries[entry];
        if (entry &&
            (was->track_id != now->track_id || streamer->playlist.is_joined != playlist->is_joined))
            return true; // where the last entry ended
        if (!was->has_end && !now->has_end)
            return false;
        bool is_sooner = !was->has_end || (now->has_end && keyon_is_before(now->end, was->end));
        *frame = is_sooner ? now->end : was->end;
        if (was->has_end != now->has_end || was->end != now->end) {
            *frame -= streamer->files[entry].exit_frames;
            return true;
        }
    }
    return false;
}

// Forgets what was fetched from `frame` on. Returns whether some of that was in the ring.
static bool discard_from(keyon_streamer *streamer, uint32_t frame)
{
    streamer->supply.state = KEYON_SUPPLY_FLOWING;
    for (; streamer->count; streamer->count--) {
        keyon_chunk_range *last = keyon_streamer_range(streamer, streamer->count - 1);
        uint32_t frames = keyon_range_frames(streamer, last), excess = streamer->fetched - frame;
        if (!last->is_tail && (!excess || excess < frames)) {
            last->bytes -= keyon_stream_bytes(streamer->format, excess);
            streamer->fetched = frame;
            return false;
        }
        streamer->fetched -= frames;
    }
    uint32_t bytes = keyon_stream_bytes(streamer->format, streamer->fetched - frame);
    streamer->offset += streamer->offset < bytes ? streamer->ring_bytes - bytes : -bytes;
    streamer->fetched = streamer->supply.written = frame;
    return bytes != 0;
}

// The new order, which the feed now holds, differs from `frame` on, and that has been fetched.
static void refetch_from(keyon_streamer *streamer, uint32_t frame)
{
    const keyon_playlist_entry *present = &streamer->playlist.entries[0];
    if (streamer->supply.state == KEYON_SUPPLY_COMPLETE && frame == streamer->fetched &&
        present->has_end && frame == present->end)
        return; // the tail still belongs there
    if (frame != streamer->fetched &&
        keyon_is_before(frame, streamer->progress.played + TOO_NEAR_FRAMES)) {
        streamer->supply.state = KEYON_SUPPLY_STALE;
        return;
    }
    bool has_cut_ring = discard_from(streamer, frame);
    streamer->is_join_unsure =
        present->has_end && !keyon_is_before(present->end, frame) &&
        present->end - streamer->progress.freed + 2 * streamer->chunk_frames <=
            streamer->ring_frames;
    keyon_streamer_locate(streamer);
    // An empty chunk lets the link mark the data's new end, as a tail does.
    if (has_cut_ring && streamer->is_fetching)
        keyon_streamer_push(streamer, (keyon_chunk_range){0, 0, false});
}

// Returns whether the drive has let go of the feed's main RAM.
static bool stop_reading(keyon_streams *streams, const keyon_streamer *streamer)
{
    if (streams->read.streamer == streamer)
        keyon_streams_cancel_read(streams);
    return streams->read.streamer != streamer;
}

// A change to what has yet to be fetched leaves the drive alone. Returns false if it must wait.
static bool revise(keyon_streams *streams, keyon_streamer *streamer,
                   const keyon_stream_playlist *playlist)
{
    for (; keyon_is_before(streamer->playlist.first_entry, playlist->first_entry);
         streamer->playlist.first_entry++)
        drop_first_entry(streamer);
    uint32_t frame = 0;
    bool is_stale = streamer->playlist.entries[0].track_id != playlist->entries[0].track_id;
    bool differs = find_difference(streamer, playlist, &frame);
    bool must_discard = is_stale || streamer->is_prefetching ||
                        (differs && !keyon_is_before(streamer->fetched, frame));
    if (must_discard && !stop_reading(streams, streamer))
        return false;
    if (streamer->is_prefetching)
        forget_prefetch(streams, streamer);
    if (streamer->playlist.entries[1].track_id != playlist->entries[1].track_id)
        find_file(streams->client, playlist->entries[1].track_id, streamer->files + 1);
    streamer->playlist = *playlist;
    streamer->is_join_unsure &= !differs;

    if (is_stale)
        streamer->supply.state = KEYON_SUPPLY_STALE;
    else if (differs && !keyon_is_before(streamer->fetched, frame))
        refetch_from(streamer, frame);
    else if (streamer->is_fetching) // it goes on in the copy of the loop that it has reached
        streamer->playlist.entries[streamer->entry].origin = streamer->fetched - streamer->position;

    if (streamer->supply.state == KEYON_SUPPLY_STALE)
        streamer->is_fetching = streamer->is_ending = streamer->needs_exit = false;
    else if (streamer->supply.state == KEYON_SUPPLY_COMPLETE)
        keyon_streamer_prefetch(streams, streamer);
    return true;
}

void keyon_streamer_read_playlist(keyon_streams *streams, keyon_streamer *streamer)
{
    keyon_client *client = streams->client;
    keyon_stream_playlist playlist;
    KEYON_LINK(client)->read(client, (uint32_t *)&playlist, &streamer->shared->playlist,
                             KEYON_WORDS_OF(playlist));
    if (streamer->is_prefetching && playlist.epoch != streamer->playlist.epoch)
        keep_prefetch(streams, streamer, &playlist);
    bool is_new_epoch = playlist.epoch != streamer->playlist.epoch;
    if ((is_new_epoch && !stop_reading(streams, streamer)) || streams->sending == streamer ||
        streamer->is_being_fed)
        return;
    bool is_given_up = streamer->supply.state == KEYON_SUPPLY_MISSING ||
                       streamer->supply.state == KEYON_SUPPLY_STALE;
    if (is_new_epoch)
        begin_epoch(streams, streamer, &playlist);
    else if (playlist.handle && !playlist.source && !is_given_up &&
             !revise(streams, streamer, &playlist))
        return;
    streamer->playlist.revision = playlist.revision;
    keyon_streamer_publish(streams, streamer);
    keyon_streamer_refresh(streams, streamer);
}
