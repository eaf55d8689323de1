// The stream player: gives each stream a ring, and lets its voices run only while there is data.
#include "engine/stream.h"

#include "engine/late_fade.h"

enum {
    LEAST_GUARD_MS = 8,   // for the fade of a pause, and the decoder's own look ahead
    LONGEST_TICK_MS = 50, // that the guard allows for
    HEAD_START_MS = 125,  // in hand before it starts or resumes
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

// With every ring taken, a stream that is already fading out gives way.
static void end_a_fading_stream(keyon_stream_player *player, keyon_engine *engine)
{
    for (keyon_ring *ring = player->rings; ring < player->rings + KEYON_MOST_STREAMS; ring++) {
        keyon_instance *instance = ring->instance;
        if (instance && keyon_is_fading_out(instance)) {
            keyon_instance_finish(engine, instance, KEYON_ENDED);
            return;
        }
    }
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
    uint32_t take = keyon_choose_take(engine, instance->sound);
    uint32_t variant = keyon_opaque(take) >> KEYON_TAKE_VARIANT_SHIFT;
    const keyon_track *track = player->source
                                   ? make_fed_track(player->source, &fed)
                                   : keyon_sound_track(instance->bank, instance->sound, variant);
    if (track && !find_free_ring(player, engine))
        end_a_fading_stream(player, engine);
    keyon_ring *ring = find_free_ring(player, engine);
    if (!track || !ring)
        return false;
    ring->instance = instance;
    if (!keyon_ring_shape(player, engine, ring, track)) {
        ring->instance = NULL;
        return false;
    }
    if (player->source) {
        keyon_copy_words((uint32_t *)&ring->sound, (const uint32_t *)instance->sound,
                         KEYON_WORDS_OF(keyon_sound));
        instance->sound = &ring->sound;
    }
    instance->player_state = ring;
    instance->own_gain = track->gain;
    instance->rate = instance->base_rate = track->rate;
    ring->take = take;
    ring->order.source = player->source;
    ring->is_new = true;
    keyon_ring_restart(player, engine, ring, 0);
    return true;
}

static void announce(keyon_ring *ring)
{
    ring->is_unannounced = false;
    ring->order.revision++;
    ring->order.handle = ring->instance ? ring->instance->record.handle : KEYON_NO_HANDLE;
    ring->order.legs[0].origin = ring->origin;
    volatile uint32_t *to = (volatile uint32_t *)&ring->shared->order;
    for (uint32_t word = KEYON_WORDS_OF(keyon_stream_order); word--;)
        to[word] = ((const uint32_t *)&ring->order)[word];
}

static void finish_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance)
{
    keyon_ring *ring = instance->player_state;
    ((keyon_stream_player *)base)->has_news = true;
    ring->instance = NULL;
    ring->quiet_ms = engine->now_ms + KEYON_RING_CUT_MS;
    ring->order.epoch++;
    announce(ring);
}

static void stop_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance)
{
    (void)base;
    keyon_instance_finish(engine, instance, KEYON_ENDED);
}

// The tick pauses the voices, since running short of data does so too.
static void pause_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance)
{
    (void)base;
    keyon_instance_touch(engine, instance);
}

static void replan_stream(keyon_player *base, keyon_engine *engine, keyon_instance *instance)
{
    (void)base;
    keyon_ring_plan(engine, instance->player_state);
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
        position = track->is_looped ? track->loop_start : track->frames - 1;
    keyon_ring_restart(player, engine, ring, position);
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
    if (!ring || ring->order.source)
        return;
    uint32_t value = command->values[0];
    if (command->detail == KEYON_STREAM_SEEK)
        seek_stream(player, engine, ring,
                    command->values[1] ? frames_at_ms(&ring->track, value) : value);
    else
        keyon_ring_queue(engine, ring, value);
}

// ---- The tick ----

static void begin_fade_in(keyon_engine *engine, keyon_ring *ring)
{
    keyon_instance *instance = ring->instance;
    if (!keyon_is_fading_out(instance)) {
        keyon_instance_fade(engine, instance, KEYON_PRESENCE, 0, KEYON_UNITY, ring->fade_in_ms);
        // This tick's levels are already worked out.
        for (uint32_t channel = 0; channel < ring->track.channels; channel++)
            instance->voices[channel]->level = 0;
    }
    ring->fade_in_ms = 0;
}

static void hold_voices(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring)
{
    keyon_instance *instance = ring->instance;
    bool is_held = ring->shared->progress.is_waiting || instance->record.state == KEYON_PAUSED;
    if (instance->voices[0]->is_paused == is_held)
        return;
    // The AICA cannot stop ADPCM and keep its decoder. A file starts again from the nearest chunk;
    // what the game feeds cannot, so its voices are left to creep.
    if (is_held && ring->track.format == KEYON_AICA_ADPCM && !ring->order.source) {
        uint32_t nearest = instance->record.progress.position +
                           keyon_stream_frames(KEYON_AICA_ADPCM, KEYON_CHUNK_BYTES) / 2;
        keyon_ring_restart(player, engine, ring, keyon_min(nearest, ring->track.frames - 1));
        return;
    }
    if (!is_held && ring->fade_in_ms)
        begin_fade_in(engine, ring);
    ring->has_sounded |= !is_held;
    player->has_news = true;
    for (uint32_t channel = 0; channel < ring->track.channels; channel++)
        keyon_voice_set_paused(engine, instance->voices[channel], is_held);
    if (!player->chip->is_watched)
        instance->voices[0]->progress = &ring->progress;
}

// It must pause before the next tick could be too late, and resume only with some data in hand.
static void follow_supply(keyon_engine *engine, keyon_ring *ring, const keyon_stream_supply *supply,
                          uint32_t guard_ms)
{
    keyon_stream_progress *progress = &ring->shared->progress;
    int32_t in_hand = (int32_t)(supply->written - progress->played);
    ring->guard = ring->read_ahead +
                  keyon_min(keyon_frames_in(progress->rate, guard_ms), ring->sample.frames >> 2);
    if (supply->state == KEYON_SUPPLY_COMPLETE) {
        progress->is_waiting = false;
    } else if (progress->is_waiting) {
        uint32_t head_start =
            keyon_min(keyon_frames_in(progress->rate, HEAD_START_MS), ring->sample.frames >> 3);
        progress->is_waiting = in_hand < (int32_t)(ring->guard + head_start);
    } else if (in_hand < (int32_t)ring->guard && ring->instance->record.state == KEYON_PLAYING) {
        progress->is_waiting = true;
        engine->mailbox.counters.underruns++;
    }
}

static bool has_run_out(const keyon_ring *ring, const keyon_stream_supply *supply)
{
    const keyon_stream_progress *progress = &ring->shared->progress;
    if (supply->state == KEYON_SUPPLY_COMPLETE)
        return !keyon_is_before(progress->played, supply->written);
    bool is_creeping = ring->track.format == KEYON_AICA_ADPCM && ring->has_sounded &&
                       ring->instance->voices[0]->is_paused;
    return is_creeping && !keyon_is_before(progress->played + ring->read_ahead, supply->written);
}

// Returns false if the epoch or the stream is over.
static bool follow_play(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                        const keyon_stream_supply *supply)
{
    keyon_stream_progress *progress = &ring->shared->progress;
    if (!player->chip->is_watched && keyon_voice_is_started(ring->instance->voices[0]))
        progress->played = progress->freed = ring->progress.played;
    uint32_t played = progress->played, epoch = ring->order.epoch;
    while (!ring->order.source && played - ring->origin >= ring->track.frames &&
           played >= ring->order.lead_in) {
        keyon_ring_report(ring, ring->origin + ring->track.frames);
        keyon_ring_end_pass(player, engine, ring);
        if (ring->order.epoch != epoch)
            return false;
    }
    keyon_ring_report(ring, played);

    uint32_t position = ring->instance->record.progress.position;
    if (supply->state == KEYON_SUPPLY_MISSING) {
        engine->mailbox.counters.missing_sounds++;
        keyon_instance_finish(engine, ring->instance, KEYON_REFUSED);
    } else if (has_run_out(ring, supply)) {
        keyon_instance_finish(engine, ring->instance, KEYON_ENDED);
    } else if (supply->state == KEYON_SUPPLY_STALE) {
        keyon_ring_restart(player, engine, ring, position);
    } else if (supply->state == KEYON_SUPPLY_UNREADABLE && progress->is_waiting) {
        uint32_t chunk = keyon_stream_frames(ring->track.format,
                                             keyon_part_audio_bytes(ring->track.part_sectors));
        position += supply->written - keyon_min(played, supply->written) + chunk;
        if (position < ring->track.frames || ring->track.is_looped)
            seek_stream(player, engine, ring, position);
        else
            keyon_instance_finish(engine, ring->instance, KEYON_ENDED);
    }
    return ring->order.epoch == epoch;
}

static void tick_ring(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                      uint32_t guard_ms)
{
    keyon_instance *instance = ring->instance;
    if (ring->is_new) {
        ring->fade_in_ms = keyon_fade_in_ms(engine, instance);
        ring->is_new = false;
    }
    player->has_news |= ring->shared->progress.rate != instance->rate;
    ring->shared->progress.rate = instance->rate;
    const volatile keyon_stream_supply *live = &ring->shared->supply;
    if (live->epoch == ring->order.epoch) {
        // The state comes first: it is true of `written` from then on.
        keyon_stream_supply supply = {.state = live->state};
        supply.written = live->written;
        if (!follow_play(player, engine, ring, &supply))
            return;
        follow_supply(engine, ring, &supply, guard_ms);
        hold_voices(player, engine, ring);
    }
    // The clock may have stood still or wrapped since the cut, so only a near time counts.
    bool is_quiet = ring->quiet_ms - engine->now_ms - 1 >= KEYON_RING_CUT_MS;
    if (ring->is_unannounced && is_quiet) {
        announce(ring);
        player->has_news = true;
    }
}

static bool tick_streams(keyon_player *base, keyon_engine *engine, uint32_t elapsed_us)
{
    keyon_stream_player *player = (keyon_stream_player *)base;
    // One tick for the position's error, one until the next, and a half for that being late.
    uint32_t guard_ms = LEAST_GUARD_MS + (keyon_min(elapsed_us >> 10, LONGEST_TICK_MS) * 5 >> 1);
    bool is_busy = false;
    for (keyon_ring *ring = player->rings; ring < player->rings + KEYON_MOST_STREAMS; ring++) {
        if (ring->instance)
            tick_ring(player, engine, ring, guard_ms);
        is_busy |= ring->instance && (ring->is_unannounced || ring->shared->progress.is_waiting);
    }
    return is_busy;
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
