// Sharing the drive with the game, and choosing when a loop gives way to a queued track.
//
// To end a loop within what has been fetched, the rest must be thrown away. If the game then took
// the drive, the stream would soon run dry. So at first the loop ends only after all that has been
// fetched, and the streamer *commits* to an earlier end when that is safe, or else as late as it
// can. Until then a load only makes the loop go round again. To commit later still, it first has
// the drive seek to the queued track by reading one sector of it: a *probe*.
#include "client/stream.h"

uint32_t keyon_streams_seek_ms(const keyon_streams *streams)
{
    const keyon_drive *drive = streams->client->drive.calls;
    return drive && drive->seek_ms ? drive->seek_ms : KEYON_DEFAULT_SEEK_MS;
}

// The time for the drive to go to a stream and get it going.
static uint32_t turn_ms(const keyon_streams *streams)
{
    return keyon_streams_seek_ms(streams) + KEYON_RESTART_MS;
}

// ---- Ending a loop ----

enum {
    LOAD_MS = 2000,                          // that a stream is meant to survive
    PROBED_NOTICE_MS = 2 * KEYON_RESTART_MS, // from a commit until the join, with no seek to make
    SLACK_MS = KEYON_RESTART_MS,             // each step is taken this long before it must be
};

// The time that the other streams' turns at the drive may take.
static uint32_t others_ms(const keyon_streams *streams, const keyon_streamer *streamer)
{
    uint32_t ms = 0;
    for (uint32_t index = 0; index < streams->count; index++) {
        const keyon_streamer *other = &streams->streamers[index];
        ms += other != streamer && other->is_fetching ? turn_ms(streams) : 0;
    }
    return ms;
}

static uint32_t full_notice_ms(const keyon_streams *streams, const keyon_streamer *streamer)
{
    return others_ms(streams, streamer) + keyon_streams_seek_ms(streams) + PROBED_NOTICE_MS;
}

// A probe that arrives too late leaves the loop to go on, which takes a seek back.
static bool can_afford_probe(const keyon_streams *streams, const keyon_streamer *streamer)
{
    return keyon_streamer_buffered_ms(streamer) >= 2 * turn_ms(streams);
}

static bool is_drive_away(const keyon_streams *streams)
{
    const keyon_drive_share *share = &streams->client->drive;
    const keyon_drive_user *disc_audio = share->users[KEYON_DRIVE_FOR_DISC_AUDIO];
    return share->is_taken || (disc_audio && disc_audio->is_claiming);
}

uint32_t keyon_streams_notice_ms(const keyon_streams *streams, const keyon_streamer *streamer)
{
    uint32_t ms = full_notice_ms(streams, streamer);
    uint32_t buffered_ms = streamer ? keyon_streamer_buffered_ms(streamer) : 0;
    return buffered_ms > ms ? buffered_ms : ms;
}

// The first end of a pass at which the loop may stop, and which is at least `ms` away.
static uint32_t first_end_after(const keyon_streamer *streamer, uint32_t ms)
{
    uint32_t end = streamer->playlist.soonest_end, length = streamer->files[0].loop_frames;
    uint32_t frame = streamer->progress.played + keyon_frames_in(streamer->progress.rate, ms);
    return keyon_is_before(end, frame) ? end + (frame - end + length - 1) / length * length : end;
}

static uint32_t queued_sound(const keyon_streamer *streamer)
{
    return streamer->playlist.entries[1].track_id % KEYON_TRACK_SOUNDS;
}

// False if the queue of commands is full.
static bool tell_player(keyon_streams *streams, const keyon_streamer *streamer, keyon_stream_op op,
                        uint32_t sound, uint32_t value)
{
    if (!keyon_reserve(streams->client, KEYON_SHORT_COMMAND_WORDS))
        return false;
    keyon_send_short(streams->client, KEYON_OP_WITH(KEYON_OP_PLAYER + KEYON_KIND_STREAM, op),
                     streamer->playlist.handle, (int32_t)sound, (int32_t)value);
    return true;
}

static bool commit_to_end(keyon_streams *streams, keyon_streamer *streamer, uint32_t end)
{
    if (!tell_player(streams, streamer, KEYON_STREAM_END_SOONER, queued_sound(streamer), end))
        return false;
    streamer->playlist.soonest_end = end;
    return true;
}

// Returns the next state of `ending`, having committed if it is time to.
static keyon_ending step_ending(keyon_streams *streams, keyon_streamer *streamer)
{
    bool is_alone = !others_ms(streams, streamer);
    bool has_probed =
        is_alone && streamer->ending == KEYON_ENDING_PROBED && streams->last_read == streamer;
    bool will_probe = is_alone && !has_probed && can_afford_probe(streams, streamer);
    uint32_t full_ms = full_notice_ms(streams, streamer);
    uint32_t notice_ms = has_probed || will_probe ? PROBED_NOTICE_MS : full_ms;
    // Most seeks are much quicker than the longest, so a probe is tried with half the time for one.
    if (will_probe && streamer->ending != KEYON_ENDING_PROBING)
        notice_ms += keyon_streams_seek_ms(streams) / 2;
    uint32_t end = first_end_after(streamer, notice_ms),
             ms = keyon_streamer_ms_until(streamer, end);
    if (!keyon_is_before(end, streamer->playlist.entries[0].end))
        return KEYON_ENDING_OPEN;
    if (ms >= LOAD_MS + full_ms || (!will_probe && ms <= notice_ms + SLACK_MS))
        return commit_to_end(streams, streamer, end) ? KEYON_ENDING_COMMITTED : KEYON_ENDING_OPEN;
    if (ms > full_ms + SLACK_MS || !(has_probed || will_probe))
        return KEYON_ENDING_OPEN;
    return has_probed ? KEYON_ENDING_PROBED : KEYON_ENDING_PROBING;
}

// Whether its loop goes round again only to give the drive notice of a queued track.
static bool may_end_sooner(const keyon_streamer *streamer)
{
    const keyon_stream_playlist *playlist = &streamer->playlist;
    return playlist->soonest_end != playlist->entries[0].end &&
           playlist->entries[1].track_id != KEYON_NO_TRACK;
}

// Asks for a probe, or commits, when it is time to.
static void time_ending(keyon_streams *streams, keyon_streamer *streamer)
{
    keyon_stream_playlist *playlist = &streamer->playlist;
    // The answer to a commit is a new playlist, unless the player got it too late.
    if (streamer->ending == KEYON_ENDING_COMMITTED &&
        keyon_streamer_ms_until(streamer, playlist->soonest_end) > SLACK_MS)
        return;
    if (!streamer->files[0].loop_frames || !streamer->files[1].frames ||
        streamer->supply.state > KEYON_SUPPLY_COMPLETE ||
        !keyon_is_before(first_end_after(streamer, PROBED_NOTICE_MS), playlist->entries[0].end))
        playlist->soonest_end = playlist->entries[0].end;
    bool can_step = may_end_sooner(streamer) && !is_drive_away(streams);
    streamer->ending = can_step ? step_ending(streams, streamer) : KEYON_ENDING_OPEN;
    if (streamer->ending == KEYON_ENDING_PROBING && streams->read.streamer == streamer &&
        streams->read.chunks)
        keyon_streams_cancel_read(streams);
}

// ---- Replacing or dropping the queued track ----

// A track that is over within a few ticks could end the stream before another was queued after it.
static bool is_fleeting(const keyon_streamer *streamer)
{
    const keyon_playlist_entry *queued = &streamer->playlist.entries[1];
    uint32_t start = streamer->playlist.entries[0].end + streamer->playlist.lead_in;
    return queued->has_end &&
           queued->end - start < keyon_frames_in(streamer->files[1].rate, SLACK_MS);
}

bool keyon_streamer_is_too_late_for(keyon_streams *streams, keyon_streamer *streamer,
                                    uint32_t sound)
{
    const keyon_stream_playlist *playlist = &streamer->playlist;
    if (playlist->source || !streamer->files[1].frames || sound == queued_sound(streamer) ||
        is_fleeting(streamer))
        return false;
    keyon_streams_refresh(streams);
    bool is_committed = streamer->ending == KEYON_ENDING_COMMITTED;
    uint32_t end = is_committed ? playlist->soonest_end : playlist->entries[0].end;
    bool is_near = keyon_streamer_ms_until(streamer, end) < full_notice_ms(streams, streamer);
    if (!is_committed && keyon_is_before(end + playlist->lead_in, streamer->fetched))
        return is_near || is_drive_away(streams);
    // None of the queued track is here yet, but a loop was cut because the drive is on its way.
    return is_near && streamer->files[0].loop_frames && !streamer->progress.is_waiting;
}

static void update_queue(keyon_streams *streams, keyon_streamer *streamer)
{
    if (may_end_sooner(streamer))
        time_ending(streams, streamer);
    if (streamer->must_drop_queued &&
        tell_player(streams, streamer, KEYON_STREAM_DROP_QUEUED, queued_sound(streamer), 0))
        streamer->must_drop_queued = false;
    if (streamer->held_sound &&
        !keyon_streamer_is_too_late_for(streams, streamer, streamer->held_sound) &&
        tell_player(streams, streamer, KEYON_STREAM_QUEUE, streamer->held_sound,
                    keyon_streams_notice_ms(streams, streamer)))
        streamer->held_sound = 0;
}

KEYON_OUT_OF_LINE void keyon_streams_update_queues(keyon_streams *streams)
{
    streams->has_queue_work = false;
    KEYON_EACH_STREAMER (streamer, streams) {
        if (!streamer->is_outdated)
            update_queue(streams, streamer);
        streams->has_queue_work |= streamer->is_outdated || may_end_sooner(streamer) ||
                                   streamer->held_sound || streamer->must_drop_queued;
    }
}

// ---- As one of the drive's users ----

static keyon_streams *streams_of(keyon_drive_user *user)
{
    return (keyon_streams *)((char *)user - offsetof(keyon_streams, drive_user));
}

static void yield_drive(keyon_drive_user *user, keyon_client *client)
{
    (void)client;
    keyon_streams *streams = streams_of(user);
    keyon_streams_cancel_read(streams);
    streams->last_read = NULL;
    user->is_using = streams->read.streamer;
}

static void service_drive(keyon_drive_user *user, keyon_client *client)
{
    (void)client;
    keyon_streams *streams = streams_of(user);
    bool was_reading = streams->read.streamer;
    if (was_reading)
        keyon_streams_poll_read(streams, 0);
    if (streams->read.streamer)
        return;
    streams->is_serviced |= was_reading;
    keyon_streams_start_read(streams, was_reading);
}

// The end of a file costs another seek, to its loop or the next track. What is read on the way
// there pays for some of that: at least half its length, since reading is quicker than playing.
static uint32_t jump_ms(const keyon_streamer *streamer, uint32_t seek_ms)
{
    uint32_t left_ms = keyon_streamer_ms(streamer, keyon_streamer_run(streamer));
    return seek_ms - keyon_min(seek_ms, left_ms / 2);
}

// Whether it has more to read, now or once its present track has been given its tail.
static bool needs_drive(const keyon_streamer *streamer)
{
    if (streamer->is_fetching || streamer->needs_exit || streamer->needs_lead_in)
        return true;
    return streamer->needs_tail && !streamer->playlist.source && streamer->files[1].frames &&
           streamer->fetched == streamer->playlist.entries[0].end;
}

// When the drive comes back each stream needs a turn, and each but the last must read enough to
// outlast the next one's.
static uint32_t spare_drive_ms(keyon_drive_user *user, keyon_client *client)
{
    (void)client;
    keyon_streams *streams = streams_of(user);
    uint32_t least_ms = KEYON_UNLIMITED_MS, needed_ms = 0;
    keyon_streams_refresh(streams);
    KEYON_EACH_STREAMER (streamer, streams) {
        if (streamer->ending == KEYON_ENDING_COMMITTED)
            return 0; // most of its loop is about to be thrown away
        if (needs_drive(streamer)) {
            least_ms = keyon_min(least_ms, keyon_streamer_buffered_ms(streamer));
            needed_ms += (needed_ms ? 2 : 1) * turn_ms(streams) +
                         jump_ms(streamer, keyon_streams_seek_ms(streams));
        }
    }
    return least_ms - keyon_min(least_ms, needed_ms);
}

void keyon_streams_share_drive(keyon_streams *streams)
{
    streams->drive_user.yield = yield_drive;
    streams->drive_user.spare_ms = spare_drive_ms;
    streams->drive_user.service = service_drive;
    streams->client->drive.users[KEYON_DRIVE_FOR_STREAMS] = &streams->drive_user;
}
