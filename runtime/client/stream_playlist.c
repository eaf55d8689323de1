// Following the player's playlist: what is fetched next, and what is thrown away when it changes.
#include "client/stream.h"

enum {
    TOO_NEAR_FRAMES = 512, // the ring cannot be changed this close ahead of the play position
    BEHIND_BYTES = 8 * KEYON_CHUNK_BYTES, // a ring with this much room has fallen behind
};

// NULL if its bank is not loaded. `*loop_exit` is NULL too for a track that has none.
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
    file->loop_frames = keyon_track_loops(track) ? track->frames - track->loop_start : 0;
    file->key = track->key;
    file->rate = track->rate;
    file->exit_frames = loop_exit ? KEYON_EXIT_FRAMES : 0;
    file->format = track->format;
    file->channels = track->channels;
    file->part_sectors = track->part_sectors;
}

KEYON_OUT_OF_LINE static void find_queued_file(keyon_client *client, keyon_streamer *streamer,
                                               uint32_t track_id)
{
    find_file(client, track_id, streamer->files + 1);
    streamer->foreign_reads = 0;
    streamer->must_drop_queued =
        track_id != KEYON_NO_TRACK && !streamer->files[1].frames && streamer->files[0].loop_frames;
}

// ---- What is fetched next ----

static bool is_past(const keyon_playlist_entry *entry, uint32_t frame)
{
    return entry->has_end && !keyon_is_before(frame, entry->end);
}

void keyon_streamer_locate(keyon_streamer *streamer)
{
    keyon_stream_playlist *playlist = &streamer->playlist;
    uint32_t fetched = streamer->fetched;
    streamer->entry = is_past(&playlist->entries[0], fetched);
    keyon_playlist_entry *entry = &playlist->entries[streamer->entry];
    const keyon_track_file *file = &streamer->files[streamer->entry];
    bool is_behind_tail =
        streamer->entry && !streamer->prefetch && (playlist->lead_in || streamer->is_join_unsure);
    streamer->position = fetched - entry->origin;
    keyon_streamer_stop_filling(streamer);
    if (is_behind_tail || !file->frames || is_past(entry, fetched))
        streamer->needs_tail = true;
    else if (keyon_is_before(fetched, entry->origin))
        streamer->needs_lead_in = true;
    else if (!streamer->needs_run_up && entry->has_end && entry->end - fetched == file->exit_frames)
        streamer->needs_exit = true;
    else
        streamer->is_fetching = true;
    if (streamer->is_fetching && streamer->position >= file->frames) {
        uint32_t length = file->frames - file->loop_start;
        streamer->position = file->loop_start + (streamer->position - file->loop_start) % length;
        entry->origin = fetched - streamer->position;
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

static void push_silence(keyon_streamer *streamer, uint32_t bytes, bool is_tail)
{
    const keyon_chunk_queue *chunks = &streamer->chunks;
    uint32_t silence = chunks->format == KEYON_AICA_ADPCM ? KEYON_AICA_ADPCM_HOLD : 0;
    uint8_t *part = keyon_streamer_next_chunk(streamer);
    for (uint32_t channel = 0; channel < chunks->channels; channel++, part += chunks->part_bytes) {
        for (uint32_t word = 0; word < bytes / 4; word++)
            ((uint32_t *)part)[word] = silence;
    }
    keyon_streamer_push(streamer, (keyon_chunk_range){0, bytes, is_tail});
}

static void push_exit(keyon_streams *streams, keyon_streamer *streamer)
{
    const keyon_loop_exit *loop_exit;
    track_of_id(streams->client, streamer->playlist.entries[streamer->entry].track_id, &loop_exit);
    if (!loop_exit)
        return; // its bank has gone, so the player is ending it
    uint8_t *chunk = keyon_streamer_next_chunk(streamer);
    for (uint32_t channel = 0; channel < streamer->chunks.channels; channel++)
        keyon_copy_words((uint32_t *)(chunk + channel * streamer->chunks.part_bytes),
                         loop_exit->codes[channel], KEYON_WORDS_OF(loop_exit->codes[0]));
    keyon_streamer_push(streamer, (keyon_chunk_range){0, sizeof loop_exit->codes[0], false});
    streamer->fetched += KEYON_EXIT_FRAMES;
    keyon_streamer_locate(streamer);
}

static void push_filler(keyon_streams *streams, keyon_streamer *streamer)
{
    if (streamer->needs_exit) {
        push_exit(streams, streamer);
    } else if (streamer->needs_lead_in) {
        push_silence(streamer, streamer->chunks.part_bytes - KEYON_TRAILER_BYTES, false);
        streamer->fetched += streamer->chunks.chunk_frames;
        keyon_streamer_locate(streamer);
    } else {
        push_silence(streamer, KEYON_STREAM_LINK(streams)->tail_bytes, true);
        streamer->needs_tail = false;
        keyon_prefetch_begin(streams, streamer);
    }
}

void keyon_streamer_push_fillers(keyon_streams *streams, keyon_streamer *streamer)
{
    enum { MOST_IN_A_ROW = 4 }; // an exit, a tail and two chunks of lead-in
    for (uint32_t count = 0; count < MOST_IN_A_ROW && keyon_streamer_needs_filler(streamer) &&
                             keyon_streamer_room(streamer);
         count++)
        push_filler(streams, streamer);
}

// ---- New epochs ----

bool keyon_streamer_lay_out_chunks(keyon_streams *streams, keyon_streamer *streamer,
                                   const keyon_track_file *file)
{
    const keyon_stream_rings *rings = keyon_project_rings(streams->client->project);
    if (!rings)
        return false;
    uint32_t index = (uint32_t)(streamer - streams->streamers);
    uint32_t sectors = streams->buffer_bytes / rings->count / KEYON_SECTOR_BYTES;
    if (sectors < KEYON_LEAST_STREAM_MAIN_RAM / KEYON_SECTOR_BYTES || index >= rings->count)
        return false;
    uint32_t chunk_sectors = file->part_sectors * file->channels;
    streamer->buffer = streams->buffers + index * sectors * KEYON_SECTOR_BYTES;
    streamer->chunks = (keyon_chunk_queue){
        .capacity = sectors / chunk_sectors,
        .part_bytes = file->part_sectors * KEYON_SECTOR_BYTES,
        .chunk_frames =
            keyon_stream_frames(file->format, keyon_part_audio_bytes(file->part_sectors)),
        .format = file->format,
        .channels = file->channels,
        .chunk_sectors = chunk_sectors,
        .batch = keyon_stream_batch(rings->bytes, sectors) / chunk_sectors,
    };
    return true;
}

void keyon_streamer_lay_out_ring(keyon_streams *streams, keyon_streamer *streamer)
{
    const keyon_stream_rings *rings = keyon_project_rings(streams->client->project);
    uint32_t format = streamer->chunks.format;
    if (!rings)
        return; // the project has gone, so the player is ending the stream
    streamer->address = rings->address + (uint32_t)(streamer - streams->streamers) * rings->bytes;
    streamer->stride = keyon_ring_stride(rings->bytes, streamer->chunks.channels);
    uint32_t bytes = streamer->ring_bytes = streamer->stride - KEYON_RING_SPARE_BYTES;
    streamer->ring_frames = keyon_stream_frames(format, bytes);
    streamer->low_water = keyon_stream_frames(format, bytes - keyon_min(BEHIND_BYTES, bytes / 2));
    streamer->offset = 0;
}

static void begin_epoch(keyon_streams *streams, keyon_streamer *streamer,
                        const keyon_stream_playlist *playlist)
{
    keyon_stream_shared *shared = streamer->shared;
    bool is_same_stream = playlist->handle == streamer->playlist.handle;
    uint32_t bad_reads = is_same_stream ? streamer->bad_reads : 0;
    uint32_t held_sound = is_same_stream ? streamer->held_sound : 0;
    uint32_t proven_key = streamer->proven_key;
    keyon_zero(streamer, sizeof *streamer);
    streamer->proven_key = proven_key;
    streamer->shared = shared;
    streamer->bad_reads = bad_reads;
    streamer->held_sound = held_sound;
    streamer->playlist = *playlist;
    streamer->supply.epoch = playlist->epoch;
    if (!playlist->handle)
        return;

    keyon_track_file fed, *file = playlist->source ? &fed : streamer->files;
    if (playlist->source) {
        fed.format = keyon_source_format(playlist->source);
        fed.channels = keyon_source_channels(playlist->source);
        fed.part_sectors = 1;
    } else {
        find_file(streams->client, playlist->entries[0].track_id, streamer->files);
        find_queued_file(streams->client, streamer, playlist->entries[1].track_id);
    }
    if (!file->channels || !keyon_streamer_lay_out_chunks(streams, streamer, file)) {
        streamer->supply.state = KEYON_SUPPLY_MISSING;
        return;
    }
    keyon_streamer_lay_out_ring(streams, streamer);
    if (!playlist->source) {
        streamer->fetched = playlist->run_up;
        streamer->needs_run_up = playlist->run_up;
        keyon_streamer_locate(streamer);
    }
}

// ---- Changes within an epoch ----

void keyon_streamer_drop_first_entry(keyon_streamer *streamer)
{
    streamer->playlist.entries[0] = streamer->playlist.entries[1];
    streamer->playlist.entries[1] = (keyon_playlist_entry){KEYON_NO_TRACK, 0, false, 0};
    streamer->playlist.lead_in = 0;
    streamer->is_join_unsure = streamer->must_drop_queued = false;
    streamer->files[0] = streamer->files[1];
    keyon_zero(&streamer->files[1], sizeof streamer->files[1]);
    streamer->entry = 0;
}

// Finds the first frame at which a playlist differs from the streamer's. False if there is none.
static bool find_difference(const keyon_streamer *streamer, const keyon_stream_playlist *playlist,
                            uint32_t *frame)
{
    for (uint32_t entry = 0; entry < 2; entry++) {
        const keyon_playlist_entry *was = &streamer->playlist.entries[entry];
        const keyon_playlist_entry *now = &playlist->entries[entry];
        if (entry &&
            (was->track_id != now->track_id || streamer->playlist.lead_in != playlist->lead_in))
            return true; // `*frame` is already the first entry's end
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
    keyon_chunk_queue *chunks = &streamer->chunks;
    streamer->supply.state = KEYON_SUPPLY_FLOWING;
    for (; chunks->count; chunks->count--) {
        keyon_chunk_range *last = keyon_queued_range(streamer, chunks, chunks->count - 1);
        uint32_t frames = keyon_range_frames(chunks, last), excess = streamer->fetched - frame;
        if (!last->is_tail && (!excess || excess < frames)) {
            last->bytes -= keyon_stream_bytes(chunks->format, excess);
            streamer->fetched = frame;
            return false;
        }
        streamer->fetched -= frames;
    }
    uint32_t bytes = keyon_stream_bytes(chunks->format, streamer->fetched - frame);
    streamer->offset += streamer->offset < bytes ? streamer->ring_bytes - bytes : -bytes;
    streamer->fetched = streamer->supply.written = frame;
    return bytes != 0;
}

// The streamer's new playlist differs from its last from `frame` on, which it had already reached.
static void refetch_from(keyon_streamer *streamer, uint32_t frame)
{
    const keyon_playlist_entry *present = &streamer->playlist.entries[0];
    const keyon_stream_progress *progress = &streamer->progress;
    // The tail still belongs there. But a handover's must end abruptly, so with time to spare it is
    // written again.
    if (streamer->supply.state == KEYON_SUPPLY_COMPLETE && frame == streamer->fetched &&
        present->has_end && frame == present->end &&
        !(streamer->playlist.lead_in &&
          keyon_is_before(progress->played + 4 * progress->guard, frame)))
        return;
    if (frame != streamer->fetched && keyon_is_before(frame, progress->played + TOO_NEAR_FRAMES)) {
        streamer->supply.state = KEYON_SUPPLY_STALE;
        return;
    }
    bool has_cut_ring = discard_from(streamer, frame);
    // With the end already within the ring's reach, the queued track has less than a ringful of
    // time in which to arrive.
    streamer->is_join_unsure =
        present->has_end && !keyon_is_before(present->end, frame) &&
        present->end - progress->freed + 2 * streamer->chunks.chunk_frames <= streamer->ring_frames;
    keyon_streamer_locate(streamer);
    // An empty chunk lets the link mark the data's new end, as a tail does.
    if (has_cut_ring && streamer->is_fetching)
        keyon_streamer_push(streamer, (keyon_chunk_range){0, 0, false});
}

// Returns whether the drive has let go of the streamer's main RAM.
static bool stop_reading(keyon_streams *streams, const keyon_streamer *streamer)
{
    if (streams->read.streamer == streamer)
        keyon_streams_cancel_read(streams);
    return streams->read.streamer != streamer;
}

// Returns false if it must wait for the drive. A change to what has yet to be fetched need not.
static bool revise(keyon_streams *streams, keyon_streamer *streamer,
                   const keyon_stream_playlist *playlist)
{
    keyon_stream_playlist *own = &streamer->playlist;
    for (; keyon_is_before(own->first_entry, playlist->first_entry); own->first_entry++)
        keyon_streamer_drop_first_entry(streamer);
    uint32_t frame = 0;
    bool is_stale = own->entries[0].track_id != playlist->entries[0].track_id;
    bool differs = find_difference(streamer, playlist, &frame);
    bool spoils_read = is_stale || streamer->prefetch || !streams->read.chunks ||
                       (differs && !keyon_is_before(streamer->fetched, frame));
    if (spoils_read && !stop_reading(streams, streamer))
        return false;
    if (streamer->prefetch)
        keyon_prefetch_cancel(streams, streamer);
    if (own->entries[1].track_id != playlist->entries[1].track_id)
        find_queued_file(streams->client, streamer, playlist->entries[1].track_id);
    *own = *playlist;
    streamer->is_join_unsure &= !differs;
    streamer->ending = KEYON_ENDING_OPEN;

    if (is_stale)
        streamer->supply.state = KEYON_SUPPLY_STALE;
    else if (differs && !keyon_is_before(streamer->fetched, frame))
        refetch_from(streamer, frame);
    else if (streamer->is_fetching) // it goes on in the copy of the loop that it has reached
        own->entries[streamer->entry].origin = streamer->fetched - streamer->position;

    if (streamer->supply.state == KEYON_SUPPLY_STALE)
        keyon_streamer_stop_filling(streamer);
    else if (!streamer->is_fetching && !keyon_streamer_needs_filler(streamer))
        keyon_prefetch_begin(streams, streamer);
    return true;
}

void keyon_streamer_read_playlist(keyon_streams *streams, keyon_streamer *streamer)
{
    keyon_client *client = streams->client;
    keyon_stream_playlist playlist;
    streams->has_queue_work = true;
    KEYON_LINK(client)->read(client, (uint32_t *)&playlist, &streamer->shared->playlist,
                             KEYON_WORDS_OF(playlist));
    bool is_in_use = streams->sending == streamer || streamer->is_being_fed;
    if (streamer->prefetch && playlist.epoch != streamer->playlist.epoch) {
        if (is_in_use)
            return;
        keyon_prefetch_adopt(streams, streamer, &playlist);
    }
    bool is_new_epoch = playlist.epoch != streamer->playlist.epoch;
    if ((is_new_epoch && !stop_reading(streams, streamer)) || is_in_use)
        return;
    bool has_given_up = streamer->supply.state == KEYON_SUPPLY_MISSING ||
                        streamer->supply.state == KEYON_SUPPLY_STALE;
    if (is_new_epoch)
        begin_epoch(streams, streamer, &playlist);
    else if (playlist.handle && !playlist.source && !has_given_up &&
             !revise(streams, streamer, &playlist))
        return;
    streamer->playlist.revision = streamer->supply.revision = playlist.revision;
    keyon_streamer_publish(streams, streamer);
    keyon_streamer_refresh(streams, streamer);
}
