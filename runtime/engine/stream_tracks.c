// What a stream plays after what: its start, its seeks, its loops and the track that is queued.
#include "engine/stream.h"

// The feeder needs this much notice to change what the ring holds.
enum { NOTICE_MS = 100 };

typedef struct found_track {
    const keyon_bank *bank;
    const keyon_sound *sound;
    const keyon_track *track; // NULL if no loaded bank has such a stream
} found_track;

static found_track find_track(const keyon_engine *engine, uint32_t take)
{
    found_track found = {NULL, NULL, NULL};
    if (take == KEYON_NO_TAKE)
        return found;
    take = keyon_opaque(take);
    found.sound = keyon_engine_find_sound(engine, take % KEYON_TAKE_SOUNDS, &found.bank);
    found.track = keyon_sound_track(found.bank, found.sound, take >> KEYON_TAKE_VARIANT_SHIFT);
    return found;
}

uint32_t keyon_choose_take(keyon_engine *engine, const keyon_sound *sound)
{
    keyon_sound *noted = (keyon_sound *)sound;
    uint32_t variant = sound->sample_count ? keyon_choose_variant(engine, noted) : 0;
    noted->last_variant = variant + 1;
    return sound->id | variant << KEYON_TAKE_VARIANT_SHIFT;
}

void keyon_ring_queue(keyon_engine *engine, keyon_ring *ring, uint32_t sound)
{
    found_track found = find_track(engine, sound);
    if (!found.track)
        return;
    ring->queued = keyon_choose_take(engine, found.sound);
    keyon_ring_plan(engine, ring);
}

static void copy_track(keyon_ring *ring, const keyon_track *track)
{
    keyon_copy_words((uint32_t *)&ring->track, (const uint32_t *)track, KEYON_WORDS_OF(*track));
    ring->instance->record.sample_rate = track->rate;
    ring->passes_done = 0;
    ring->queued = KEYON_NO_TAKE;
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
        keyon_copy_words(
            ring->chip_words,
            keyon_sample_chip_words(keyon_bank_sample(bank, ring->instance->sound->first_sample)),
            keyon_min(bank->sample_words - KEYON_WORDS_OF(*sample), KEYON_RING_CHIP_WORDS));
    ring->read_ahead = player->chip->describe(engine, ring, false);
    return ring->read_ahead && keyon_instance_claim(engine, ring->instance, sample);
}

// The voices wait, paused, for the player's tick to find enough data.
static void restart_voices(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                           uint32_t frame, bool is_mid_sound)
{
    player->chip->describe(engine, ring, is_mid_sound);
    ring->shared->progress.is_waiting = true;
    ring->progress = (keyon_progress){0, 0};
    keyon_voice **voices = ring->instance->voices;
    for (uint32_t channel = 0; channel < ring->track.channels; channel++) {
        if (keyon_voice_is_started(voices[channel]))
            ring->quiet_ms = engine->now_ms + KEYON_RING_CUT_MS;
        keyon_voice_start(engine, voices[channel]);
        keyon_voice_set_paused(engine, voices[channel], true);
        voices[channel]->first_frame = frame;
    }
    voices[0]->progress = NULL;
}

void keyon_ring_ran_dry(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                        uint32_t frame)
{
    engine->mailbox.counters.underruns += !ring->shared->progress.is_waiting;
    restart_voices(player, engine, ring, frame, true);
}

void keyon_ring_restart(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                        uint32_t position)
{
    uint32_t format = ring->track.format;
    bool needs_run_up = format == KEYON_AICA_ADPCM;
    position -=
        position % keyon_opaque(needs_run_up
                                    ? keyon_stream_frames(
                                          format, keyon_part_audio_bytes(ring->track.part_sectors))
                                    : keyon_block_of(format).frames);
    keyon_stream_order *order = &ring->order;
    order->epoch++;
    order->first_leg = 0;
    order->lead_in = needs_run_up && position ? KEYON_RUN_UP_FRAMES : 0;
    ring->origin = order->lead_in - position;
    ring->played_base = ring->instance->record.progress.played - order->lead_in;
    ring->has_sounded = false;
    ring->shared->progress.played = ring->shared->progress.freed = 0;
    restart_voices(player, engine, ring, 0, position != 0);
    keyon_ring_report(ring, 0);
    keyon_ring_plan(engine, ring);
}

// `more` counts the passes after the one that starts at the leg's origin.
static void end_leg(keyon_leg *leg, const keyon_track *track, bool is_endless, uint32_t more)
{
    uint32_t length = track->frames - track->loop_start;
    if (!track->is_looped)
        more = is_endless = false;
    // An end that is too far off to compare with is announced when it is nearer.
    leg->has_end = !is_endless && more <= (KEYON_FAR_FRAMES - track->frames) / length;
    leg->end = leg->has_end ? leg->origin + track->frames + more * length : 0;
}

void keyon_ring_plan(keyon_engine *engine, keyon_ring *ring)
{
    const keyon_track *track = &ring->track;
    const keyon_instance *instance = ring->instance;
    keyon_leg *legs = ring->order.legs;
    ring->is_unannounced = true;
    legs[0] = (keyon_leg){ring->take, ring->origin, false, 0};
    legs[1] = (keyon_leg){KEYON_NO_TAKE, 0, false, 0};
    if (ring->order.source)
        return;

    found_track next = find_track(engine, ring->queued);
    uint32_t begun = ring->passes_done + 1;
    uint32_t passes = keyon_stored_passes(instance->passes, track->loop_repeats);
    uint32_t more = passes > begun ? passes - begun : 0;
    end_leg(&legs[0], track, !passes && !next.track, more);
    if (!legs[0].has_end)
        return;

    uint32_t soonest = ring->shared->progress.played;
    if (ring->has_sounded)
        soonest += ring->read_ahead + keyon_frames_in(instance->rate, NOTICE_MS);
    while (track->is_looped && keyon_is_before(legs[0].end, soonest))
        legs[0].end += track->frames - track->loop_start;
    if (next.track && next.track->format == track->format &&
        next.track->part_sectors == track->part_sectors &&
        next.track->channels == track->channels && !keyon_is_before(legs[0].end, soonest)) {
        legs[1] = (keyon_leg){ring->queued, legs[0].end, false, 0};
        passes = keyon_stored_passes(next.sound->passes, next.track->loop_repeats);
        end_leg(&legs[1], next.track, !passes, passes - 1);
    }
}

// Keeps whatever the play's options and variation did to the first track.
static uint32_t rescale(uint32_t value, uint32_t from, uint32_t to, uint32_t most)
{
    if (value == from || from < 4)
        return to;
    return keyon_min((value >> 1) * (to >> 1) / (from >> 1) << 1, most);
}

static void become(keyon_engine *engine, keyon_ring *ring, const found_track *next)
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
    instance->sound = next->sound;
    instance->passes = next->sound->passes;
    instance->record.sound = next->sound->id;
    ring->take = ring->queued;
    keyon_instance_touch(engine, instance);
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
        keyon_instance_finish(engine, instance, KEYON_REFUSED);
        return;
    }
    for (uint32_t channel = 0; channel < track->channels; channel++)
        keyon_voice_update_sends(engine, instance->voices[channel]);
    keyon_ring_restart(player, engine, ring, 0);
}

void keyon_ring_end_pass(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring)
{
    keyon_leg *legs = ring->order.legs;
    uint32_t end = ring->origin + ring->track.frames;
    if (ring->track.is_looped && !(legs[0].has_end && legs[0].end == end)) {
        ring->origin = end - ring->track.loop_start;
        ring->passes_done++;
        if (!legs[0].has_end && ring->instance->passes)
            keyon_ring_plan(engine, ring);
        return;
    }
    found_track next = find_track(engine, ring->queued);
    if (!next.track) {
        keyon_instance_finish(engine, ring->instance, KEYON_ENDED);
        return;
    }
    become(engine, ring, &next);
    if (legs[1].take == KEYON_NO_TAKE) {
        change_shape(player, engine, ring, next.track);
        return;
    }
    copy_track(ring, next.track);
    ring->origin = end;
    ring->order.first_leg++;
    keyon_ring_plan(engine, ring);
}
