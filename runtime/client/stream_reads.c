// Reading chunks into main RAM, and sharing the drive among the streams and with the game.
#include "client/stream.h"

enum {
    MOST_SECTORS = 32, // in a read, which bounds another stream's wait
    READ_TIMEOUT_US = 5000000,
    MOST_FAILURES = 8,      // of one chunk, before it may be passed over
    MOST_FOREIGN_READS = 3, // with none right, before the file is taken for another build's
};

static keyon_streams *streams_of(keyon_drive_user *user)
{
    return (keyon_streams *)((char *)user - offsetof(keyon_streams, drive_user));
}

static uint32_t seek_ms_of(const keyon_client *client)
{
    const keyon_drive *drive = client->drive.calls;
    return drive && drive->seek_ms ? drive->seek_ms : KEYON_DEFAULT_SEEK_MS;
}

// Moves the audio along, and puts the run-up before it.
static void lead_with_run_up(const keyon_streamer *streamer, uint8_t *part)
{
    enum { RUN_UP_WORDS = KEYON_RUN_UP_BYTES / 4 };
    uint32_t run_up[RUN_UP_WORDS], *words = (uint32_t *)part;
    uint32_t audio_words = (streamer->part_bytes - KEYON_TRAILER_BYTES) / 4;
    keyon_copy_words(run_up, words + audio_words, RUN_UP_WORDS);
    for (uint32_t word = audio_words; word--;)
        words[word + RUN_UP_WORDS] = words[word];
    keyon_copy_words(words, run_up, RUN_UP_WORDS);
}

// The link may write in a part, so one that the drive then leaves as it is must not pass again.
static bool check_part(const keyon_streamer *streamer, uint8_t *part, uint32_t tag)
{
    keyon_stream_trailer *trailer = keyon_part_trailer(streamer, part);
    bool is_right = trailer->tag == tag && trailer->opening == keyon_part_opening(part);
    trailer->tag = ~tag;
    return is_right;
}

// Whether it is no part of this file at all, rather than the wrong one.
static bool is_foreign(const keyon_streamer *streamer, uint8_t *part, const keyon_track_file *file)
{
    uint32_t parts = (file->frames / streamer->chunk_frames + 1) * streamer->channels;
    uint32_t tag = keyon_part_trailer(streamer, part)->tag;
    // check_part() leaves the tag inverted, and the drive may not have written over that.
    return tag - file->key >= parts && ~tag - file->key >= parts;
}

// Returns false if the chunk after the last is not the one that was asked for.
static bool accept_chunk(keyon_stream_read *read)
{
    keyon_streamer *streamer = read->streamer;
    const keyon_track_file *file = &streamer->files[streamer->entry];
    uint8_t *chunk = keyon_streamer_chunk(streamer, streamer->count);
    uint32_t index = streamer->position / streamer->chunk_frames;
    for (uint32_t channel = 0; channel < streamer->channels; channel++) {
        uint8_t *part = chunk + channel * streamer->part_bytes;
        bool was_foreign = file->key != streamer->proven_key && is_foreign(streamer, part, file);
        if (!check_part(streamer, part, file->key + index * streamer->channels + channel)) {
            streamer->foreign_reads += was_foreign;
            return false;
        }
        if (streamer->needs_run_up)
            lead_with_run_up(streamer, part);
    }
    uint32_t skipped = streamer->position - index * streamer->chunk_frames;
    uint32_t run = keyon_streamer_run(streamer),
             frames = keyon_min(streamer->chunk_frames - skipped, run);
    keyon_chunk_range range = {0, streamer->part_bytes - KEYON_TRAILER_BYTES, false};
    if (frames < streamer->chunk_frames) {
        range.skip = keyon_stream_bytes(streamer->format, skipped);
        range.bytes = keyon_stream_bytes(streamer->format, frames);
    }
    range.bytes += streamer->needs_run_up ? KEYON_RUN_UP_BYTES : 0;
    streamer->needs_run_up = false;
    keyon_streamer_push(streamer, range);
    streamer->fetched += frames;
    streamer->position += frames;
    streamer->failures = streamer->foreign_reads = 0;
    streamer->proven_key = file->key;
    if (frames == run) {
        read->chunks = read->accepted + 1; // an order may have brought the end nearer
        keyon_streamer_locate(streamer);
    }
    return true;
}

void keyon_streams_cancel_read(keyon_streams *streams)
{
    const keyon_drive *drive = streams->client->drive.calls;
    if (!streams->read.streamer)
        return;
    if (!streams->read.is_cancelled)
        drive->pause(drive->context);
    streams->read.is_cancelled = true;
    keyon_streams_poll_read(streams, 0);
}

// As if it were not on the disc. A track that it was queued after still plays to its end.
static void refuse_file(keyon_streamer *streamer)
{
    streamer->files[streamer->entry].frames = streamer->foreign_reads = streamer->failures = 0;
    keyon_streamer_locate(streamer);
    streamer->supply.state = streamer->entry ? KEYON_SUPPLY_FLOWING : KEYON_SUPPLY_MISSING;
    streamer->is_ending = streamer->entry;
}

static void end_read(keyon_streams *streams, bool has_failed)
{
    keyon_streamer *streamer = streams->read.streamer;
    streams->read.streamer = NULL;
    streams->drive_user.is_using = false;
    streamer->bad_reads += has_failed;
    streamer->failures += has_failed;
    if (streamer->supply.state != KEYON_SUPPLY_FLOWING &&
        streamer->supply.state != KEYON_SUPPLY_UNREADABLE)
        return;
    bool is_stuck = streamer->failures >= MOST_FAILURES && !streamer->count;
    streamer->supply.state = is_stuck ? KEYON_SUPPLY_UNREADABLE : KEYON_SUPPLY_FLOWING;
    if (streamer->foreign_reads >= MOST_FOREIGN_READS)
        refuse_file(streamer);
    keyon_streamer_publish(streams, streamer);
}

void keyon_streams_poll_read(keyon_streams *streams, uint32_t elapsed_us)
{
    const keyon_drive *drive = streams->client->drive.calls;
    keyon_stream_read *read = &streams->read;
    keyon_streamer *streamer = read->streamer;
    uint32_t sectors = 0;
    keyon_drive_state state = drive->poll(drive->context, &sectors);
    uint32_t arrived = sectors / streamer->chunk_sectors;
    read->stalled_us += keyon_min(elapsed_us, READ_TIMEOUT_US / 8);
    for (; read->accepted < keyon_min(arrived, read->chunks) && !read->must_discard;
         read->accepted++) {
        read->must_discard = !accept_chunk(read);
        read->stalled_us = 0;
    }
    if (state != KEYON_DRIVE_BUSY) {
        end_read(streams, read->must_discard || state == KEYON_DRIVE_FAILED);
    } else if (!read->is_cancelled && (read->must_discard || read->stalled_us > READ_TIMEOUT_US)) {
        read->must_discard = read->is_cancelled = true;
        drive->pause(drive->context);
    }
}

static bool is_due(const keyon_streamer *streamer)
{
    return streamer->count <= streamer->capacity - streamer->batch;
}

// Whether the ring is about to take what main RAM holds.
static bool is_running_low(const keyon_streamer *streamer)
{
    return !streamer->is_prefetching && keyon_streamer_is_behind(streamer, streamer->fetched);
}

// A stream that is silent anyway can wait until one that sounds would outlast a seek there and
// back.
static uint32_t ms_until_needed(const keyon_streamer *streamer, uint32_t seek_ms)
{
    uint32_t ms = keyon_streamer_buffered_ms(streamer);
    return streamer->progress.is_waiting && ms < 2 * seek_ms ? 2 * seek_ms : ms;
}

// The stream that will run out first, but a seek is spent only on one that is well behind.
static keyon_streamer *choose_streamer(keyon_streams *streams)
{
    keyon_streamer *chosen = NULL;
    KEYON_EACH_STREAMER (streamer, streams) {
        if (!streamer->is_fetching || streamer->is_outdated ||
            !(is_due(streamer) || is_running_low(streamer)))
            continue;
        if (!chosen) {
            chosen = streamer;
            continue;
        }
        uint32_t seek_ms = seek_ms_of(streams->client);
        uint32_t ms = ms_until_needed(streamer, seek_ms),
                 best_ms = ms_until_needed(chosen, seek_ms);
        uint32_t lead_ms = keyon_clamp(keyon_min(ms, best_ms), seek_ms, 4 * seek_ms);
        if (ms + (chosen == streams->last_read ? lead_ms : 0) <
            best_ms + (streamer == streams->last_read ? lead_ms : 0))
            chosen = streamer;
    }
    return chosen;
}

// A drive that has stopped must seek, so it is better to wait a tick and then read much.
static bool is_worth_a_seek(const keyon_streamer *streamer)
{
    enum { NEARLY_EMPTY = 2 };
    bool is_draining = streamer->count - 1 < NEARLY_EMPTY &&
                       streamer->capacity < 4 * NEARLY_EMPTY && is_running_low(streamer);
    return is_due(streamer) && !is_draining;
}

void keyon_streams_start_read(keyon_streams *streams, bool is_running)
{
    keyon_streamer *streamer = choose_streamer(streams);
    if (!streamer || streamer->count == streamer->capacity ||
        !((is_running && streamer == streams->last_read) || is_worth_a_seek(streamer)) ||
        !keyon_drive_acquire(streams->client, KEYON_DRIVE_FOR_STREAMS))
        return;
    if (!streamer->count)
        streamer->first = 0;
    const keyon_track_file *file = &streamer->files[streamer->entry];
    uint32_t index = streamer->position / streamer->chunk_frames;
    uint32_t slot = streamer->first + streamer->count;
    uint32_t chunks = streamer->capacity - (slot < streamer->capacity ? slot : streamer->count);
    uint32_t last =
        (streamer->position + keyon_streamer_run(streamer) - 1) / streamer->chunk_frames;
    chunks = keyon_min(chunks, last + 1 - index);
    chunks = keyon_min(chunks, MOST_SECTORS / streamer->chunk_sectors);

    const keyon_drive *drive = streams->client->drive.calls;
    if (!drive->read(drive->context, file->sector + index * streamer->chunk_sectors,
                     chunks * streamer->chunk_sectors,
                     keyon_streamer_chunk(streamer, streamer->count)))
        return;
    streams->read = (keyon_stream_read){streamer, chunks, 0, 0, false, false};
    streams->last_read = streamer;
    streams->drive_user.is_using = true;
}

// ---- As one of the drive's users ----

static void yield_drive(keyon_drive_user *user, keyon_client *client)
{
    (void)client;
    keyon_streams_cancel_read(streams_of(user));
}

static void service_drive(keyon_drive_user *user, keyon_client *client)
{
    (void)client;
    keyon_streams *streams = streams_of(user);
    if (streams->has_long_notice)
        keyon_streams_shorten_notice(streams);
    bool was_reading = streams->read.streamer;
    if (was_reading)
        keyon_streams_poll_read(streams, 0);
    if (streams->read.streamer)
        return;
    streams->is_serviced |= was_reading;
    keyon_streams_start_read(streams, was_reading);
}

// The end of a file takes another seek, to its loop or the next track. What is read on the way
// there pays for some of that: at least half its length, since reading is quicker than playing.
static uint32_t jump_ms(const keyon_streamer *streamer, uint32_t seek_ms)
{
    uint32_t left_ms = keyon_streamer_ms(streamer, keyon_streamer_run(streamer));
    return seek_ms - keyon_min(seek_ms, left_ms / 2);
}

// Afterwards each stream needs a seek, and each but the last must read enough to outlast the
// next's.
static uint32_t spare_drive_ms(keyon_drive_user *user, keyon_client *client)
{
    keyon_streams *streams = streams_of(user);
    uint32_t turn_ms = seek_ms_of(client) + KEYON_RESTART_MS;
    uint32_t least_ms = KEYON_UNLIMITED_MS, needed_ms = 0;
    keyon_streams_refresh(streams);
    KEYON_EACH_STREAMER (streamer, streams) {
        if (streamer->is_fetching || streamer->needs_exit) {
            least_ms = keyon_min(least_ms, keyon_streamer_buffered_ms(streamer));
            needed_ms +=
                (needed_ms ? 2 * turn_ms : turn_ms) + jump_ms(streamer, seek_ms_of(client));
        }
    }
    return least_ms - keyon_min(least_ms, needed_ms);
}

static bool is_drive_away(const keyon_streams *streams)
{
    const keyon_drive_share *share = &streams->client->drive;
    const keyon_drive_user *disc_audio = share->users[KEYON_DRIVE_FOR_DISC_AUDIO];
    return share->is_taken || (disc_audio && disc_audio->is_claiming);
}

// Another stream's turn may come first. Nobody knows when a drive that is in other hands will be
// back, so until then nothing that has been fetched can be spared.
uint32_t keyon_streams_notice_ms(keyon_streams *streams, const keyon_streamer *streamer)
{
    uint32_t turn_ms = seek_ms_of(streams->client) + KEYON_RESTART_MS;
    uint32_t ms = turn_ms + KEYON_RESTART_MS;
    KEYON_EACH_STREAMER (other, streams)
        ms += other != streamer && other->is_fetching ? turn_ms : 0;
    if (!streamer || !is_drive_away(streams))
        return ms;
    streams->has_long_notice = true;
    uint32_t buffered_ms = keyon_streamer_buffered_ms(streamer);
    return buffered_ms > ms ? buffered_ms : ms;
}

void keyon_streams_shorten_notice(keyon_streams *streams)
{
    if (is_drive_away(streams) ||
        !keyon_reserve(streams->client, KEYON_MOST_STREAMS * KEYON_SHORT_COMMAND_WORDS))
        return;
    streams->has_long_notice = false;
    KEYON_EACH_STREAMER (streamer, streams)
        keyon_send_short(streams->client,
                         KEYON_OP_WITH(KEYON_OP_PLAYER + KEYON_KIND_STREAM, KEYON_STREAM_NOTICE),
                         streamer->playlist.handle,
                         (int32_t)keyon_streams_notice_ms(streams, streamer), 0);
}

void keyon_streams_share_drive(keyon_streams *streams)
{
    streams->drive_user.yield = yield_drive;
    streams->drive_user.spare_ms = spare_drive_ms;
    streams->drive_user.service = service_drive;
    streams->client->drive.users[KEYON_DRIVE_FOR_STREAMS] = &streams->drive_user;
}
