// Going on from one track to the queued one.
//
// If the two are alike, the second simply follows the first in the ring. But a voice's format is
// fixed at key-on, and its pitch and level can change only at a tick. So a track that differs gets
// new voices, in a *handover*. They start a few ticks early, in silence that the streamer has put
// before the track (the *lead-in*). While they are silent, their pitch is trimmed so that they
// reach the track just as the old voices reach their end.
#include "engine/stream.h"

enum {
    // New voices need this many of the track's frames in the ring, to last until the player can
    // pause them. It covers the back end's read-ahead and a few ticks.
    HANDOVER_FRAMES = 3072,
    MOST_TRIM_SHIFT = 3, // an eighth of the pitch
};

// ---- Which kind of join ----

static bool is_near(uint32_t value, uint32_t other, uint32_t leeway_shift)
{
    uint32_t leeway = value >> leeway_shift;
    return other - value + leeway <= 2 * leeway;
}

// The same voices would play up to a tick of the next track with this one's settings. So little of
// a pitch 3% out, as fitting a loop to blocks can leave it, or of a level 1 dB out is not heard.
static bool sounds_alike(const keyon_ring *ring, const keyon_found_track *next)
{
    const keyon_sound *ours = ring->instance->sound, *theirs = next->sound;
    return is_near(ring->track.rate, next->track->rate, 5) &&
           is_near(ring->track.gain, next->track->gain, 3) && ours->bus == theirs->bus &&
           ours->pan == theirs->pan && ours->direct == theirs->direct;
}

static bool can_share_voices(const keyon_ring *ring, const keyon_found_track *next, uint32_t end)
{
    const keyon_instance *instance = ring->instance;
    const keyon_track *track = &ring->track;
    if (next->track->format != track->format || next->track->channels != track->channels ||
        next->track->part_sectors != track->part_sectors || !sounds_alike(ring, next))
        return false;
    const keyon_ring_chip *chip = ((const keyon_stream_player *)instance->player)->chip;
    const uint32_t *ours =
        keyon_sample_chip_words(keyon_bank_sample(instance->bank, instance->sound->first_sample));
    const uint32_t *theirs =
        keyon_sample_chip_words(keyon_bank_sample(next->bank, next->sound->first_sample));
    uint32_t words = next->bank->sample_words - KEYON_WORDS_OF(keyon_sample);
    for (uint32_t word = keyon_min(words, KEYON_RING_CHIP_WORDS); word--;) {
        if ((ours[word] ^ theirs[word]) & chip->must_match_bits[word])
            return false;
    }
    if (!keyon_track_needs_exit(track))
        return true;
    // The decoder must be left as at key-on, which takes the whole of the loop's exit.
    bool starts_within_exit = end - ring->playlist.run_up <= KEYON_EXIT_FRAMES;
    return !starts_within_exit &&
           keyon_sound_exit(instance->bank, instance->sound,
                            keyon_opaque(ring->track_id) >> KEYON_TRACK_VARIANT_SHIFT);
}

uint32_t keyon_ring_choose_lead_in(const keyon_ring *ring, const keyon_found_track *next,
                                   uint32_t end, bool is_late)
{
    if (!is_late && can_share_voices(ring, next, end))
        return 0;
    // Whole chunks, and at least 45 ms at 44,100 Hz.
    const keyon_track *track = next->track;
    return keyon_stream_frames(track->format, keyon_part_audio_bytes(track->part_sectors))
           << (track->format == KEYON_PCM16);
}

// ---- The next track's level, pitch and mix ----

// Returns `value` * `to` / `from`, which keeps what the play's options did to the first track.
static uint32_t rescale(uint32_t value, uint32_t from, uint32_t to, uint32_t most)
{
    if (value == from || from < 4)
        return to;
    return keyon_min((value >> 1) * (to >> 1) / (from >> 1) << 1, most);
}

// What the game has set stays, and the rest becomes the next sound's own.
static void switch_sound(keyon_instance *instance, const keyon_track *from,
                         const keyon_found_track *next)
{
    const keyon_track *to = next->track;
    instance->own_gain = rescale(instance->own_gain, from->gain, to->gain, KEYON_MOST_GAIN);
    instance->gain = rescale(instance->gain, from->gain, to->gain, KEYON_MOST_GAIN);
    instance->base_rate = rescale(instance->base_rate, from->rate, to->rate, KEYON_MOST_RATE);

    const keyon_sound *last = instance->sound, *sound = next->sound;
    int32_t *properties = instance->record.properties;
    properties[KEYON_PAN] =
        keyon_clamp(properties[KEYON_PAN] + sound->pan - last->pan, KEYON_LEFT, KEYON_RIGHT);
    if (properties[KEYON_SEND] == (int32_t)last->send)
        properties[KEYON_SEND] = KEYON_OWN;
    if (properties[KEYON_DIRECT] == (int32_t)last->direct)
        properties[KEYON_DIRECT] = KEYON_OWN;
    if (properties[KEYON_SEND_BUS] == (int32_t)last->send_bus)
        properties[KEYON_SEND_BUS] = KEYON_OWN;
    instance->sound = sound;
    instance->bank = next->bank;
    instance->passes = sound->passes;
    instance->record.sound = sound->id;
    keyon_instance_use_own_sends(instance);
}

// Sets the new voices as the instance will once it has switched, but `trim` / `step` faster. The
// engine's own sums are run on a copy of the instance, so that nothing jumps at the switch.
static void mix_next_voices(keyon_engine *engine, const keyon_ring *ring,
                            const keyon_found_track *next, int32_t trim, uint32_t step)
{
    keyon_instance copy;
    keyon_copy_words((uint32_t *)&copy, (const uint32_t *)ring->instance, KEYON_WORDS_OF(copy));
    switch_sound(&copy, &ring->track, next);
    copy.bus = &engine->buses[next->sound->bus];
    if (trim)
        copy.base_rate = keyon_min(copy.base_rate * (step + trim) / step, KEYON_MOST_RATE);
    for (uint32_t channel = 0; channel < 2; channel++) {
        keyon_voice *voice = copy.voices[channel] = ring->next_voices[channel];
        if (!voice)
            break;
        voice->send = copy.record.properties[KEYON_SEND];
        voice->direct = copy.record.properties[KEYON_DIRECT];
        voice->send_bus = copy.record.properties[KEYON_SEND_BUS];
    }
    keyon_instance *changing = engine->changing;
    copy.moving = 0;
    copy.next_changing = NULL;
    engine->changing = &copy;
    keyon_instances_advance(engine);
    engine->changing = changing;
}

// ---- Before a handover ----

// How many of the queued track's frames the ring holds for new voices: HANDOVER_FRAMES if that is
// the whole track, and less than zero if even the lead-in is not there or the file was refused.
static int32_t frames_handed_over(const keyon_ring *ring)
{
    uint32_t epoch = ring->playlist.epoch + 1;
    const volatile keyon_stream_supply *supply = &ring->shared->supplies[epoch & 1];
    if (supply->epoch != epoch || !keyon_supply_is_current(ring, supply))
        return -1;
    bool is_complete = supply->state == KEYON_SUPPLY_COMPLETE;
    int32_t frames = (int32_t)(supply->written - ring->playlist.entries[1].origin);
    if (is_complete)
        return frames > 0 ? HANDOVER_FRAMES : -1;
    return frames;
}

// The stream frame at which the present track's sound ends, short of its padding.
static uint32_t audible_end(const keyon_ring *ring)
{
    return ring->playlist.entries[0].end - keyon_track_padding(&ring->track);
}

// The time that the old voices have left, in the next track's frames. A voice is on average half
// way through the frame that it reports, so this counts in halves. That leaves a doubt of one frame
// of the slower track, which is added: a brief dip is better than two voices adding up.
static uint32_t frames_left(const keyon_ring_chip *chip, const keyon_ring *ring,
                            const keyon_track *next, uint32_t played)
{
    int32_t halves = 2 * (int32_t)(audible_end(ring) - played - chip->heard_ahead) - 1;
    uint32_t doubt = keyon_convert_frames(1, &ring->track, next);
    return chip->heard_ahead + (doubt ? doubt : 1) +
           (halves > 0 ? keyon_convert_frames(halves, &ring->track, next) / 2 + 1 : 0);
}

static uint32_t old_voices_frame(const keyon_ring_chip *chip, keyon_engine *engine,
                                 const keyon_ring *ring)
{
    if (chip->tracks_position)
        return ring->shared->progress.played;
    return ring->keyed_at + chip->frames_played(engine, ring->instance->voices[0]);
}

static uint32_t new_voices_frame(const keyon_ring_chip *chip, keyon_engine *engine,
                                 const keyon_ring *ring)
{
    return ring->next_keyed_at + chip->frames_played(engine, ring->next_voices[0]);
}

void keyon_ring_cancel_handover(keyon_engine *engine, keyon_ring *ring)
{
    for (uint32_t channel = 0; channel < 2 && ring->next_voices[channel]; channel++) {
        // It may be losing one of them that ends the stream.
        if (ring->next_voices[channel]->owner == ring->instance)
            keyon_voice_release(engine, ring->next_voices[channel], KEYON_RELEASE_CUT);
        ring->next_voices[channel] = NULL;
        ring->quiet_ms = engine->now_ms + KEYON_RING_CUT_MS;
    }
}

// As keyon_instance_claim(), but the instance's present voices are neither replaced nor stolen.
static bool claim_next_voices(keyon_engine *engine, keyon_ring *ring, const keyon_found_track *next)
{
    keyon_instance *instance = ring->instance;
    bool may_steal = !(instance->flags & KEYON_SPARE_VOICES);
    uint32_t channels = next->track->channels;
    if (channels == 2 &&
        !keyon_voices_prepare_pair(engine, KEYON_POOL_EFFECTS, instance->priority, may_steal))
        return false;
    keyon_voice *first = NULL;
    for (uint32_t channel = 0; channel < channels; channel++) {
        keyon_voice *voice = keyon_voice_claim(engine, instance, KEYON_POOL_EFFECTS,
                                               instance->priority, may_steal, instance->voices[0]);
        // A claim beside another voice takes the second of a chosen pair.
        engine->chosen_voices[1] = engine->chosen_voices[0];
        engine->chosen_voices[0] = NULL;
        if (!voice)
            return false;
        ring->next_voices[channel] = voice;
        voice->sample = &ring->next.sample;
        voice->channel = channel;
        voice->partner = first;
        if (first)
            first->partner = voice;
        first = voice;
    }
    return keyon_ring_describe(engine, ring, next, &ring->next);
}

// Has them start at the block that is nearest to `left` frames before the track.
static void start_next_voices(const keyon_ring_chip *chip, keyon_engine *engine, keyon_ring *ring,
                              const keyon_track *next, uint32_t left)
{
    const keyon_stream_playlist *playlist = &ring->playlist;
    uint32_t block = keyon_opaque(keyon_block_of(next->format).frames);
    uint32_t skipped = playlist->lead_in - keyon_min(left, playlist->lead_in) + block / 2;
    skipped -= skipped % block;
    ring->next_keyed_at = playlist->entries[0].end + skipped;
    for (uint32_t channel = 0; channel < next->channels; channel++) {
        keyon_voice *voice = ring->next_voices[channel];
        voice->first_frame = (ring->shared->lead_in_at + skipped) % ring->next.sample.frames;
        keyon_voice_start(engine, voice);
    }
    if (!chip->tracks_position)
        ring->next_voices[0]->progress = &ring->progress[~playlist->epoch & 1];
}

// Whether the old voices run from this tick on. Where ticks are far apart, a join can come before
// the next, so new voices start in the very tick that resumes the old.
static bool will_run(const keyon_ring_chip *chip, const keyon_ring *ring)
{
    return ring->is_running || (chip->tracks_position && ring->has_sounded &&
                                !ring->shared->progress.is_waiting && !ring->sync.delay);
}

// Returns false if there are to be no new voices in this tick.
static bool steer_next_voices(const keyon_ring_chip *chip, keyon_engine *engine, keyon_ring *ring,
                              uint32_t elapsed_us)
{
    const keyon_instance *instance = ring->instance;
    int32_t to_end = (int32_t)(audible_end(ring) - ring->shared->progress.played);
    if ((!ring->next_voices[0] &&
         to_end > (int32_t)keyon_frames_in(instance->rate, KEYON_HANDOVER_MS)) ||
        !will_run(chip, ring) || ring->lacks_data || instance->record.state != KEYON_PLAYING ||
        frames_handed_over(ring) < HANDOVER_FRAMES)
        return false;
    keyon_found_track next = keyon_find_track(engine, ring->queued);
    if (!next.track)
        return false;

    uint32_t played = old_voices_frame(chip, engine, ring), step = 0;
    int32_t trim = 0;
    if (ring->next_voices[0] && keyon_voice_is_started(ring->next_voices[0])) {
        // Reading a voice takes time, so the old one is read both before and after the new.
        uint32_t to_track = ring->playlist.entries[1].origin - new_voices_frame(chip, engine, ring);
        played += (old_voices_frame(chip, engine, ring) - played) / 2;
        uint32_t left = frames_left(chip, ring, next.track, played);
        uint32_t ms = keyon_min(elapsed_us / keyon_opaque(1000), KEYON_HANDOVER_MS);
        step = keyon_convert_frames(keyon_frames_in(instance->rate, ms), &ring->track, next.track);
        // A trim lasts until the next tick, which must come before the track is heard.
        int32_t most = 2 * left > 3 * step ? (int32_t)(step >> MOST_TRIM_SHIFT) : 0;
        trim = keyon_clamp((int32_t)(to_track - left), -most, most);
    } else {
        played += keyon_frames_in(instance->rate, chip->start_ms);
        uint32_t left = frames_left(chip, ring, next.track, played);
        if (!ring->next_voices[0] &&
            (left > ring->playlist.lead_in || !claim_next_voices(engine, ring, &next)))
            return false;
        start_next_voices(chip, engine, ring, next.track, left);
    }
    mix_next_voices(engine, ring, &next, trim, step);
    return true;
}

void keyon_ring_prepare_handover(keyon_stream_player *player, keyon_engine *engine,
                                 keyon_ring *ring, uint32_t elapsed_us)
{
    if (!steer_next_voices(player->chip, engine, ring, elapsed_us))
        keyon_ring_cancel_handover(engine, ring);
}

// ---- At the join ----

// Gives the instance the voices that are already playing the next track, or else claims some.
static bool replace_voices(keyon_engine *engine, keyon_ring *ring, const keyon_found_track *next)
{
    keyon_instance *instance = ring->instance;
    for (uint32_t channel = 0; channel < 2; channel++) {
        if (instance->voices[channel])
            keyon_voice_release(engine, instance->voices[channel], KEYON_RELEASE_CUT);
        keyon_voice *voice = instance->voices[channel] = ring->next_voices[channel];
        ring->next_voices[channel] = NULL;
        if (voice)
            voice->sample = &ring->present.sample;
    }
    ring->quiet_ms = engine->now_ms + KEYON_RING_CUT_MS;
    return keyon_ring_load_track(engine, ring, next) &&
           (instance->voices[0] || keyon_instance_claim(engine, instance, &ring->present.sample));
}

// Starts the epoch whose data the streamer has already begun to put in the ring.
static void begin_next_epoch(keyon_engine *engine, keyon_ring *ring, uint32_t played)
{
    keyon_stream_playlist *playlist = &ring->playlist;
    playlist->epoch++;
    playlist->first_entry = playlist->run_up = 0;
    ring->origin = ring->shared->progress.freed = playlist->entries[1].origin;
    ring->shared->progress.played = keyon_is_before(played, ring->origin) ? ring->origin : played;
    ring->lap_start = playlist->entries[0].end - ring->shared->lead_in_at;
    ring->played_base = ring->instance->record.progress.played - ring->origin;
    keyon_ring_report(ring, ring->origin);
    keyon_ring_advance_playlist(engine, ring);
}

// Without new voices that are already playing, there is a gap while others are started.
static void hand_over(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                      const keyon_found_track *next)
{
    int32_t frames = frames_handed_over(ring);
    uint32_t origin = ring->playlist.entries[1].origin, played = origin;
    bool is_gapless = frames >= 0 && ring->is_running && ring->next_voices[0] &&
                      keyon_voice_is_started(ring->next_voices[0]);
    if (is_gapless) {
        if (player->chip->tracks_position)
            played = new_voices_frame(player->chip, engine, ring);
        ring->keyed_at = ring->next_keyed_at;
        ring->sync.frame = origin - keyon_convert_frames(audible_end(ring) - ring->sync.frame,
                                                         &ring->track, next->track);
    } else {
        keyon_ring_cancel_handover(engine, ring);
        engine->mailbox.counters.underruns += ring->is_running && frames < HANDOVER_FRAMES;
    }
    if (!replace_voices(engine, ring, next)) {
        engine->mailbox.counters.refusals++;
        keyon_instance_finish(engine, ring->instance, KEYON_REFUSED_A_VOICE);
        return;
    }
    if (frames < 0)
        keyon_ring_restart(player, engine, ring, 0);
    else
        begin_next_epoch(engine, ring, played);
    if (is_gapless)
        return;
    ring->has_sounded = ring->is_running = false;
    ring->sync.delay = 0;
    keyon_ring_restart_voices(player, engine, ring, false);
    keyon_ring_join_group(player, engine, ring);
}

void keyon_ring_join(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                     const keyon_found_track *next)
{
    keyon_instance *instance = ring->instance;
    keyon_instance_move_to_bus(engine, instance, next->sound->bus);
    switch_sound(instance, &ring->track, next);
    ring->track_id = ring->queued;
    player->has_changed = true;

    const volatile keyon_stream_supply *supply = keyon_ring_supply(ring);
    uint32_t end = ring->origin + ring->track.frames;
    if (!ring->playlist.lead_in && keyon_supply_is_current(ring, supply) &&
        keyon_is_before(end, supply->written)) {
        keyon_ring_set_track(ring, next->track);
        ring->origin = end;
        ring->playlist.first_entry++;
        keyon_ring_advance_playlist(engine, ring);
    } else {
        hand_over(player, engine, ring, next);
    }
    if (ring->instance)
        keyon_instance_apply_sends(engine, instance);
}
