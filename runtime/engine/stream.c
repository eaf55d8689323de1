// The stream player: gives each stream a ring, and lets its voices run only while there is data.
#include "engine/stream.h"

#include "engine/late_fade.h"

enum {
    LEAST_GUARD_MS = 8,   // covers the fade of a pause, and the decoder's own look ahead
    LONGEST_TICK_MS = 50, // the guard grows with the length of a tick, up to this
    HEAD_START_MS = 125,  // the ring must hold this much for a stream to start or resume
};

static keyon_ring *find_free_ring(keyon_stream_player *player, const keyon_engine *engine)
{
    const keyon_stream_rings *rings = keyon_project_rings(engine->project);
    for (uint32_t index = 0; rings && index < rings->count; index++) {
        keyon_ring *ring = &player->rings[index];
        if (ring->instance)
            continue;
        ring->address = rings->address + index * rings->bytes;
        ring->bytes = rings->bytes;
        return ring;
    }
    return NULL;
}

// With every ring taken, a stream that is already fading out gives way, or else a less important
// one.
static void make_room_for(keyon_stream_player *player, keyon_engine *engine,
                          const keyon_instance *newcomer)
{
    keyon_instance *weakest = NULL;
    KEYON_EACH_RING (ring, player) {
        keyon_instance *instance = ring->instance;
        if (instance && keyon_is_fading_out(instance)) {
            keyon_instance_finish(engine, instance, KEYON_ENDED);
            return;
        }
        if (instance && instance->priority < (weakest ? weakest : newcomer)->priority)
            weakest = instance;
    }
    if (weakest && !(newcomer->flags & KEYON_SPARE_VOICES))
        keyon_instance_finish(engine, weakest, KEYON_STOLEN);
}

static const keyon_track *make_fed_track(uint32_t source, keyon_track *track)
{
    enum { HALF_OF_44100 = 22050 }; // which keeps the product within 32 bits
    uint32_t hertz = source % (1 << KEYON_SOURCE_FORMAT_SHIFT);
    keyon_zero(track, sizeof *track);
    track->format = keyon_source_format(source);
    track->channels = keyon_source_channels(source);
    track->rate =
        ((hertz << (KEYON_RATE_BITS - 1)) + HALF_OF_44100 / 2) / keyon_opaque(HALF_OF_44100);
    track->gain = KEYON_UNITY;
    return track;
}

static bool start_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance)
{
    keyon_stream_player *player = (keyon_stream_player *)base;
    keyon_track fed;
    uint32_t track_id = keyon_choose_track(engine, instance->sound);
    uint32_t variant = keyon_opaque(track_id) >> KEYON_TRACK_VARIANT_SHIFT;
    const keyon_track *track = player->source
                                   ? make_fed_track(player->source, &fed)
                                   : keyon_sound_track(instance->bank, instance->sound, variant);
    if (track && !find_free_ring(player, engine))
        make_room_for(player, engine, instance);
    keyon_ring *ring = find_free_ring(player, engine);
    if (!track || !ring)
        return false;
    ring->instance = instance;
    keyon_found_track found = {instance->bank, instance->sound, track};
    if (!keyon_ring_load_track(engine, ring, &found) ||
        !keyon_instance_claim(engine, instance, &ring->present.sample)) {
        ring->instance = NULL;
        return false;
    }
    if (player->source) {
        keyon_copy_words((uint32_t *)&ring->fed_sound, (const uint32_t *)instance->sound,
                         KEYON_WORDS_OF(keyon_sound));
        instance->sound = &ring->fed_sound;
    }
    instance->player_state = ring;
    instance->own_gain = track->gain;
    instance->rate = instance->base_rate = track->rate;
    ring->track_id = track_id;
    ring->repeated_sound = 0;
    ring->playlist.source = player->source;
    ring->is_new = true;
    keyon_ring_restart(player, engine, ring, 0);
    keyon_ring_join_group(player, engine, ring);
    return true;
}

static void publish_playlist(keyon_ring *ring)
{
    ring->is_unpublished = false;
    ring->playlist.revision++;
    ring->playlist.handle = ring->instance ? ring->instance->record.handle : KEYON_NO_HANDLE;
    ring->playlist.entries[0].origin = ring->origin;
    volatile uint32_t *to = (volatile uint32_t *)&ring->shared->playlist;
    for (uint32_t word = KEYON_WORDS_OF(keyon_stream_playlist); word--;)
        to[word] = ((const uint32_t *)&ring->playlist)[word];
}

static void finish_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance)
{
    keyon_ring *ring = instance->player_state;
    ((keyon_stream_player *)base)->has_changed = true;
    keyon_ring_cancel_handover(engine, ring);
    ring->instance = NULL;
    ring->quiet_ms = engine->now_ms + KEYON_RING_CUT_MS;
    ring->playlist.epoch += 2;
    publish_playlist(ring);
}

static void stop_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance)
{
    (void)base;
    keyon_instance_finish(engine, instance, KEYON_ENDED);
}

// The voices are paused in the tick, which also pauses them for want of data.
static void pause_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance)
{
    keyon_ring *ring = instance->player_state;
    if (instance->record.state == KEYON_PLAYING && !ring->is_running)
        keyon_ring_join_group((keyon_stream_player *)base, engine, ring);
    keyon_instance_touch(engine, instance);
}

static void replan_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance)
{
    (void)base;
    keyon_ring *ring = instance->player_state;
    if (ring->passes != instance->passes)
        keyon_ring_plan(engine, ring);
}

// ---- Commands ----

static void open_stream(keyon_stream_player *player, keyon_engine *engine,
                        const keyon_command *command)
{
    player->source = command->values[KEYON_PLAY_SOUND];
    keyon_sound *sound = &player->opening;
    sound->id = KEYON_FED_SOUND;
    sound->kind = KEYON_KIND_STREAM;
    sound->bus = keyon_opaque(player->source) >> KEYON_SOURCE_BUS_SHIFT & (KEYON_MOST_BUSES - 1);
    sound->priority = KEYON_PROTECTED;
    sound->direct = KEYON_UNITY;
    keyon_instance_play(engine, NULL, sound, command);
    player->source = 0;
}

// A place past the end is the loop's start, or else the end.
static void seek_stream(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                        uint32_t position)
{
    const keyon_track *track = &ring->track;
    if (position >= track->frames)
        position = keyon_track_loops(track) ? track->loop_start : track->frames - 1;
    // Starting again where it already waits would only throw away what the drive has fetched.
    if (ring->has_sounded ||
        keyon_ring_start_point(ring, position) != ring->instance->record.progress.position)
        keyon_ring_restart(player, engine, ring, position);
    ring->sync.delay = -(int32_t)(ring->origin + position);
    keyon_ring_join_group(player, engine, ring);
}

static uint32_t frames_at_ms(const keyon_track *track, uint32_t ms)
{
    enum { LONGEST_SECONDS = 40000 }; // which keeps the product within 32 bits
    uint32_t hertz = keyon_rate_to_hertz(track->rate);
    uint32_t second = keyon_opaque(1000);
    return keyon_min(ms / second, LONGEST_SECONDS) * hertz + ms % second * hertz / second;
}

static void command_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance,
                           const keyon_command *command)
{
    keyon_stream_player *player = (keyon_stream_player *)base;
    if (command->detail == KEYON_STREAM_OPEN) {
        open_stream(player, engine, command);
        return;
    }
    keyon_ring *ring = instance ? instance->player_state : NULL;
    if (!ring || ring->playlist.source)
        return;
    uint32_t value = command->values[0];
    if (command->detail == KEYON_STREAM_SEEK)
        seek_stream(player, engine, ring,
                    command->values[1] ? frames_at_ms(&ring->track, value) : value);
    else if (command->detail == KEYON_STREAM_QUEUE)
        keyon_ring_queue(engine, ring, value, command->values[1]);
    else if (keyon_opaque(ring->queued) % KEYON_TRACK_SOUNDS == value) {
        if (command->detail == KEYON_STREAM_DROP_QUEUED) {
            engine->mailbox.counters.missing_sounds++;
            ring->queued = KEYON_NO_TRACK;
        }
        keyon_ring_plan_from(engine, ring, command->values[1]);
    }
}

// ---- The tick ----

// How much the ring must hold for its voices to start. The end of a pass may cost a seek, so a
// stream that would start just before one also waits for what follows it.
static uint32_t frames_to_start(const keyon_ring *ring)
{
    const keyon_stream_progress *progress = &ring->shared->progress;
    uint32_t frames =
        keyon_min(keyon_frames_in(progress->rate, HEAD_START_MS), ring->present.sample.frames >> 3);
    uint32_t to_end = ring->origin + ring->track.frames - progress->played;
    if (!ring->playlist.source && to_end > frames &&
        to_end < keyon_frames_in(progress->rate, KEYON_DEFAULT_SEEK_MS))
        frames = keyon_min(to_end, ring->present.sample.frames >> 2);
    return progress->guard + frames;
}

// A voice cannot start until its last sound has died away, and its group must wait for it.
static bool has_busy_voice(const keyon_ring *ring)
{
    for (uint32_t channel = 0; channel < ring->track.channels; channel++) {
        const keyon_voice *voice = ring->instance->voices[channel];
        if (voice->is_sounding && !keyon_voice_is_started(voice))
            return true;
    }
    return false;
}

// Sets `lacks_data` while there is still time to pause before the data ends, and clears it once
// the ring holds a head start.
static void follow_supply(keyon_engine *engine, keyon_ring *ring, const keyon_stream_supply *supply,
                          uint32_t elapsed_us)
{
    // One tick for the position's error, one until the next, and a half for that being late.
    uint32_t guard_ms = LEAST_GUARD_MS + (keyon_min(elapsed_us >> 10, LONGEST_TICK_MS) * 5 >> 1);
    keyon_stream_progress *progress = &ring->shared->progress;
    int32_t in_hand = (int32_t)(supply->written - progress->played);
    bool has_more = supply->state != KEYON_SUPPLY_COMPLETE;
    progress->guard = ring->read_ahead + keyon_min(keyon_frames_in(progress->rate, guard_ms),
                                                   ring->present.sample.frames >> 2);
    if (progress->is_waiting) {
        // Voices that have stopped by themselves must first be paused with the rest of their group.
        ring->lacks_data = (has_more && in_hand < (int32_t)frames_to_start(ring)) ||
                           has_busy_voice(ring) || ring->is_running;
    } else if (has_more && in_hand < (int32_t)progress->guard &&
               ring->instance->record.state == KEYON_PLAYING) {
        ring->lacks_data = true;
        engine->mailbox.counters.underruns++;
    }
}

static bool has_run_out(const keyon_ring *ring, const keyon_stream_supply *supply)
{
    const keyon_stream_progress *progress = &ring->shared->progress;
    if (supply->state == KEYON_SUPPLY_COMPLETE)
        return !keyon_is_before(progress->played, supply->written);
    // The AICA cannot stop an ADPCM voice, which crawls on while paused and can reach the data's
    // end.
    bool is_crawling = ring->track.format == KEYON_AICA_ADPCM && ring->has_sounded &&
                       ring->instance->voices[0]->is_paused;
    return is_crawling && !keyon_is_before(progress->played + ring->read_ahead, supply->written);
}

// Returns false if the epoch or the stream is over.
static bool follow_play(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                        const keyon_stream_supply *supply)
{
    keyon_stream_progress *progress = &ring->shared->progress;
    uint32_t epoch = ring->playlist.epoch;
    keyon_ring_update_played(player, ring);
    if (!keyon_ring_end_passes(player, engine, ring))
        return false;

    if (supply->state == KEYON_SUPPLY_MISSING) {
        engine->mailbox.counters.missing_sounds++;
        keyon_instance_finish(engine, ring->instance, KEYON_REFUSED_AS_MISSING);
    } else if (has_run_out(ring, supply)) {
        keyon_instance_finish(engine, ring->instance, KEYON_ENDED);
    } else if (supply->state == KEYON_SUPPLY_STALE) {
        keyon_ring_restart(player, engine, ring, ring->instance->record.progress.position);
    } else if (supply->state == KEYON_SUPPLY_UNREADABLE && ring->lacks_data && !ring->is_running) {
        uint32_t chunk = keyon_stream_frames(ring->track.format,
                                             keyon_part_audio_bytes(ring->track.part_sectors));
        keyon_ring_skip(player, engine, ring, supply->written - progress->played + chunk);
    }
    return ring->playlist.epoch == epoch;
}

// Returns false if its voices may have to be paused or resumed.
static bool tick_ring(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                      uint32_t elapsed_us)
{
    keyon_instance *instance = ring->instance;
    keyon_stream_progress *progress = &ring->shared->progress;
    if (ring->is_new) {
        ring->fade_in_ms = keyon_fade_in_ms(engine, instance);
        ring->is_new = false;
    }
    if (progress->rate != instance->rate) {
        progress->rate = instance->rate;
        ring->sync.has_changed_speed |= ring->is_running;
        player->has_changed = true;
    }
    const volatile keyon_stream_supply *live = keyon_ring_supply(ring);
    if (live->epoch == ring->playlist.epoch) {
        // Read in the other order, COMPLETE could be paired with an older `written`.
        keyon_stream_supply supply = {.state = live->state};
        supply.written = live->written;
        if (!follow_play(player, engine, ring, &supply))
            return false;
        follow_supply(engine, ring, &supply, elapsed_us);
    }
    if (ring->playlist.lead_in || ring->next_voices[0])
        keyon_ring_prepare_handover(player, engine, ring, elapsed_us);
    // A new playlist lets the streamer overwrite the ring, so it waits for cut voices to go quiet.
    // The clock may have wrapped since the cut, so only a `quiet_ms` just ahead counts.
    if (ring->is_unpublished && ring->quiet_ms - engine->now_ms - 1 >= KEYON_RING_CUT_MS) {
        publish_playlist(ring);
        player->has_changed = true;
    }
    return !(ring->lacks_data | progress->is_waiting) &&
           ring->is_running == (instance->record.state == KEYON_PLAYING);
}

static bool tick_streams(keyon_player *base, keyon_engine *engine, uint32_t elapsed_us)
{
    keyon_stream_player *player = (keyon_stream_player *)base;
    bool is_steady = true, is_unpublished = false;
    KEYON_EACH_RING (ring, player) {
        if (!ring->instance)
            continue;
        is_steady &= tick_ring(player, engine, ring, elapsed_us);
        is_unpublished |= ring->is_unpublished;
    }
    if (!is_steady)
        keyon_rings_update_pauses(player, engine, elapsed_us);
    return !is_steady || is_unpublished;
}

void keyon_stream_player_init(keyon_stream_player *player, keyon_engine *engine,
                              const keyon_ring_chip *chip)
{
    keyon_zero(player, sizeof *player);
    player->player.start = start_stream;
    player->player.set_paused = pause_stream;
    player->player.set_passes = replan_stream;
    player->player.stop = stop_stream;
    player->player.finished = finish_stream;
    player->player.command = command_stream;
    player->player.tick = tick_streams;
    player->chip = chip;
    for (uint32_t index = 0; index < KEYON_MOST_STREAMS; index++)
        player->rings[index].shared = &player->shared[index];
    engine->players[KEYON_KIND_STREAM] = &player->player;
}
