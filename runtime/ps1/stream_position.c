// Where the voices are. No register tells, and the chip has one IRQ address for all of them.
//
// So each position is estimated from its pitch and the game's clock, and the rings take turns to
// have the IRQ address set a little ahead of them, as a *mark*. A voice that reaches the mark
// corrects the estimate. Only that frees ring space, so a wrong clock cannot cause data to be
// overwritten.
#include "ps1/stream.h"

enum {
    FRAMES_PER_US_BITS = 22,
    FRAMES_PER_US = 184969, // at 44,100 Hz, with that many bits of fraction
    // The decoder reads up to this far ahead of the position, and so reaches a mark early.
    DECODER_LEAD = 16,
    LEAST_LEAD = 2 * KEYON_SPU_BLOCK_FRAMES, // between a voice and a new mark
    LEAST_AIM = 8,
    MOST_AIM = 256,
    MOST_MISSES = 6,
    LONGEST_TICK_US = 60000000,
    LONGEST_SLEEP_US = 2 * KEYON_MARK_MS * 1000,
    FEWEST_US_PER_FRAME = 22, // at a pitch of one
};

static uint32_t pitch_of(const keyon_ps1_streams *state, const keyon_ring *ring)
{
    const keyon_voice *voice = ring->instance->voices[0];
    return voice->state == KEYON_VOICE_PLAYING ? state->ps1->voices[voice->index].pitch : 0;
}

static bool is_current(const keyon_ps1_streams *state, uint32_t index)
{
    const keyon_ring *ring = &state->player.rings[index];
    return ring->instance && state->watches[index].epoch == ring->playlist.epoch;
}

// ---- Marks ----

void keyon_ps1_clear_mark(keyon_ps1_streams *state)
{
    state->mark.is_set = false;
    keyon_spu_change_control(state->ps1, KEYON_SPU_CONTROL_IRQ, 0);
}

// A tick sees only whether the mark has been reached, which says most about the estimate if the
// voice is due there just then. So the mark is put `aim` frames from where it is due at some tick.
static uint32_t aim_at_tick(const keyon_ps1_watch *watch, uint32_t played, uint32_t frame)
{
    enum { CENTRE = (KEYON_SPU_BLOCK_FRAMES + DECODER_LEAD) / 2 }; // a mark is rounded down
    uint32_t ticks = (frame - played + watch->step / 2) / watch->step;
    return played + ticks * watch->step + CENTRE + watch->aim;
}

// While marks keep correcting the estimate they are aimed further out on that side. Otherwise they
// close in, on each side in turn.
static void adjust_aim(keyon_ps1_watch *watch, int32_t correction)
{
    int32_t size = watch->aim < 0 ? -watch->aim : watch->aim;
    size = keyon_clamp(correction ? 2 * size : size / 2, LEAST_AIM, MOST_AIM);
    watch->aim = (int16_t)((correction ? correction > 0 : watch->aim < 0) ? size : -size);
}

// Returns false if the ring's data ends too soon after `position`.
static bool set_mark(keyon_ps1_streams *state, uint32_t index, uint32_t position, uint32_t pitch)
{
    const keyon_ring *ring = &state->player.rings[index];
    const keyon_ps1_watch *watch = &state->watches[index];
    uint32_t frames = ring->present.sample.frames;
    // The estimate can be a tick out, and a mark that the voice has passed is never reached.
    uint32_t least = keyon_min(watch->step + watch->step / 2, frames / 4) + LEAST_LEAD;
    uint32_t lead =
        keyon_frames_in(pitch << (KEYON_RATE_BITS - KEYON_SPU_PITCH_BITS), KEYON_MARK_MS);
    lead = keyon_min(lead, frames / KEYON_MARKS_PER_LAP);
    lead = (lead > least ? lead : least) << watch->misses;
    if (watch->step && lead >= 2 * least + MOST_AIM)
        lead = aim_at_tick(watch, ring->shared->progress.played, position + lead) - position;
    int32_t room = (int32_t)(keyon_ring_supply(ring)->written - position) - LEAST_LEAD;
    if (room < (int32_t)least)
        return false;

    uint32_t block = (position + keyon_min(lead, room) - watch->lap_start) / KEYON_SPU_BLOCK_FRAMES;
    uint32_t offset = block * KEYON_SPU_BLOCK_BYTES;
    uint32_t bytes = ring->present.sample.channel_bytes - KEYON_RING_SPARE_BYTES;
    while (offset >= bytes)
        offset -= bytes;
    // An upload to what lies before the ring leaves the transfer address on its first block.
    if (!offset) {
        block++;
        offset = KEYON_SPU_BLOCK_BYTES;
    }
    state->mark = (keyon_ps1_mark){true,
                                   index,
                                   watch->lap_start + block * KEYON_SPU_BLOCK_FRAMES,
                                   ring->address + offset,
                                   pitch,
                                   lead,
                                   0};
    keyon_spu_write_checked(state->ps1, KEYON_SPU_IRQ_ADDRESS,
                            state->mark.address / KEYON_SPU_ADDRESS_UNIT);
    keyon_spu_wait_for_status(state->ps1, KEYON_SPU_STATUS_IRQ, 0);
    keyon_spu_change_control(state->ps1, 0, KEYON_SPU_CONTROL_IRQ);
    return true;
}

// Gives the mark to the next ring that is playing. In an interrupt the positions are those of the
// last tick, since which a voice at `late_pitch` has played `late` frames.
static void move_mark(keyon_streams *streams, uint32_t late, uint32_t late_pitch)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    for (uint32_t turn = 0, index = state->mark.ring; turn < streams->count; turn++) {
        index = index + 1 < streams->count ? index + 1 : 0;
        const keyon_ring *ring = &state->player.rings[index];
        uint32_t pitch = is_current(state, index) ? pitch_of(state, ring) : 0;
        if (!pitch)
            continue;
        uint32_t ahead = late;
        if (late && pitch != late_pitch)
            ahead = (uint64_t)late * ((pitch << 16) / late_pitch) >> 16;
        if (set_mark(state, index, ring->shared->progress.played + ahead, pitch))
            return;
    }
}

static void note_hit(keyon_ps1_streams *state)
{
    uint32_t index = state->mark.ring;
    if (state->mark.is_set && is_current(state, index)) {
        state->player.shared[index].progress.freed = state->mark.frame - DECODER_LEAD;
        state->watches[index].was_hit = true;
        state->watches[index].misses = 0;
    }
    state->sleep_us = 0;
    keyon_ps1_clear_mark(state);
}

void keyon_ps1_pass_mark(keyon_streams *streams)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    const keyon_ps1_mark *mark = &state->mark;
    int32_t late = (int32_t)(mark->frame - state->player.shared[mark->ring].progress.played);
    bool is_known = mark->is_set && is_current(state, mark->ring) && late > 0;
    note_hit(state);
    move_mark(streams, is_known ? late : 0, mark->pitch);
}

// The voice has not reached the mark, so the estimate must not pass it. If that goes on, the mark
// was set behind the voice, and the next is set further on.
static uint32_t hold_at_mark(keyon_ps1_streams *state, keyon_ps1_watch *watch, uint32_t position)
{
    keyon_ps1_mark *mark = &state->mark;
    mark->overdue += position - mark->frame;
    watch->was_held = true;
    if (mark->overdue < mark->lead)
        return mark->frame;
    watch->misses += watch->misses < MOST_MISSES;
    keyon_ps1_clear_mark(state);
    return mark->frame + mark->overdue;
}

// ---- The tick ----

// The frames from `from` to the fence that the voice has reached, or UINT32_MAX.
static uint32_t frames_to_fence(const keyon_ps1_streams *state, const keyon_ring *ring,
                                const keyon_voice *voice, uint32_t from)
{
    enum { LAST_BLOCK = KEYON_FENCE_BYTES - KEYON_SPU_BLOCK_BYTES };
    const keyon_sample *sample = &ring->present.sample;
    uint32_t repeat =
        keyon_spu_read(state->ps1, voice->index * KEYON_SPU_VOICE_STRIDE + KEYON_SPU_REPEAT);
    uint32_t offset = repeat * KEYON_SPU_ADDRESS_UNIT - LAST_BLOCK - sample->address -
                      (voice->channel ? sample->channel_bytes : 0);
    if (offset >= sample->channel_bytes - KEYON_RING_SPARE_BYTES)
        return UINT32_MAX;
    uint32_t frame = offset / KEYON_SPU_BLOCK_BYTES * KEYON_SPU_BLOCK_FRAMES;
    return (frame + sample->frames - from % sample->frames) % sample->frames;
}

// Voices reach the fence at the end of a track, and if ticks stop for longer than the ring lasts.
KEYON_OUT_OF_LINE static bool has_reached_fence(keyon_ps1_streams *state, uint32_t index)
{
    keyon_ring *ring = &state->player.rings[index];
    keyon_stream_shared *shared = ring->shared;
    const volatile keyon_stream_supply *supply = keyon_ring_supply(ring);
    keyon_ps1_watch *watch = &state->watches[index];
    uint32_t from = shared->progress.freed - watch->lap_start + ring->present.sample.frames;
    uint32_t frames = UINT32_MAX;
    for (uint32_t channel = 0; channel < ring->present.sample.channels; channel++)
        frames =
            keyon_min(frames, frames_to_fence(state, ring, ring->instance->voices[channel], from));
    if (frames == UINT32_MAX)
        return false;

    shared->progress.played = shared->progress.freed += frames;
    watch->misses = 0;
    if (state->mark.is_set && state->mark.ring == index)
        keyon_ps1_clear_mark(state);
    if (supply->state != KEYON_SUPPLY_COMPLETE || shared->progress.played != supply->written)
        keyon_ring_ran_dry(&state->player, &state->ps1->engine, ring);
    return true;
}

// Returns the frames that a voice plays in that time, and carries the fraction over.
static uint32_t advance(keyon_ps1_watch *watch, uint32_t elapsed_us)
{
    uint64_t steps = ((uint64_t)elapsed_us * (watch->pitch * FRAMES_PER_US) >> FRAMES_PER_US_BITS) +
                     watch->fraction;
    watch->fraction = (uint32_t)steps % (1 << KEYON_SPU_PITCH_BITS);
    return (uint32_t)(steps >> KEYON_SPU_PITCH_BITS);
}

void keyon_ps1_advance_rings(keyon_client *client)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(client->streams);
    for (uint32_t index = 0; state->pending_us && index < client->streams->count; index++) {
        if (!is_current(state, index))
            continue;
        keyon_ring *ring = &state->player.rings[index];
        ring->shared->progress.played += advance(&state->watches[index], state->pending_us);
        keyon_ring_report(ring, ring->shared->progress.played);
    }
    state->sleep_us -= keyon_min(state->sleep_us, state->pending_us);
    state->pending_us = 0;
}

static uint32_t estimate_position(keyon_ps1_streams *state, uint32_t index, uint32_t pitch,
                                  uint32_t elapsed_us)
{
    keyon_ps1_watch *watch = &state->watches[index];
    const keyon_stream_progress *progress = &state->player.shared[index].progress;
    watch->pitch = pitch;
    watch->step = advance(watch, elapsed_us);
    uint32_t position = progress->played + watch->step;
    if (watch->was_hit) {
        watch->was_hit = false;
        int32_t beyond = (int32_t)(position - progress->freed);
        int32_t correction = keyon_clamp(beyond, 0, (int32_t)watch->step + DECODER_LEAD) - beyond;
        position += correction;
        adjust_aim(watch, watch->was_held ? -1 : correction);
        watch->was_held = false;
    }
    const keyon_ps1_mark *mark = &state->mark;
    if (!mark->is_set || mark->ring != index)
        return position;
    if (pitch < mark->pitch / 2 || !pitch)
        keyon_ps1_clear_mark(state); // the others must not wait for a voice that has slowed
    else if (keyon_is_before(mark->frame, position))
        return hold_at_mark(state, watch, position);
    return position;
}

// Returns the frames that can pass before the engine has something to do for the ring.
static int32_t watch_ring(keyon_ps1_streams *state, uint32_t index, uint32_t elapsed_us)
{
    keyon_ring *ring = &state->player.rings[index];
    keyon_stream_shared *shared = ring->shared;
    const volatile keyon_stream_supply *supply = keyon_ring_supply(ring);
    keyon_ps1_watch *watch = &state->watches[index];
    if (watch->epoch != ring->playlist.epoch)
        *watch = (keyon_ps1_watch){.epoch = ring->playlist.epoch, .lap_start = ring->lap_start};
    if (supply->epoch != watch->epoch)
        return 0;
    uint32_t pitch = pitch_of(state, ring);
    uint32_t position = estimate_position(state, index, pitch, elapsed_us);
    if (keyon_voice_is_started(ring->instance->voices[0]) && has_reached_fence(state, index))
        return 0;

    int32_t in_hand = (int32_t)(supply->written - position);
    if (in_hand <= 0 && pitch)
        position = supply->written - 1; // it is at the end only once it reaches the fence
    shared->progress.played = position;
    // A paused voice reaches no mark, so what lies well behind it is freed on the estimate alone.
    uint32_t well_behind = position - ring->present.sample.frames / 8;
    if (!pitch && keyon_is_before(shared->progress.freed, well_behind))
        shared->progress.freed = well_behind;
    if (shared->progress.freed - watch->lap_start >= ring->present.sample.frames)
        watch->lap_start += ring->present.sample.frames;

    int32_t to_end = (int32_t)(ring->origin + ring->track.frames - position);
    if (supply->state > KEYON_SUPPLY_COMPLETE || (!ring->playlist.source && to_end <= 0))
        return 0;
    keyon_ring_report(ring, position);
    if (ring->playlist.lead_in && pitch)
        to_end -= (int32_t)keyon_frames_in(ring->instance->rate, KEYON_HANDOVER_MS);
    int32_t to_guard =
        pitch ? in_hand - (int32_t)(shared->progress.guard + 2 * watch->step) : INT32_MAX;
    return ring->playlist.source || to_guard < to_end ? to_guard : to_end;
}

static uint32_t time_to_sleep(int32_t frames, uint32_t pitch)
{
    enum { MOST_FRAMES = 1 << 15 }; // which keeps the product within 32 bits
    if (frames <= 0 || !pitch)
        return frames <= 0 ? 0 : LONGEST_SLEEP_US;
    return keyon_min(frames, MOST_FRAMES) * (FEWEST_US_PER_FRAME << KEYON_SPU_PITCH_BITS) / pitch;
}

void keyon_ps1_watch_rings(keyon_streams *streams, uint32_t elapsed_us)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    keyon_ps1_advance_rings(streams->client);
    if (state->mark.is_set && !is_current(state, state->mark.ring))
        keyon_ps1_clear_mark(state);
    else if (keyon_ps1_polls_a_hit(streams))
        note_hit(state);
    state->sleep_us = LONGEST_SLEEP_US;
    bool has_rings = false;
    for (uint32_t index = 0; index < streams->count; index++) {
        if (!state->player.rings[index].instance)
            continue;
        has_rings = true;
        int32_t frames = watch_ring(state, index, keyon_min(elapsed_us, LONGEST_TICK_US));
        state->ps1->is_awake |= frames <= 0;
        state->sleep_us =
            keyon_min(state->sleep_us, time_to_sleep(frames, state->watches[index].pitch));
    }
    if (has_rings && !state->mark.is_set)
        move_mark(streams, 0, 0);
}
