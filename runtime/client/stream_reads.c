// Reading chunks into main RAM, and choosing which stream the drive serves next.
#include "client/stream.h"

enum {
    MOST_SECTORS = 32,         // in one read, which bounds another stream's wait
    READ_TIMEOUT_US = 5000000, // a read that delivers nothing for this long is made again
    MOST_FAILURES = 8,         // a chunk that fails this often may be skipped
    MOST_FOREIGN_READS = 3,    // a file that gives only wrong tags this often is another build's
};

// Moves the part's run-up from its trailer to just before its audio.
KEYON_OUT_OF_LINE static void lead_with_run_up(const keyon_streamer *streamer, uint8_t *part)
{
    enum { RUN_UP_WORDS = KEYON_RUN_UP_BYTES / 4 };
    uint32_t run_up[RUN_UP_WORDS], *words = (uint32_t *)part;
    uint32_t audio_words = (streamer->chunks.part_bytes - KEYON_TRAILER_BYTES) / 4;
    keyon_copy_words(run_up, words + audio_words, RUN_UP_WORDS);
    for (uint32_t word = audio_words; word--;)
        words[word + RUN_UP_WORDS] = words[word];
    keyon_copy_words(words, run_up, RUN_UP_WORDS);
}

// A part is changed once it has been read. Its tag is therefore inverted, so that it cannot pass
// again if a later read silently delivers nothing in its place.
static bool check_part(const keyon_streamer *streamer, uint8_t *part, uint32_t tag)
{
    keyon_stream_trailer *trailer = keyon_part_trailer(&streamer->chunks, part);
    bool is_right = trailer->tag == tag && trailer->opening == keyon_part_opening(part);
    trailer->tag = ~tag;
    return is_right;
}

// Whether the part is from another file altogether, rather than the wrong part of this one.
KEYON_OUT_OF_LINE static bool is_foreign(const keyon_stream_trailer *trailer,
                                         const keyon_track_file *file)
{
    uint32_t frames = keyon_stream_frames(file->format, keyon_part_audio_bytes(file->part_sectors));
    uint32_t parts = (file->frames / frames + 1) * file->channels, tag = trailer->tag;
    // check_part() leaves the tag inverted, and the drive may not have written over that.
    return tag - file->key >= parts && ~tag - file->key >= parts;
}

// Returns false if the chunk after the last is not the one that was asked for.
static bool accept_chunk(keyon_stream_read *read)
{
    keyon_streamer *streamer = read->streamer;
    const keyon_track_file *file = &streamer->files[streamer->entry];
    uint8_t *chunk = keyon_streamer_next_chunk(streamer);
    uint32_t index = streamer->position / streamer->chunks.chunk_frames;
    for (uint32_t channel = 0; channel < streamer->chunks.channels; channel++) {
        uint8_t *part = chunk + channel * streamer->chunks.part_bytes;
        bool was_foreign = KEYON_UNLIKELY(file->key != streamer->proven_key) &&
                           is_foreign(keyon_part_trailer(&streamer->chunks, part), file);
        if (!check_part(streamer, part, file->key + index * streamer->chunks.channels + channel)) {
            streamer->foreign_reads += was_foreign;
            return false;
        }
        if (streamer->needs_run_up)
            lead_with_run_up(streamer, part);
    }
    uint32_t skipped = streamer->position - index * streamer->chunks.chunk_frames;
    uint32_t run = keyon_streamer_run(streamer),
             frames = keyon_min(streamer->chunks.chunk_frames - skipped, run);
    keyon_chunk_range range = {0, streamer->chunks.part_bytes - KEYON_TRAILER_BYTES, false};
    if (frames < streamer->chunks.chunk_frames) {
        range.skip = keyon_stream_bytes(streamer->chunks.format, skipped);
        range.bytes = keyon_stream_bytes(streamer->chunks.format, frames);
    }
    range.bytes += streamer->needs_run_up ? KEYON_RUN_UP_BYTES : 0;
    streamer->needs_run_up = false;
    keyon_streamer_push(streamer, range);
    streamer->fetched += frames;
    streamer->position += frames;
    streamer->failures = streamer->foreign_reads = 0;
    streamer->proven_key = file->key;
    if (frames == run) {
        read->chunks = read->accepted + 1; // a new playlist may have brought the end nearer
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

// Treats the file being read as missing. If it is queued, the one-shot before it plays out.
KEYON_OUT_OF_LINE static void refuse_file(keyon_streamer *streamer)
{
    streamer->files[streamer->entry].frames = streamer->foreign_reads = streamer->failures = 0;
    keyon_streamer_locate(streamer);
    streamer->supply.state = streamer->entry ? KEYON_SUPPLY_FLOWING : KEYON_SUPPLY_MISSING;
    streamer->needs_tail = streamer->entry;
}

// A probe's sector ends with a tag. If that is wrong it is made again, rather than give up the
// loop.
KEYON_OUT_OF_LINE static void end_probe(keyon_streams *streams, keyon_streamer *streamer,
                                        bool has_failed)
{
    if (streams->read.is_cancelled || streamer->ending != KEYON_ENDING_PROBING)
        return;
    const uint8_t *end = keyon_streamer_next_chunk(streamer) + KEYON_SECTOR_BYTES;
    if (!has_failed && streamer->files[1].key != streamer->proven_key &&
        is_foreign((const keyon_stream_trailer *)end - 1, &streamer->files[1])) {
        streamer->foreign_reads = (streamer->foreign_reads + 1) % MOST_FOREIGN_READS;
        streamer->must_drop_queued |= !streamer->foreign_reads;
        return;
    }
    // Waiting there counts as using the drive, so that the streams are told if it is taken.
    streams->drive_user.is_using = true;
    streamer->ending = KEYON_ENDING_PROBED;
}

KEYON_OUT_OF_LINE static void count_failure(keyon_streams *streams, keyon_streamer *streamer)
{
    streamer->bad_reads++;
    streamer->failures += streamer->failures < MOST_FAILURES;
    if (streamer->foreign_reads >= MOST_FOREIGN_READS && streamer->entry &&
        streamer->files[0].loop_frames) {
        streamer->foreign_reads = streamer->failures = 0;
        streamer->must_drop_queued = streams->has_queue_work = true;
    }
}

static void end_read(keyon_streams *streams, bool has_failed)
{
    keyon_streamer *streamer = streams->read.streamer;
    streams->read.streamer = NULL;
    streams->drive_user.is_using = false;
    if (!streams->read.chunks) {
        end_probe(streams, streamer, has_failed);
        return;
    }
    if (KEYON_UNLIKELY(has_failed))
        count_failure(streams, streamer);
    // Until a prefetched track goes into the ring, `supply` is about the one before it.
    if (streamer->prefetch == KEYON_PREFETCH_IN_MAIN_RAM ||
        (streamer->supply.state != KEYON_SUPPLY_FLOWING &&
         streamer->supply.state != KEYON_SUPPLY_UNREADABLE))
        return;
    bool is_stuck = streamer->failures >= MOST_FAILURES && !streamer->chunks.count;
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
    uint32_t arrived = sectors / streamer->chunks.chunk_sectors;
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

// ---- Choosing what to read ----

static bool is_due(const keyon_streamer *streamer)
{
    return keyon_streamer_room(streamer) >= streamer->chunks.batch;
}

// Whether the ring is about to take all that main RAM holds.
static bool is_running_low(const keyon_streamer *streamer)
{
    return !streamer->prefetch && keyon_streamer_is_behind(streamer, streamer->fetched);
}

static bool wants_drive(const keyon_streamer *streamer)
{
    if (KEYON_UNLIKELY(streamer->ending))
        return streamer->ending == KEYON_ENDING_PROBING && !streamer->is_outdated;
    return streamer->is_fetching && !streamer->is_outdated &&
           (is_due(streamer) || is_running_low(streamer));
}

// A stream that is silent anyway goes ahead of one that sounds only if that would outlast a seek
// there and back.
static uint32_t ms_until_needed(const keyon_streamer *streamer, uint32_t seek_ms)
{
    uint32_t ms = keyon_streamer_buffered_ms(streamer);
    return streamer->progress.is_waiting && ms < 2 * seek_ms ? 2 * seek_ms : ms;
}

// The stream that will run out first. But the drive leaves the one that it is at only for one that
// is well behind it, since that costs a seek.
static keyon_streamer *choose_streamer(keyon_streams *streams)
{
    keyon_streamer *chosen = NULL;
    KEYON_EACH_STREAMER (streamer, streams) {
        if (!wants_drive(streamer))
            continue;
        if (!chosen) {
            chosen = streamer;
            continue;
        }
        uint32_t seek_ms = keyon_streams_seek_ms(streams);
        uint32_t ms = ms_until_needed(streamer, seek_ms),
                 best_ms = ms_until_needed(chosen, seek_ms);
        uint32_t lead_ms = keyon_clamp(keyon_min(ms, best_ms), seek_ms, 4 * seek_ms);
        if (ms + (chosen == streams->last_read ? lead_ms : 0) <
            best_ms + (streamer == streams->last_read ? lead_ms : 0))
            chosen = streamer;
    }
    return chosen;
}

// A drive that has stopped must seek. So if a small queue is about to empty into the ring, it is
// better to wait a tick and then fill all of it.
static bool is_worth_a_seek(const keyon_streamer *streamer)
{
    enum { NEARLY_EMPTY = 2 };
    bool is_draining = streamer->chunks.count - 1 < NEARLY_EMPTY &&
                       streamer->chunks.capacity < 4 * NEARLY_EMPTY && is_running_low(streamer);
    return is_due(streamer) && !is_draining;
}

static void start_drive(keyon_streams *streams, keyon_streamer *streamer, uint32_t sector,
                        uint32_t sectors, uint32_t chunks)
{
    const keyon_drive *drive = streams->client->drive.calls;
    if (!drive->read(drive->context, sector, sectors, keyon_streamer_next_chunk(streamer)))
        return;
    streams->read = (keyon_stream_read){streamer, chunks, 0, 0, false, false};
    streams->last_read = streamer;
    streams->drive_user.is_using = true;
}

// A probe's sector has to land somewhere, so a full queue gives up its newest chunk. That is simple
// only if the chunk lies just before `position` in the file.
static bool make_room_for_probe(keyon_streamer *streamer)
{
    keyon_chunk_queue *chunks = &streamer->chunks;
    if (keyon_streamer_room(streamer))
        return true;
    if (!streamer->is_fetching || chunks->count < 2 || !streamer->position ||
        streamer->position == streamer->files[streamer->entry].loop_start)
        return false;
    uint32_t frames =
        keyon_range_frames(chunks, keyon_queued_range(streamer, chunks, --chunks->count));
    streamer->fetched -= frames;
    streamer->position -= frames;
    return true;
}

KEYON_OUT_OF_LINE static void start_probe(keyon_streams *streams, keyon_streamer *streamer)
{
    if (keyon_drive_acquire(streams->client, KEYON_DRIVE_FOR_STREAMS) &&
        make_room_for_probe(streamer))
        start_drive(streams, streamer,
                    streamer->files[1].sector + streamer->files[1].part_sectors - 1, 1, 0);
}

void keyon_streams_start_read(keyon_streams *streams, bool is_running)
{
    keyon_streamer *streamer = choose_streamer(streams);
    if (!streamer)
        return;
    if (streamer->ending) {
        start_probe(streams, streamer);
        return;
    }
    keyon_chunk_queue *queue = &streamer->chunks;
    uint32_t chunks = keyon_streamer_room(streamer);
    if (!chunks || !((is_running && streamer == streams->last_read) || is_worth_a_seek(streamer)) ||
        !keyon_drive_acquire(streams->client, KEYON_DRIVE_FOR_STREAMS))
        return;
    if (!queue->count && !streamer->leftover.count)
        queue->first = 0;
    // A read stops where the buffer wraps, and at the end of the run.
    uint32_t slot = queue->first + queue->count;
    if (slot < queue->capacity)
        chunks = keyon_min(chunks, queue->capacity - slot);
    uint32_t index = streamer->position / queue->chunk_frames;
    uint32_t last = (streamer->position + keyon_streamer_run(streamer) - 1) / queue->chunk_frames;
    chunks = keyon_min(keyon_min(chunks, last + 1 - index), MOST_SECTORS / queue->chunk_sectors);
    start_drive(streams, streamer,
                streamer->files[streamer->entry].sector + index * queue->chunk_sectors,
                chunks * queue->chunk_sectors, chunks);
}
