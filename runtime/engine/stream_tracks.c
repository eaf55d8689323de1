// What a stream plays after what: its start, its seeks, its loops and the track that is queued.
#include "engine/stream.h"

// The streamer needs this much notice to change what the ring holds, even without the drive.
enum { NOTICE_MS = 100 };

static const keyon_playlist_entry NO_ENTRY = {KEYON_NO_TRACK, 0, false, 0};

keyon_found_track keyon_find_track(const keyon_engine *engine, uint32_t track_id)
{
    keyon_found_track found = {NULL, NULL, NULL};
    if (track_id == KEYON_NO_TRACK)
        return found;
    track_id = keyon_opaque(track_id);
    found.sound = keyon_engine_find_sound(engine, track_id % KEYON_TRACK_SOUNDS, &found.bank);
    found.track = keyon_sound_track(found.bank, found.sound, track_id >> KEYON_TRACK_VARIANT_SHIFT);
    return found;
}

uint32_t keyon_choose_track(keyon_engine *engine, const keyon_sound *sound)
{
    keyon_sound *writable = (keyon_sound *)sound;
    uint32_t variant = sound->sample_count ? keyon_choose_variant(engine, writable) : 0;
    writable->last_variant = variant + 1;
    return sound->id | variant << KEYON_TRACK_VARIANT_SHIFT;
}

void keyon_ring_queue(keyon_engine *engine, keyon_ring *ring, uint32_t sound, uint32_t notice_ms)
{
    keyon_found_track found = keyon_find_track(engine, sound);
    if (keyon_opaque(ring->queued) % KEYON_TRACK_SOUNDS == sound)
        ring->repeated_sound = sound;
    if (!found.track || sound == ring->repeated_sound)
        return;
    ring->repeated_sound = 0;
    ring->queued = keyon_choose_track(engine, found.sound);
    ring->notice_ms = notice_ms;
    keyon_ring_plan(engine, ring);
}

// ---- Starting ----

uint32_t keyon_ring_describe(keyon_engine *engine, const keyon_ring *ring,
                             const keyon_found_track *found, keyon_ring_sample *out)
{
    const keyon_track *track = found->track;
    keyon_sample *sample = &out->sample;
    keyon_zero(out, sizeof *out);
    sample->address = ring->address;
    sample->channels = track->channels;
    sample->channel_bytes = keyon_ring_stride(ring->bytes, track->channels);
    sample->frames = sample->loop_end =
        keyon_stream_frames(track->format, sample->channel_bytes - KEYON_RING_SPARE_BYTES);
    sample->rate = track->rate;
    const keyon_bank *bank = found->bank;
    if (bank)
        keyon_copy_words(
            out->chip_words,
            keyon_sample_chip_words(keyon_bank_sample(bank, found->sound->first_sample)),
            keyon_min(bank->sample_words - KEYON_WORDS_OF(keyon_sample), KEYON_RING_CHIP_WORDS));
    const keyon_ring_chip *chip = ((const keyon_stream_player *)ring->instance->player)->chip;
    return chip->describe(engine, ring, out->chip_words, track->format, false);
}

void keyon_ring_set_track(keyon_ring *ring, const keyon_track *track)
{
    keyon_copy_words((uint32_t *)&ring->track, (const uint32_t *)track, KEYON_WORDS_OF(*track));
    ring->instance->record.sample_rate = track->rate;
    ring->passes_done = 0;
    ring->queued = KEYON_NO_TRACK;
}

bool keyon_ring_load_track(keyon_engine *engine, keyon_ring *ring, const keyon_found_track *found)
{
    keyon_ring_set_track(ring, found->track);
    ring->read_ahead = keyon_ring_describe(engine, ring, found, &ring->present);
    return ring->read_ahead;
}

void keyon_ring_restart_voices(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                               bool is_mid_sound)
{
    keyon_stream_progress *progress = &ring->shared->progress;
    player->chip->describe(engine, ring, ring->present.chip_words, ring->track.format,
                           is_mid_sound);
    progress->is_waiting = ring->lacks_data = true;
    *keyon_ring_progress(ring) = (keyon_progress){0, 0};
    ring->keyed_at = progress->played;
    keyon_voice **voices = ring->instance->voices;
    for (uint32_t channel = 0; channel < ring->track.channels; channel++) {
        if (keyon_voice_is_started(voices[channel]))
            ring->quiet_ms = engine->now_ms + KEYON_RING_CUT_MS;
        keyon_voice_start(engine, voices[channel]);
        keyon_voice_set_paused(engine, voices[channel], true);
        voices[channel]->first_frame =
            (ring->keyed_at - ring->lap_start) % ring->present.sample.frames;
    }
    voices[0]->progress = NULL;
}

void keyon_ring_ran_dry(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring)
{
    engine->mailbox.counters.underruns += !ring->shared->progress.is_waiting;
    ring->sync.has_stopped_itself = true;
    keyon_ring_restart_voices(player, engine, ring, true);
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
    keyon_ring_cancel_handover(engine, ring);
    playlist->epoch += 2;
    playlist->first_entry = 0;
    playlist->run_up = ring->track.format == KEYON_AICA_ADPCM && position ? KEYON_RUN_UP_FRAMES : 0;
    ring->origin = playlist->run_up - position;
    ring->played_base = ring->instance->record.progress.played - playlist->run_up;
    ring->has_sounded = ring->is_running = false;
    ring->sync.frame = ring->sync.delay = 0;
    ring->shared->progress.played = ring->shared->progress.freed = ring->lap_start = 0;
    keyon_ring_restart_voices(player, engine, ring, position != 0);
    keyon_ring_report(ring, 0);
    playlist->entries[1] = NO_ENTRY; // so that nothing of the old playlist is carried over
    keyon_ring_advance_playlist(engine, ring);
}

// ---- The playlist ----

// `more` counts the passes after the one that starts at the entry's origin.
static void set_entry_end(keyon_playlist_entry *entry, const keyon_track *track, bool is_endless,
                          uint32_t more)
{
    uint32_t length = track->frames - track->loop_start;
    if (!keyon_track_loops(track))
        more = is_endless = false;
    // Frames wrap, so an end that is too far off to compare with is left out until it is nearer.
    entry->has_end = !is_endless && more <= (KEYON_FAR_FRAMES - track->frames) / length;
    entry->end = entry->has_end ? entry->origin + track->frames + more * length : 0;
}

// The stream frame that the chip will be reading in `ms`. A ring that is still empty needs no
// notice, so for that it is the present frame.
static uint32_t frame_after_notice(const keyon_ring *ring, uint32_t ms)
{
    const volatile keyon_stream_supply *supply = keyon_ring_supply(ring);
    uint32_t played = ring->shared->progress.played;
    if (supply->epoch != ring->playlist.epoch || (!ring->has_sounded && !supply->written))
        return played;
    return played + ring->read_ahead + keyon_frames_in(ring->instance->rate, ms);
}

// Adds passes to a loop until it reaches `soonest`. It adds none beyond the end in the last
// playlist, since the streamer has fetched no more of the loop than that.
static uint32_t postpone_end(const keyon_ring *ring, uint32_t end, uint32_t soonest)
{
    const keyon_playlist_entry *last = &ring->playlist.entries[0];
    if (last->has_end && keyon_is_before(last->end, soonest))
        soonest = last->end;
    if (!keyon_is_before(end, soonest))
        return end;
    uint32_t length = ring->track.frames - ring->track.loop_start;
    return end + (soonest - end + length - 1) / length * length;
}

void keyon_ring_plan_from(keyon_engine *engine, keyon_ring *ring, uint32_t soonest)
{
    const keyon_track *track = &ring->track;
    keyon_stream_playlist *playlist = &ring->playlist;
    keyon_playlist_entry *entries = playlist->entries;
    keyon_found_track next = keyon_find_track(engine, ring->queued);
    keyon_playlist_entry present = {ring->track_id, ring->origin, false, 0};
    ring->passes = ring->instance->passes;
    uint32_t passes = keyon_stored_passes(ring->passes, track->loop_repeats);
    uint32_t begun = ring->passes_done + 1;
    if (!playlist->source)
        set_entry_end(&present, track, !passes && !next.track, passes > begun ? passes - begun : 0);
    uint32_t wanted_end = present.end, in_time = frame_after_notice(ring, NOTICE_MS);
    if (!next.track || keyon_is_before(soonest, in_time))
        soonest = in_time;
    if (present.has_end && keyon_track_loops(track))
        present.end = postpone_end(ring, wanted_end, soonest);
    uint32_t next_id = present.has_end && next.track ? ring->queued : KEYON_NO_TRACK;
    if (present.track_id == entries[0].track_id && present.has_end == entries[0].has_end &&
        present.end == entries[0].end && next_id == entries[1].track_id)
        return;

    entries[0] = present;
    playlist->soonest_end = wanted_end;
    entries[1] = NO_ENTRY;
    playlist->lead_in = 0;
    ring->is_unpublished = true;
    if (next_id == KEYON_NO_TRACK)
        return;
    bool is_late = keyon_is_before(present.end, in_time);
    playlist->lead_in = keyon_ring_choose_lead_in(ring, &next, present.end, is_late);
    entries[1].track_id = next_id;
    entries[1].origin = present.end + playlist->lead_in;
    passes = keyon_stored_passes(next.sound->passes, next.track->loop_repeats);
    set_entry_end(&entries[1], next.track, !passes, passes - 1);
}

void keyon_ring_plan(keyon_engine *engine, keyon_ring *ring)
{
    keyon_ring_plan_from(engine, ring, frame_after_notice(ring, ring->notice_ms));
}

void keyon_ring_advance_playlist(keyon_engine *engine, keyon_ring *ring)
{
    keyon_stream_playlist *playlist = &ring->playlist;
    playlist->entries[0] = playlist->entries[1];
    playlist->entries[1] = NO_ENTRY;
    playlist->lead_in = 0;
    ring->is_unpublished = true;
    keyon_ring_plan(engine, ring);
}

// ---- Playing ----

static void end_ring_pass(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring)
{
    const keyon_playlist_entry *present = &ring->playlist.entries[0];
    uint32_t end = ring->origin + ring->track.frames;
    if (keyon_track_loops(&ring->track) && !(present->has_end && present->end == end)) {
        ring->origin = end - ring->track.loop_start;
        ring->passes_done++;
        if (!present->has_end && ring->instance->passes)
            keyon_ring_plan(engine, ring);
        return;
    }
    keyon_found_track next = keyon_find_track(engine, ring->queued);
    if (next.track)
        keyon_ring_join(player, engine, ring, &next);
    else
        keyon_instance_finish(engine, ring->instance, KEYON_ENDED);
}

bool keyon_ring_end_passes(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring)
{
    const keyon_stream_progress *progress = &ring->shared->progress;
    uint32_t played = progress->played, epoch = ring->playlist.epoch;
    uint32_t into_laps = progress->freed - ring->lap_start;
    if (KEYON_UNLIKELY((int32_t)into_laps >= KEYON_FAR_FRAMES))
        ring->lap_start += into_laps - into_laps % ring->present.sample.frames;
    while (!ring->playlist.source && played - ring->origin >= ring->track.frames &&
           played >= ring->playlist.run_up) {
        keyon_ring_report(ring, ring->origin + ring->track.frames);
        end_ring_pass(player, engine, ring);
        if (ring->playlist.epoch != epoch)
            return false;
    }
    keyon_ring_report(ring, played);
    return true;
}
