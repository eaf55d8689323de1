// What a stream plays after what: its start, its seeks, its loops and the track that is queued.
#include "engine/stream.h"

// The feeder needs this much notice to change what the ring holds, where that takes no reading.
enum { NOTICE_MS = 100 };

static const keyon_playlist_entry NO_ENTRY = {KEYON_NO_TRACK, 0, false, 0};

typedef struct found_track {
    const keyon_bank *bank;
    const keyon_sound *sound;
    const keyon_track *track; // NULL if no loaded bank has such a stream
} found_track;

static found_track find_track(const keyon_engine *engine, uint32_t track_id)
{
    found_track found = {NULL, NULL, NULL};
    if (track_id == KEYON_NO_TRACK)
        return found;
    track_id = keyon_opaque(track_id);
    found.sound = keyon_engine_find_sound(engine, track_id % KEYON_TRACK_SOUNDS, &found.bank);
    found.track = keyon_sound_track(found.bank, found.sound, track_id >> KEYON_TRACK_VARIANT_SHIFT);
    return found;
}

uint32_t keyon_choose_track(keyon_engine *engine, const keyon_sound *sound)
{
    keyon_sound *noted = (keyon_sound *)sound;
    uint32_t variant = sound->sample_count ? keyon_choose_variant(engine, noted) : 0;
    noted->last_variant = variant + 1;
    return sound->id | variant << KEYON_TRACK_VARIANT_SHIFT;
}

void keyon_ring_queue(keyon_engine *engine, keyon_ring *ring, uint32_t sound, uint32_t notice_ms)
{
    found_track found = find_track(engine, sound);
    if (keyon_opaque(ring->queued) % KEYON_TRACK_SOUNDS == sound)
        ring->repeated_sound = sound;
    if (!found.track || sound == ring->repeated_sound)
        return;
    ring->repeated_sound = 0;
    ring->queued = keyon_choose_track(engine, found.sound);
    ring->notice_ms = notice_ms;
    keyon_ring_plan(engine, ring);
}

// For a new epoch or a new track. `told` is what the feeder already knows of it.
static void plan_afresh(keyon_engine *engine, keyon_ring *ring,
                        const keyon_playlist_entry *published)
{
    ring->playlist.entries[0] = *published;
    ring->playlist.entries[1] = NO_ENTRY;
    ring->playlist.is_joined = false;
    ring->is_unpublished = true;
    keyon_ring_plan(engine, ring);
}

static void copy_track(keyon_ring *ring, const keyon_track *track)
{
    keyon_copy_words((uint32_t *)&ring->track, (const uint32_t *)track, KEYON_WORDS_OF(*track));
    ring->instance->record.sample_rate = track->rate;
    ring->passes_done = 0;
    ring->queued = KEYON_NO_TRACK;
}

static const uint32_t *chip_words_of(const keyon_bank *bank, const keyon_sound *sound)
{
    return keyon_sample_chip_words(keyon_bank_sample(bank, sound->first_sample));
}

static uint32_t count_chip_words(const keyon_bank *bank)
{
    return keyon_min(bank->sample_words - KEYON_WORDS_OF(keyon_sample), KEYON_RING_CHIP_WORDS);
}

bool keyon_ring_shape(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                      const keyon_track *track)
{
    copy_track(ring, track);
    keyon_sample *sample = &ring->sample;
    sample->address = ring->address;
    sample->channels = track->channels;
    sample->channel_bytes = keyon_ring_stride(ring->bytes, track->channels);
    sample->frames = sample->loop_end =
        keyon_stream_frames(track->format, sample->channel_bytes - KEYON_RING_SPARE_BYTES);
    sample->rate = track->rate;
    keyon_zero(ring->chip_words, sizeof ring->chip_words);
    const keyon_bank *bank = ring->instance->bank;
    if (bank)
        keyon_copy_words(ring->chip_words, chip_words_of(bank, ring->instance->sound),
                         count_chip_words(bank));
    ring->read_ahead = player->chip->describe(engine, ring, false);
    return ring->read_ahead && keyon_instance_claim(engine, ring->instance, sample);
}

// The voices wait, paused, at `played` for the player's tick to find enough data.
static void restart_voices(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                           bool is_mid_sound)
{
    keyon_stream_progress *progress = &ring->shared->progress;
    player->chip->describe(engine, ring, is_mid_sound);
    progress->is_waiting = ring->lacks_data = true;
    ring->progress = (keyon_progress){0, 0};
    ring->keyed_at = progress->played;
    keyon_voice **voices = ring->instance->voices;
    for (uint32_t channel = 0; channel < ring->track.channels; channel++) {
        if (keyon_voice_is_started(voices[channel]))
            ring->quiet_ms = engine->now_ms + KEYON_RING_CUT_MS;
        keyon_voice_start(engine, voices[channel]);
        keyon_voice_set_paused(engine, voices[channel], true);
        voices[channel]->first_frame = (ring->keyed_at - ring->lap_start) % ring->sample.frames;
    }
    voices[0]->progress = NULL;
}

void keyon_ring_ran_dry(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring)
{
    engine->mailbox.counters.underruns += !ring->shared->progress.is_waiting;
    ring->sync.has_hit_fence = true;
    restart_voices(player, engine, ring, true);
}

void keyon_ring_restart_within(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                               uint32_t frame)
{
    ring->shared->progress.played = frame;
    restart_voices(player, engine, ring, true);
}

uint32_t keyon_ring_start_point(const keyon_ring *ring, uint32_t position)
{
    uint32_t format = ring->track.format, spacing = keyon_block_of(format).frames;
    if (format == KEYON_AICA_ADPCM)
        spacing = keyon_stream_frames(format, keyon_part_audio_bytes(ring->track.part_sectors));
    return position - position % keyon_opaque(spacing);
}

void keyon_ring_restart(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                        uint32_t position)
{
    position = keyon_ring_start_point(ring, position);
    keyon_stream_playlist *playlist = &ring->playlist;
    playlist->epoch++;
    playlist->first_entry = 0;
    playlist->lead_in =
        ring->track.format == KEYON_AICA_ADPCM && position ? KEYON_RUN_UP_FRAMES : 0;
    ring->origin = playlist->lead_in - position;
    ring->played_base = ring->instance->record.progress.played - playlist->lead_in;
    ring->has_sounded = ring->is_running = false;
    ring->sync.frame = ring->sync.delay = 0;
    ring->shared->progress.played = ring->shared->progress.freed = ring->lap_start = 0;
    restart_voices(player, engine, ring, position != 0);
    keyon_ring_report(ring, 0);
    plan_afresh(engine, ring, &NO_ENTRY);
}

// `more` counts the passes after the one that starts at the entry's origin.
static void set_entry_end(keyon_playlist_entry *entry, const keyon_track *track, bool is_endless,
                          uint32_t more)
{
    uint32_t length = track->frames - track->loop_start;
    if (!keyon_track_loops(track))
        more = is_endless = false;
    // An end that is too far off to compare with is announced when it is nearer.
    entry->has_end = !is_endless && more <= (KEYON_FAR_FRAMES - track->frames) / length;
    entry->end = entry->has_end ? entry->origin + track->frames + more * length : 0;
}

// The first stream frame that is `ms` of notice away. A stream with no data yet needs none.
static uint32_t frame_after_notice(const keyon_ring *ring, uint32_t ms)
{
    enum { STEP_MS = 20 }; // which keeps the products within 32 bits
    const volatile keyon_stream_supply *supply = &ring->shared->supply;
    uint32_t played = ring->shared->progress.played;
    if (supply->epoch != ring->playlist.epoch || (!ring->has_sounded && !supply->written))
        return played;
    return played + ring->read_ahead +
           keyon_frames_in(ring->instance->rate, STEP_MS) * (ms / keyon_opaque(STEP_MS));
}

// A loop goes round until the feeder has had its notice, but not past an end that it was already
// published of, after which it holds no more of the loop.
static uint32_t postpone_end(const keyon_ring *ring, uint32_t end, uint32_t notice_ms)
{
    const keyon_playlist_entry *published = &ring->playlist.entries[0];
    uint32_t soonest = frame_after_notice(ring, notice_ms);
    if (published->has_end && keyon_is_before(published->end, soonest))
        soonest = published->end;
    if (!keyon_is_before(end, soonest))
        return end;
    uint32_t length = ring->track.frames - ring->track.loop_start;
    return end + (soonest - end + length - 1) / length * length;
}

// Whether the voices can play on into `next` as they are, with their decoders ready for it.
static bool can_join(const keyon_ring_chip *chip, const keyon_ring *ring, const found_track *next,
                     uint32_t end)
{
    const keyon_instance *instance = ring->instance;
    const keyon_track *track = &ring->track;
    if (next->track->format != track->format || next->track->channels != track->channels ||
        next->track->part_sectors != track->part_sectors)
        return false;
    // A new pitch could only be set at a tick, some way into the next track. Fitting a loop to
    // blocks moves its rate by too little for that to be heard.
    uint32_t leeway = track->rate / 32;
    if (next->track->rate - track->rate + leeway > 2 * leeway)
        return false;
    const uint32_t *ours = chip_words_of(instance->bank, instance->sound);
    const uint32_t *theirs = chip_words_of(next->bank, next->sound);
    for (uint32_t word = count_chip_words(next->bank); word--;) {
        if ((ours[word] ^ theirs[word]) & chip->must_match_bits[word])
            return false;
    }
    if (!keyon_track_needs_exit(track))
        return true;
    bool starts_within_exit = end - ring->playlist.lead_in <= KEYON_EXIT_FRAMES;
    return !starts_within_exit &&
           keyon_sound_exit(instance->bank, instance->sound,
                            keyon_opaque(ring->track_id) >> KEYON_TRACK_VARIANT_SHIFT);
}

static bool is_same_entry(const keyon_playlist_entry *a, const keyon_playlist_entry *b)
{
    return a->track_id == b->track_id && a->has_end == b->has_end && a->end == b->end;
}

void keyon_ring_plan(keyon_engine *engine, keyon_ring *ring)
{
    const keyon_track *track = &ring->track;
    keyon_stream_playlist *playlist = &ring->playlist;
    found_track next = find_track(engine, ring->queued);
    keyon_playlist_entry present = {ring->track_id, ring->origin, false, 0};
    keyon_playlist_entry following = NO_ENTRY;
    const keyon_ring_chip *chip = ((const keyon_stream_player *)ring->instance->player)->chip;
    ring->passes = ring->instance->passes;
    uint32_t passes = keyon_stored_passes(ring->passes, track->loop_repeats);
    uint32_t begun = ring->passes_done + 1;
    if (!playlist->source)
        set_entry_end(&present, track, !passes && !next.track, passes > begun ? passes - begun : 0);
    if (present.has_end && keyon_track_loops(track))
        present.end = postpone_end(ring, present.end, next.track ? ring->notice_ms : NOTICE_MS);
    if (present.has_end && next.track) {
        following = (keyon_playlist_entry){ring->queued, present.end, false, 0};
        passes = keyon_stored_passes(next.sound->passes, next.track->loop_repeats);
        set_entry_end(&following, next.track, !passes, passes - 1);
    }
    if (is_same_entry(&present, &playlist->entries[0]) &&
        is_same_entry(&following, &playlist->entries[1]))
        return;
    playlist->is_joined = following.track_id != KEYON_NO_TRACK &&
                          can_join(chip, ring, &next, present.end) &&
                          !keyon_is_before(present.end, frame_after_notice(ring, NOTICE_MS));
    playlist->entries[0] = present;
    playlist->entries[1] = following;
    ring->is_unpublished = true;
}

// Keeps whatever the play's options and variation did to the first track.
static uint32_t rescale(uint32_t value, uint32_t from, uint32_t to, uint32_t most)
{
    if (value == from || from < 4)
        return to;
    return keyon_min((value >> 1) * (to >> 1) / (from >> 1) << 1, most);
}

// What the game has set stays, and the rest is the new sound's own.
static void adopt_mix(keyon_engine *engine, keyon_instance *instance, const keyon_sound *next)
{
    const keyon_sound *last = instance->sound;
    int32_t *properties = instance->record.properties;
    properties[KEYON_PAN] =
        keyon_clamp(properties[KEYON_PAN] + next->pan - last->pan, KEYON_LEFT, KEYON_RIGHT);
    if (properties[KEYON_SEND] == (int32_t)last->send)
        properties[KEYON_SEND] = KEYON_OWN;
    if (properties[KEYON_DIRECT] == (int32_t)last->direct)
        properties[KEYON_DIRECT] = KEYON_OWN;
    if (properties[KEYON_SEND_BUS] == (int32_t)last->send_bus)
        properties[KEYON_SEND_BUS] = KEYON_OWN;
    instance->sound = next;
    keyon_instance_use_own_sends(instance);
    keyon_instance_apply_sends(engine, instance);
}

static void switch_sound(keyon_engine *engine, keyon_ring *ring, const found_track *next)
{
    keyon_instance *instance = ring->instance;
    const keyon_track *from = &ring->track, *to = next->track;
    instance->own_gain = rescale(instance->own_gain, from->gain, to->gain, KEYON_MOST_GAIN);
    instance->gain = rescale(instance->gain, from->gain, to->gain, KEYON_MOST_GAIN);
    instance->base_rate = rescale(instance->base_rate, from->rate, to->rate, KEYON_MOST_RATE);
    keyon_bus *bus = &engine->buses[next->sound->bus];
    if (instance->record.state == KEYON_PLAYING) {
        keyon_bus_count_playing(engine, bus, 1);
        keyon_bus_count_playing(engine, instance->bus, -1);
    }
    instance->bus = bus;
    instance->bank = next->bank;
    instance->passes = next->sound->passes;
    instance->record.sound = next->sound->id;
    ring->track_id = ring->queued;
    adopt_mix(engine, instance, next->sound);
}

static void change_shape(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                         const keyon_track *track)
{
    keyon_instance *instance = ring->instance;
    for (uint32_t channel = 0; channel < ring->track.channels; channel++) {
        keyon_voice_release(engine, instance->voices[channel], KEYON_RELEASE_CUT);
        instance->voices[channel] = NULL;
    }
    ring->quiet_ms = engine->now_ms + KEYON_RING_CUT_MS;
    if (!keyon_ring_shape(player, engine, ring, track)) {
        engine->mailbox.counters.refusals++;
        keyon_instance_finish(engine, instance, KEYON_REFUSED_A_VOICE);
        return;
    }
    for (uint32_t channel = 0; channel < track->channels; channel++)
        keyon_voice_update_sends(engine, instance->voices[channel]);
    keyon_ring_restart(player, engine, ring, 0);
    keyon_ring_join_group(player, engine, ring);
}

static void end_ring_pass(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring)
{
    keyon_playlist_entry *entries = ring->playlist.entries;
    uint32_t end = ring->origin + ring->track.frames;
    if (keyon_track_loops(&ring->track) && !(entries[0].has_end && entries[0].end == end)) {
        ring->origin = end - ring->track.loop_start;
        ring->passes_done++;
        if (!entries[0].has_end && ring->instance->passes)
            keyon_ring_plan(engine, ring);
        return;
    }
    found_track next = find_track(engine, ring->queued);
    if (!next.track) {
        keyon_instance_finish(engine, ring->instance, KEYON_ENDED);
        return;
    }
    switch_sound(engine, ring, &next);
    const volatile keyon_stream_supply *supply = &ring->shared->supply;
    if (!ring->playlist.is_joined || !keyon_is_before(end, supply->written)) {
        engine->mailbox.counters.underruns += ring->playlist.is_joined;
        change_shape(player, engine, ring, next.track);
        return;
    }
    copy_track(ring, next.track);
    ring->origin = end;
    ring->playlist.first_entry++;
    plan_afresh(engine, ring, &entries[1]);
}

bool keyon_ring_end_passes(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring)
{
    const keyon_stream_progress *progress = &ring->shared->progress;
    uint32_t played = progress->played, epoch = ring->playlist.epoch;
    uint32_t into_laps = progress->freed - ring->lap_start;
    if (KEYON_UNLIKELY((int32_t)into_laps >= KEYON_FAR_FRAMES))
        ring->lap_start += into_laps - into_laps % ring->sample.frames;
    while (!ring->playlist.source && played - ring->origin >= ring->track.frames &&
           played >= ring->playlist.lead_in) {
        keyon_ring_report(ring, ring->origin + ring->track.frames);
        end_ring_pass(player, engine, ring);
        if (ring->playlist.epoch != epoch)
            return false;
    }
    keyon_ring_report(ring, played);
    return true;
}
