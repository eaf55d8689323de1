// Enabling streams, their tick, and the game's calls for streams from the disc.
#include "client/stream.h"

enum { BUFFER_ALIGNMENT = 32, STATE_ALIGNMENT = 8 };

void keyon_streamer_publish(keyon_streams *streams, keyon_streamer *streamer)
{
    keyon_client *client = streams->client;
    keyon_stream_supply *shared = &streamer->shared->supplies[streamer->supply.epoch & 1];
    if (KEYON_STREAM_LINK(streams)->is_local)
        *shared = streamer->supply;
    else
        KEYON_LINK(client)->write(client, shared, (const uint32_t *)&streamer->supply,
                                  KEYON_WORDS_OF(streamer->supply));
}

void keyon_streamer_refresh(keyon_streams *streams, keyon_streamer *streamer)
{
    keyon_client *client = streams->client;
    keyon_stream_progress progress;
    uint32_t revision;
    if (KEYON_STREAM_LINK(streams)->is_local) {
        progress = streamer->shared->progress;
        revision = streamer->shared->playlist.revision;
    } else {
        KEYON_LINK(client)->read(client, (uint32_t *)&progress, &streamer->shared->progress,
                                 KEYON_WORDS_OF(progress));
        revision = keyon_read_word(client, &streamer->shared->playlist.revision);
    }
    streamer->progress = progress;
    streamer->is_outdated = revision != streamer->playlist.revision;
}

void keyon_streams_tick(keyon_extension *extension, keyon_client *client, uint32_t elapsed_us)
{
    keyon_streams *streams = (keyon_streams *)extension;
    if (streams->project_checksum != client->project_checksum) {
        const keyon_stream_rings *rings = keyon_project_rings(client->project);
        streams->project_checksum = client->project_checksum;
        if (rings && rings->count > streams->count)
            streams->count = rings->count;
    }
    if (streams->read.streamer)
        keyon_streams_poll_read(streams, elapsed_us);
    KEYON_EACH_STREAMER (streamer, streams) {
        keyon_streamer_refresh(streams, streamer);
        if (streamer->is_outdated)
            keyon_streamer_read_playlist(streams, streamer);
    }
    if (KEYON_UNLIKELY(streams->has_queue_work))
        keyon_streams_update_queues(streams);
    keyon_streams_upload(streams);
    if (!streams->read.streamer)
        keyon_streams_start_read(streams, false);
}

void keyon_streams_refresh(keyon_streams *streams)
{
    if (KEYON_STREAM_LINK(streams)->refresh)
        KEYON_STREAM_LINK(streams)->refresh(streams->client);
    KEYON_EACH_STREAMER (streamer, streams)
        keyon_streamer_refresh(streams, streamer);
}

static void close_streamers(keyon_extension *extension, keyon_client *client)
{
    keyon_streams *streams = (keyon_streams *)extension;
    keyon_streams_cancel_read(streams);
    if (KEYON_STREAM_LINK(streams)->close)
        KEYON_STREAM_LINK(streams)->close(streams);
    client->drive.users[KEYON_DRIVE_FOR_STREAMS] = NULL;
    client->streams = NULL;
}

static uint8_t *align(void *pointer, uintptr_t alignment)
{
    return (uint8_t *)pointer + (-(uintptr_t)pointer & (alignment - 1));
}

keyon_result keyon_enable_streams(keyon *audio, const keyon_stream_config *config)
{
    keyon_client *client = keyon_client_of(audio);
    if (client->streams || !config || !config->memory ||
        (config->uses_interrupts && !client->config.lock))
        return KEYON_ERROR_ARGUMENT;
    if (config->words < KEYON_STREAM_WORDS(1, KEYON_LEAST_STREAM_MAIN_RAM))
        return KEYON_ERROR_MEMORY;

    keyon_streams *streams = (keyon_streams *)align(config->memory, STATE_ALIGNMENT);
    keyon_zero(streams, KEYON_STREAM_STATE_BYTES);
    streams->extension.close = close_streamers;
    streams->client = client;
    streams->uses_interrupts = config->uses_interrupts;
    streams->buffers = align((uint8_t *)streams + KEYON_STREAM_STATE_BYTES, BUFFER_ALIGNMENT);
    streams->buffer_bytes = 4 * (config->words - KEYON_STREAM_WORDS(0, 0));
#ifndef KEYON_CONSOLE
    streams->link = config->link ? config->link : &KEYON_DESKTOP_STREAM_LINK;
#endif
    const keyon_stream_link *link = KEYON_STREAM_LINK(streams);
    streams->extension.tick = link->tick ? link->tick : keyon_streams_tick;

    uint32_t lock = keyon_lock(client);
    keyon_stream_shared *shared = link->open(client, streams);
    for (uint32_t index = 0; index < KEYON_MOST_STREAMS; index++)
        streams->streamers[index].shared = shared + index;
    client->streams = streams;
    keyon_streams_share_drive(streams);
    keyon_add_extension(client, &streams->extension);
    keyon_unlock(client, lock);
    return KEYON_OK;
}

keyon_streamer *keyon_find_streamer(keyon_client *client, keyon_handle handle)
{
    if (!client->streams)
        return NULL;
    if (keyon_is_port(handle))
        handle = keyon_read_word(client, &client->mailbox->port_handles[handle - KEYON_PORT(0)]);
    KEYON_EACH_STREAMER (streamer, client->streams) {
        if (handle && streamer->playlist.handle == handle)
            return streamer;
    }
    return NULL;
}

static keyon_result send_to_stream(keyon *audio, keyon_stream_op op, keyon_handle stream,
                                   uint32_t first, uint32_t second)
{
    if (keyon_is_bus(stream))
        return KEYON_ERROR_ARGUMENT;
    return keyon_send_short(keyon_client_of(audio),
                            KEYON_OP_WITH(KEYON_OP_PLAYER + KEYON_KIND_STREAM, op), stream,
                            (int32_t)first, (int32_t)second);
}

keyon_result keyon_seek(keyon *audio, keyon_handle stream, uint32_t sample)
{
    return send_to_stream(audio, KEYON_STREAM_SEEK, stream, sample, false);
}

keyon_result keyon_seek_ms(keyon *audio, keyon_handle stream, uint32_t ms)
{
    return send_to_stream(audio, KEYON_STREAM_SEEK, stream, ms, true);
}

// A port leads to its last sound until the engine has run the play that replaces it.
static bool is_about_to_change(keyon_client *client, keyon_handle stream)
{
    return keyon_is_port(stream) &&
           keyon_read_record(client, client->newest_on_port, NULL) == KEYON_PENDING;
}

keyon_result keyon_queue_stream(keyon *audio, keyon_handle stream, uint32_t sound)
{
    const keyon_bank *bank;
    keyon_client *client = keyon_client_of(audio);
    const keyon_sound *next = keyon_find_sound(client, sound, &bank);
    if (!next)
        return KEYON_ERROR_NO_BANK;
    if (!keyon_sound_track(bank, next, 0))
        return KEYON_ERROR_ARGUMENT;
    uint32_t lock = keyon_lock(client), notice_ms = 0;
    keyon_streamer *streamer = keyon_find_streamer(client, stream);
    bool is_held = streamer && !is_about_to_change(client, stream) &&
                   keyon_streamer_is_too_late_for(client->streams, streamer, sound);
    if (streamer)
        streamer->held_sound = is_held ? sound : 0;
    if (is_held)
        client->streams->has_queue_work = true;
    if (client->streams)
        notice_ms = keyon_streams_notice_ms(client->streams, streamer);
    keyon_unlock(client, lock);
    return is_held ? KEYON_OK : send_to_stream(audio, KEYON_STREAM_QUEUE, stream, sound, notice_ms);
}

uint32_t keyon_streamer_ms(const keyon_streamer *streamer, uint32_t frames)
{
    enum { SLOWEST = 256, FASTEST = 4 << KEYON_RATE_BITS };
    return keyon_samples_to_ms(frames, keyon_clamp(streamer->progress.rate, SLOWEST, FASTEST));
}

uint32_t keyon_streamer_ms_until(const keyon_streamer *streamer, uint32_t frame)
{
    uint32_t played = streamer->progress.played;
    return keyon_is_before(played, frame) ? keyon_streamer_ms(streamer, frame - played) : 0;
}

uint32_t keyon_streamer_buffered_ms(const keyon_streamer *streamer)
{
    enum { SHIFT = 6 }; // which keeps the product within 32 bits
    const keyon_stream_playlist *playlist = &streamer->playlist;
    if (!streamer->prefetch || !playlist->lead_in)
        return keyon_streamer_ms_until(streamer, streamer->fetched);
    // What follows a handover has a rate of its own, and its lead-in overlaps the present track.
    uint32_t end = playlist->entries[0].end, frames = streamer->fetched - end;
    uint32_t ms = keyon_streamer_ms(streamer, frames - keyon_min(frames, playlist->lead_in));
    return keyon_streamer_ms_until(streamer, end) +
           ms * (streamer->files[0].rate >> SHIFT) / (streamer->files[1].rate >> SHIFT);
}

bool keyon_get_stream_status(keyon *audio, keyon_handle stream, keyon_stream_status *status)
{
    keyon_client *client = keyon_client_of(audio);
    uint32_t lock = keyon_lock(client);
    keyon_streamer *streamer = keyon_find_streamer(client, stream);
    bool is_live = streamer && streamer->chunks.capacity && keyon_is_alive(client, stream);
    keyon_zero(status, sizeof *status);
    if (is_live) {
        keyon_streams_refresh(client->streams);
        status->buffered_ms = keyon_streamer_buffered_ms(streamer);
        status->capacity_ms =
            keyon_streamer_ms(streamer, streamer->ring_frames + streamer->chunks.capacity *
                                                                    streamer->chunks.chunk_frames);
        status->is_waiting = streamer->progress.is_waiting;
        status->wraps = streamer->progress.played / streamer->ring_frames;
        status->bad_reads = streamer->bad_reads;
    }
    keyon_unlock(client, lock);
    return is_live;
}
