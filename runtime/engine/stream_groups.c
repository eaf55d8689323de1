// Pausing and resuming streams' voices. A group waits as one and resumes from one moment,
// so that the stems of a piece of music stay together.
#include "engine/stream.h"

enum {
    GROUP_WINDOW_MS = 9, // calls made one after another can fall in two of the ARM's ticks
    // A stream further out of step than this has had its speed changed, and is left where it is.
    MOST_SLIP_FRAMES = 1024,
};

// Some rings of one group.
typedef struct ring_list {
    keyon_ring *rings[KEYON_MOST_STREAMS];
    uint32_t count;
} ring_list;

// A stream that the game feeds is grouped with no other: only the game knows what it belongs with.
void keyon_ring_join_group(keyon_stream_player *player, const keyon_engine *engine,
                           keyon_ring *ring)
{
    keyon_ring_sync *sync = &ring->sync;
    sync->group = ++player->groups;
    KEYON_EACH_RING (other, player) {
        if (other != ring && other->instance && !(other->playlist.source | ring->playlist.source) &&
            engine->now_ms - other->sync.ms < GROUP_WINDOW_MS)
            sync->group = other->sync.group;
    }
    sync->ms = engine->now_ms;
    sync->has_changed_speed = sync->has_stopped_itself = false;
    sync->frame = ring->shared->progress.played - sync->delay;
}

static bool plays_with(const keyon_ring *ring, const keyon_ring *other)
{
    return other == ring || (other->instance && other->sync.group == ring->sync.group &&
                             other->instance->record.state == ring->instance->record.state);
}

// ---- Resuming from one moment ----

uint32_t keyon_convert_frames(uint32_t frames, const keyon_track *from, const keyon_track *to)
{
    enum { SHIFT = 2 }; // which keeps the product within 32 bits
    uint32_t from_rate = from->rate >> SHIFT, to_rate = to->rate >> SHIFT;
    return frames / from_rate * to_rate + frames % from_rate * to_rate / from_rate;
}

static uint32_t convert_frames(uint32_t frames, const keyon_ring *from, const keyon_ring *to)
{
    return keyon_convert_frames(frames, &from->track, &to->track);
}

// Moves a paused ring on by `frames`, or to the nearest place where decoding can start. `*error`
// gets the overshoot. Returns false if its track ends before that.
static bool skip_ring(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                      uint32_t frames, int32_t *error)
{
    keyon_stream_progress *progress = &ring->shared->progress;
    const volatile keyon_stream_supply *supply = keyon_ring_supply(ring);
    const keyon_track *track = &ring->track;
    uint32_t target = progress->played + frames, start = target;
    if (track->format == KEYON_SPU_ADPCM) {
        uint32_t block = keyon_opaque(keyon_block_of(KEYON_SPU_ADPCM).frames);
        start += (block - (target - ring->lap_start) % block) % block;
    }
    *error = (int32_t)(start - target);
    if (track->format != KEYON_AICA_ADPCM && supply->epoch == ring->playlist.epoch &&
        !keyon_is_before(start, progress->freed) && !keyon_is_before(supply->written, start)) {
        progress->played = start;
        keyon_ring_restart_voices(player, engine, ring, true);
        return true;
    }
    progress->played = start;
    if (!keyon_ring_end_passes(player, engine, ring))
        return false;
    uint32_t position = start - ring->origin, nearest = ring->instance->record.progress.position;
    if (track->format == KEYON_AICA_ADPCM)
        nearest += keyon_stream_frames(KEYON_AICA_ADPCM, KEYON_CHUNK_BYTES) / 2;
    keyon_ring_restart(player, engine, ring, keyon_min(nearest, track->frames - 1));
    *error -= (int32_t)(ring->origin + position);
    return true;
}

// Moves each ring on by its entry in `frames`. One that overshoots will start that much later.
static void skip_rings(keyon_stream_player *player, keyon_engine *engine, const ring_list *list,
                       const uint32_t *frames)
{
    for (uint32_t i = 0; i < list->count; i++) {
        keyon_ring *ring = list->rings[i];
        int32_t error, delay = ring->sync.delay;
        // A ring that overshot before has less far to go.
        uint32_t credit = keyon_clamp(delay, 0, (int32_t)frames[i]);
        if (skip_ring(player, engine, ring, frames[i] - credit, &error)) {
            ring->sync.delay = delay - (int32_t)credit + error;
            ring->sync.frame = ring->shared->progress.played - ring->sync.delay;
            ring->sync.has_changed_speed = ring->sync.has_stopped_itself = false;
        }
        keyon_keep_up(engine);
    }
    player->has_changed = true;
}

// A group's voices stop a few samples apart, or much more if they ran dry while the game was not
// ticking. All resume from where the furthest stopped.
static void bring_into_step(keyon_stream_player *player, keyon_engine *engine,
                            const ring_list *list)
{
    const keyon_ring *first = list->rings[0];
    bool has_stopped_itself = false, has_changed_speed = false;
    for (uint32_t i = 0; i < list->count; i++) {
        has_stopped_itself |= list->rings[i]->sync.has_stopped_itself;
        has_changed_speed |= list->rings[i]->sync.has_changed_speed;
    }
    int32_t most_slip = has_stopped_itself && !has_changed_speed ? INT32_MAX : MOST_SLIP_FRAMES;
    int32_t leads[KEYON_MOST_STREAMS], most_lead = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const keyon_ring *ring = list->rings[i];
        uint32_t since =
            convert_frames(ring->shared->progress.played - ring->sync.frame, ring, first);
        leads[i] = (int32_t)(since - (first->shared->progress.played - first->sync.frame));
        if (leads[i] > most_lead && leads[i] <= most_slip)
            most_lead = leads[i];
    }
    uint32_t frames[KEYON_MOST_STREAMS];
    for (uint32_t i = 0; i < list->count; i++) {
        bool is_in_step = leads[i] >= -most_slip && leads[i] <= most_slip;
        frames[i] =
            is_in_step ? convert_frames((uint32_t)most_lead - leads[i], first, list->rings[i]) : 0;
    }
    skip_rings(player, engine, list, frames);
}

void keyon_ring_skip(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                     uint32_t frames)
{
    ring_list list;
    uint32_t skips[KEYON_MOST_STREAMS];
    list.count = 0;
    KEYON_EACH_RING (other, player) {
        if (!plays_with(ring, other) || other->is_running)
            continue;
        skips[list.count] = convert_frames(frames, ring, other);
        list.rings[list.count++] = other;
    }
    if (list.count)
        skip_rings(player, engine, &list, skips);
}

// ---- Pausing and resuming ----

static void set_ring_paused(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                            bool is_paused)
{
    keyon_voice **voices = ring->instance->voices;
    for (uint32_t channel = 0; channel < ring->track.channels; channel++)
        keyon_voice_set_paused(engine, voices[channel], is_paused);
    if (!player->chip->tracks_position)
        voices[0]->progress = keyon_ring_progress(ring);
    ring->is_running = !is_paused;
    player->has_changed = true;
}

// The AICA cannot stop an ADPCM voice and keep its decoder's state. So a file starts again from the
// nearest chunk. What the game feeds has no such points, and its voices crawl on, muted.
static void pause_group(keyon_stream_player *player, keyon_engine *engine, const keyon_ring *ring)
{
    ring_list list;
    list.count = 0;
    KEYON_EACH_RING (other, player) {
        if (!plays_with(ring, other) || !other->is_running)
            continue;
        set_ring_paused(player, engine, other, true);
        keyon_ring_update_played(player, other);
        list.rings[list.count++] = other;
    }
    if (list.count > 1 ||
        (list.count && ring->track.format == KEYON_AICA_ADPCM && !ring->playlist.source))
        bring_into_step(player, engine, &list);
}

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

static int32_t convert_delay(int32_t delay, const keyon_ring *from, const keyon_ring *to)
{
    int32_t size = (int32_t)convert_frames(delay < 0 ? -delay : delay, from, to);
    return delay < 0 ? -size : size;
}

// Before a group resumes, its delays are shifted so that the least is zero.
static void rebase_delays(keyon_stream_player *player, const keyon_ring *ring)
{
    int32_t least = INT32_MAX;
    KEYON_EACH_RING (other, player) {
        if (!plays_with(ring, other))
            continue;
        int32_t delay = other->is_running ? 0 : convert_delay(other->sync.delay, other, ring);
        least = delay < least ? delay : least;
    }
    KEYON_EACH_RING (other, player) {
        if (plays_with(ring, other) && !other->is_running)
            other->sync.delay -= convert_delay(least, ring, other);
    }
}

// Counts its delay down, and resumes it in the tick that is nearest to the end of that.
static void resume_ring(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                        uint32_t elapsed_us)
{
    int32_t step = (int32_t)keyon_frames_in(ring->instance->rate, elapsed_us / keyon_opaque(1000));
    if (step && 2 * ring->sync.delay > step) {
        ring->sync.delay -= step;
        return;
    }
    ring->sync.delay = 0;
    if (ring->fade_in_ms)
        begin_fade_in(engine, ring);
    ring->has_sounded = true;
    set_ring_paused(player, engine, ring, false);
}

static bool must_be_paused(const keyon_ring *ring)
{
    return ring->shared->progress.is_waiting || ring->instance->record.state == KEYON_PAUSED;
}

void keyon_rings_update_pauses(keyon_stream_player *player, keyon_engine *engine,
                               uint32_t elapsed_us)
{
    KEYON_EACH_RING (ring, player) {
        if (!ring->instance)
            continue;
        bool is_waiting = false;
        KEYON_EACH_RING (other, player)
            is_waiting |= plays_with(ring, other) && other->lacks_data;
        ring->shared->progress.is_waiting = is_waiting;
        if (!ring->is_running && !must_be_paused(ring))
            rebase_delays(player, ring);
    }
    KEYON_EACH_RING (ring, player) {
        if (!ring->instance || ring->is_running != must_be_paused(ring))
            continue;
        if (ring->is_running)
            pause_group(player, engine, ring);
        else
            resume_ring(player, engine, ring, elapsed_us);
    }
}
