#include "preview/witness.h"

enum {
    WAY_BACK_MS = 1500,  // the longest seek, in the preview's drive
    PLAY_DELAY_MS = 100, // until a play has been answered, however busy the driver
};

static int32_t sound_started_by(const keyon_client *client, const scene_event *event)
{
    if (client->newest_handle == client->ambience.handle)
        return (int32_t)client->ambience.sound - 1;
    return event->op == SCENE_PLAY || event->op == SCENE_SWITCH_SONG ? event->sound : -1;
}

void witness_call(witness *self, const scene_player *player, const incident_listener *listener,
                  const scene_event *event, keyon_result result)
{
    const keyon_client *client = keyon_client_of(player->audio);
    keyon_handle handle = scene_player_handle(player, event);
    if (event->op == SCENE_QUEUE && self->plays[handle % WITNESS_PLAYS].handle == handle)
        self->plays[handle % WITNESS_PLAYS].queue = event;
    if (result)
        incident_tell(listener, (incident){INCIDENT_CALL_FAILED, event->at_ms, event, -1, result});
    if (client->newest_handle == self->newest)
        return;
    self->newest = client->newest_handle;
    self->plays[self->newest % WITNESS_PLAYS] =
        (struct witnessed_play){self->newest, event, sound_started_by(client, event), NULL};
}

static struct witnessed_play play_of(const witness *self, keyon_handle handle)
{
    const struct witnessed_play *play = &self->plays[handle % WITNESS_PLAYS];
    return play->handle == handle ? *play : (struct witnessed_play){handle, NULL, -1, NULL};
}

static incident_kind why_refused(keyon_client *client, uint32_t outcome,
                                 const struct witnessed_play *play)
{
    const keyon_bank *bank;
    const keyon_sound *found = keyon_find_sound(client, play->sound + 1, &bank);
    uint32_t flags = found ? found->flags : 0;
    if (play->event && play->event->op == SCENE_PLAY)
        flags |= play->event->options.flags;
    switch (outcome) {
    case KEYON_STOLEN_BY_OVERLOAD:
        return INCIDENT_DROPPED_BY_OVERLOAD;
    case KEYON_REFUSED_BY_OVERLOAD:
        return INCIDENT_REFUSED_BY_OVERLOAD;
    case KEYON_REFUSED_AS_MISSING:
        return INCIDENT_NO_BANK;
    case KEYON_REFUSED_AT_LIMIT:
        return INCIDENT_AT_LIMIT;
    case KEYON_REFUSED_A_VOICE:
        return flags & KEYON_SPARE_VOICES ? INCIDENT_NO_SPARE_VOICE : INCIDENT_NO_VOICE;
    default:
        if (!found || found->kind == KEYON_KIND_STREAM)
            return INCIDENT_NO_RING;
        if (found->kind == KEYON_KIND_SONG)
            return INCIDENT_NO_SONG_PLAYER;
        return found->kind == KEYON_KIND_DISC ? INCIDENT_DISC_IN_USE : INCIDENT_NO_VOICE;
    }
}

static void look_at_outcomes(witness *self, keyon_client *client, const incident_listener *listener,
                             uint32_t now_ms)
{
    uint32_t words[KEYON_OUTCOMES];
    KEYON_LINK(client)->read(client, words, client->mailbox->outcomes, KEYON_OUTCOMES);
    for (uint32_t later = 1; later <= KEYON_OUTCOMES; later++) {
        uint32_t index = (client->newest_handle + later) % KEYON_OUTCOMES; // the oldest first
        uint32_t outcome = words[index] % KEYON_OUTCOMES;
        bool is_news = words[index] != self->outcomes[index];
        self->outcomes[index] = words[index];
        if (!is_news || outcome == KEYON_ENDED || outcome == KEYON_STOLEN ||
            outcome >= KEYON_OUTCOME_LIVE)
            continue;
        struct witnessed_play play = play_of(self, words[index] - outcome + index);
        incident_kind kind = why_refused(client, outcome, &play);
        bool is_at_play = play.event && now_ms - play.event->at_ms < PLAY_DELAY_MS &&
                          kind != INCIDENT_DROPPED_BY_OVERLOAD;
        if (!is_at_play && play.queue && outcome == KEYON_REFUSED_A_VOICE) {
            play.event = play.queue;
            play.sound = play.queue->values[0] - 1;
        }
        incident_tell(listener, (incident){kind, is_at_play ? play.event->at_ms : now_ms,
                                           play.event, play.sound, 0});
    }
}

static int32_t sound_of_track(uint32_t track_id)
{
    return (int32_t)(track_id % KEYON_TRACK_SOUNDS) - 1;
}

// The event that queued the stream's track, if that was only just now and the track has barely
// begun.
static const scene_event *late_queue(const witness *self, keyon_client *client, keyon_handle handle,
                                     uint32_t now_ms)
{
    const scene_event *queue = play_of(self, handle).queue;
    keyon_status status;
    if (!queue || now_ms - queue->at_ms > WAY_BACK_MS ||
        keyon_get_status((keyon *)client, handle, &status) != KEYON_PLAYING)
        return NULL;
    bool has_just_begun =
        status.sound == (uint32_t)queue->values[0] && status.position_ms < PLAY_DELAY_MS;
    return has_just_begun ? queue : NULL;
}

// Streams that keep in step all wait, so the one at fault is the one with the least in hand.
static void blame_underrun(const witness *self, keyon_streams *streams,
                           const incident_listener *listener, uint32_t now_ms)
{
    const keyon_streamer *driest = NULL;
    const scene_event *queue = NULL;
    keyon_streams_refresh(streams);
    KEYON_EACH_STREAMER (streamer, streams) {
        if ((queue = late_queue(self, streams->client, streamer->playlist.handle, now_ms))) {
            driest = streamer;
            break;
        }
        if (streamer->playlist.handle && streamer->progress.is_waiting &&
            (!driest || keyon_streamer_buffered_ms(streamer) < keyon_streamer_buffered_ms(driest)))
            driest = streamer;
    }
    incident what = {INCIDENT_DRIVE_TOO_SLOW, now_ms, NULL, -1, 0};
    if (driest) {
        uint32_t awaited =
            queue ? (uint32_t)queue->values[0] : self->awaited_tracks[driest - streams->streamers];
        what.event = queue ? queue : play_of(self, driest->playlist.handle).event;
        if (!driest->playlist.source)
            what.sound = sound_of_track(awaited ? awaited : driest->playlist.entries[0].track_id);
        if (driest->playlist.source)
            what.kind = INCIDENT_FED_TOO_SLOWLY;
        else if (now_ms < self->drive_back_ms)
            what.kind = self->drive_holder;
        else if (driest->failures)
            what.kind = INCIDENT_BAD_SECTORS;
        else if (awaited)
            what.kind = INCIDENT_QUEUED_LATE;
    }
    incident_tell(listener, what);
}

static void look_at_streams(witness *self, keyon_client *client, const incident_listener *listener,
                            uint32_t now_ms)
{
    const keyon_drive_user *disc_audio = client->drive.users[KEYON_DRIVE_FOR_DISC_AUDIO];
    if (client->drive.is_taken || (disc_audio && disc_audio->is_claiming)) {
        self->drive_holder =
            client->drive.is_taken ? INCIDENT_GAME_HAD_DRIVE : INCIDENT_DISC_AUDIO_HAD_DRIVE;
        self->drive_back_ms = now_ms + WAY_BACK_MS;
    }
    uint32_t underruns = keyon_read_word(client, &client->mailbox->counters.underruns);
    for (; self->underruns != underruns; self->underruns++)
        blame_underrun(self, client->streams, listener, now_ms);
    KEYON_EACH_STREAMER (streamer, client->streams)
        self->awaited_tracks[streamer - client->streams->streamers] =
            streamer->prefetch ? streamer->playlist.entries[1].track_id : 0;
}

void witness_tick(witness *self, keyon *audio, const incident_listener *listener, uint32_t now_ms)
{
    keyon_client *client = keyon_client_of(audio);
    if (!listener->hear)
        return;
    look_at_outcomes(self, client, listener, now_ms);
    if (client->streams)
        look_at_streams(self, client, listener, now_ms);
}
