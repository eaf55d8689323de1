// Streams on the PlayStation: uploads that nothing waits for, and the interrupt entry points.
#include "ps1/stream.h"

_Static_assert(sizeof(keyon_ps1_streams) <= KEYON_STREAM_LINK_STATE_BYTES,
               "KEYON_STREAM_WORDS() is too small");

enum {
    FLAGS_AT = 1,
    FENCE_WORDS = KEYON_FENCE_BYTES / 4,
    SINKING_BLOCK = 1 << 4, // with no data, filter 1 lets the last sample sink to zero
    MUTING_BLOCK = SINKING_BLOCK | (KEYON_SPU_FLAG_LOOP_START | KEYON_SPU_FLAG_END) << 8,
    LONGEST_PIECE_BYTES = KEYON_MOST_PART_SECTORS * KEYON_SECTOR_BYTES,
    LONGEST_TRANSFER_US = 3000, // twice what the longest piece takes
    HUNG_TRANSFER_US = 500000,
};

// The ring's voices are about to start again, so a mark that the old ones reach says nothing of
// them.
static void forget_marks(keyon_engine *engine, const keyon_ring *ring)
{
    keyon_ps1_streams *state = (keyon_ps1_streams *)((char *)engine->players[KEYON_KIND_STREAM] -
                                                     offsetof(keyon_ps1_streams, player));
    uint32_t index = (uint32_t)(ring - state->player.rings);
    if (state->mark.is_set && state->mark.ring == index)
        keyon_ps1_clear_mark(state);
    state->watches[index].was_hit = false;
}

static uint32_t describe_ring(keyon_engine *engine, const keyon_ring *ring, uint32_t *chip_words,
                              uint32_t format, bool is_mid_sound)
{
    forget_marks(engine, ring);
    keyon_ps1_keep_reverb_above(keyon_ps1_of_engine(engine), ring->address + ring->bytes);
    // The decoder starts from zero, so in mid-sound its first samples are wrong.
    uint32_t attack = is_mid_sound ? KEYON_SPU_ADSR_ATTACK(KEYON_SPU_DECLICK_SHIFT << 2) : 0;
    *(keyon_ps1_sample *)chip_words = (keyon_ps1_sample){KEYON_SPU_ADSR_GATE | attack};
    return format == KEYON_SPU_ADPCM ? 2 * KEYON_SPU_BLOCK_FRAMES : 0;
}

// The estimate takes a key-on to be at the start of its tick. A handover's comes after more work
// than the old voices' did, by about this many samples on an R3000.
#ifdef KEYON_CONSOLE
enum { KEY_ON_LATENESS = 7 };
#else
enum { KEY_ON_LATENESS = 0 };
#endif

static uint32_t frames_played(keyon_engine *engine, const keyon_voice *voice)
{
    return keyon_ps1_progress(keyon_ps1_of_engine(engine), voice->index).played -
           (KEY_ON_LATENESS * voice->rate >> KEYON_RATE_BITS);
}

// ---- Uploads ----

static bool is_ready(keyon_streams *streams)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    keyon_ps1 *ps1 = state->ps1;
    if (state->is_lent)
        return false;
    if (state->transfer == KEYON_TRANSFER_STOPPED)
        return true;
    if (keyon_spu_bus_dma_is_running(ps1->bus)) {
        if (state->transfer_us < HUNG_TRANSFER_US)
            return false;
        keyon_spu_bus_stop_dma(ps1->bus);
        ps1->engine.mailbox.counters.hardware_timeouts++;
    }
    if (state->transfer == KEYON_TRANSFER_RUNNING ||
        keyon_spu_read(ps1, KEYON_SPU_STATUS) & KEYON_SPU_STATUS_BUSY)
        keyon_ps1_wait_for_fifo(ps1);
    keyon_spu_change_control(ps1, KEYON_SPU_CONTROL_TRANSFER, 0);
    state->transfer = KEYON_TRANSFER_STOPPED;
    return true;
}

// Adds the flags that loop the ring, and a fence after the data. Returns the bytes to send.
static uint32_t add_flags(const keyon_stream_piece *piece)
{
    uint32_t bytes = piece->bytes;
    if (piece->ends_ring) {
        piece->data[bytes - KEYON_SPU_BLOCK_BYTES + FLAGS_AT] =
            KEYON_SPU_FLAG_END | KEYON_SPU_FLAG_REPEAT;
    } else {
        uint32_t *fence = (uint32_t *)(piece->data + bytes);
#pragma GCC unroll 12
        for (uint32_t word = 0; word < FENCE_WORDS; word++)
            fence[word] = word % 4 ? 0 : word + 4 < FENCE_WORDS ? SINKING_BLOCK : MUTING_BLOCK;
        if (piece->ends_abruptly)
            fence[0] = 0;
        bytes += KEYON_FENCE_BYTES;
    }
    if (piece->starts_ring)
        piece->data[FLAGS_AT] = KEYON_SPU_FLAG_LOOP_START;
    return (bytes + KEYON_BANK_UNIT - 1) & -KEYON_BANK_UNIT;
}

static void send_to_ring(keyon_streams *streams, const keyon_stream_piece *piece)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    // An upload that passes over the mark raises the IRQ too, as when the data ahead is replaced.
    if (state->mark.is_set &&
        state->mark.address - piece->address <= piece->bytes + KEYON_RING_SPARE_BYTES)
        keyon_ps1_clear_mark(state);
    keyon_ps1_aim_transfer(state->ps1, piece->address);
    keyon_ps1_start_transfer(state->ps1, (const uint32_t *)piece->data, add_flags(piece));
    state->transfer = KEYON_TRANSFER_RUNNING;
    state->transfer_us = 0;
}

static bool is_any_behind(keyon_streams *streams)
{
    KEYON_EACH_STREAMER (streamer, streams) {
        streamer->progress.freed = streamer->shared->progress.freed;
        if (streamer->supply.state == KEYON_SUPPLY_FLOWING
                ? keyon_streamer_is_behind(streamer, streamer->supply.written)
                : streamer->prefetch && !streamer->has_missed_join)
            return true;
    }
    return false;
}

KEYON_OUT_OF_LINE static void age_transfer(keyon_ps1_streams *state, uint32_t elapsed_us)
{
    state->transfer_us += keyon_min(elapsed_us, HUNG_TRANSFER_US / 4);
    if (state->transfer_us >= LONGEST_TRANSFER_US && !state->began_between_ticks)
        state->transfer = KEYON_TRANSFER_OLD;
    state->began_between_ticks = false;
}

KEYON_OUT_OF_LINE static void tick_fully(keyon_streams *streams, uint32_t elapsed_us)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    state->player.has_changed = false;
    keyon_ps1_watch_rings(streams, elapsed_us);
    keyon_streams_tick(&streams->extension, streams->client, elapsed_us);
    state->is_behind = is_any_behind(streams);
    if (state->is_behind || streams->has_queue_work ||
        (streams->read.streamer && !streams->is_serviced))
        state->sleep_us = 0;
}

// A ring that is keeping up needs a full tick only when it passes a mark. The ticks in between each
// send one piece into the space that this freed. The piece before has had a whole frame to arrive,
// so they never wait.
static void tick_rings(keyon_extension *extension, keyon_client *client, uint32_t elapsed_us)
{
    keyon_streams *streams = (keyon_streams *)extension;
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    const keyon_queue *queue = &client->mailbox->queue;
    if (state->transfer != KEYON_TRANSFER_STOPPED)
        age_transfer(state, elapsed_us);
    if (state->pending_us + (uint64_t)elapsed_us >= state->sleep_us || state->player.has_changed ||
        queue->written != queue->taken || keyon_ps1_polls_a_hit(streams)) {
        tick_fully(streams, elapsed_us);
        return;
    }
    state->pending_us += elapsed_us;
    if (!streams->sending)
        return;
    const keyon_streamer *streamer = streams->sending;
    keyon_streams_upload(streams);
    if (streamer->prefetch)
        state->sleep_us = 0;
    if (!streams->sending && !streams->read.streamer)
        keyon_streams_start_read(streams, false);
}

// Uploads from an interrupt. With no clock between ticks, each has to wait for the SPU's FIFO to
// drain, so they are made only for rings that have fallen behind, as they do when they start, after
// an outage, or if ticks stop.
static void catch_up(keyon_streams *streams)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    state->is_behind = is_any_behind(streams);
    if (!state->is_behind)
        return;
    KEYON_EACH_STREAMER (streamer, streams)
        keyon_streamer_refresh(streams, streamer);
    if (streams->read.streamer)
        keyon_streams_poll_read(streams, 0);
    keyon_streams_upload(streams);
    state->began_between_ticks = state->transfer != KEYON_TRANSFER_STOPPED;
    if (!streams->read.streamer)
        keyon_streams_start_read(streams, false);
}

// A bank's upload borrows the DMA channel for each of its slices.
static void lend_dma(keyon_client *client, bool is_lent)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(client->streams);
    uint32_t lock = keyon_lock(client);
    bool is_running = is_lent && state->transfer != KEYON_TRANSFER_STOPPED;
    state->is_lent = is_lent;
    state->transfer = KEYON_TRANSFER_STOPPED;
    if (!is_lent) {
        keyon_spu_change_control(state->ps1, KEYON_SPU_CONTROL_TRANSFER, 0);
        catch_up(client->streams);
    }
    keyon_unlock(client, lock);
    if (is_running)
        keyon_ps1_finish_transfer(state->ps1, LONGEST_PIECE_BYTES);
}

// ---- Interrupts ----

void keyon_spu_interrupt(keyon *audio)
{
    keyon_client *client = keyon_client_of(audio);
    uint32_t lock = keyon_lock(client);
    if (client->streams && client->streams->uses_interrupts) {
        keyon_ps1_pass_mark(client->streams);
        catch_up(client->streams);
    }
    keyon_unlock(client, lock);
}

void keyon_dma_interrupt(keyon *audio)
{
    keyon_client *client = keyon_client_of(audio);
    keyon_streams *streams = client->streams;
    if (!streams || !keyon_ps1_streams_of(streams)->is_behind || !streams->uses_interrupts)
        return;
    uint32_t lock = keyon_lock(client);
    catch_up(streams);
    keyon_unlock(client, lock);
}

// ---- The link ----

static keyon_stream_shared *open_streams(keyon_client *client, keyon_streams *streams)
{
    static const keyon_ring_chip RING_CHIP = {.describe = describe_ring,
                                              .frames_played = frames_played,
                                              .heard_ahead = 1,
                                              .tracks_position = true};
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    state->ps1 = keyon_ps1_of_client(client);
    state->ps1->lend_dma = lend_dma;
    state->ps1->refresh_streams = keyon_ps1_advance_rings;
    keyon_stream_player_init(&state->player, &state->ps1->engine, &RING_CHIP);
    keyon_spu_change_control(state->ps1, KEYON_SPU_CONTROL_TRANSFER | KEYON_SPU_CONTROL_IRQ, 0);
    return state->player.shared;
}

static void close_streams(keyon_streams *streams)
{
    keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    if (state->transfer != KEYON_TRANSFER_STOPPED)
        keyon_ps1_finish_transfer(state->ps1, LONGEST_PIECE_BYTES);
    keyon_ps1_clear_mark(state);
    state->ps1->lend_dma = NULL;
    state->ps1->refresh_streams = NULL;
}

#ifdef KEYON_CONSOLE
#define KEYON_DESKTOP_STREAM_LINK KEYON_CONSOLE_STREAM_LINK
#endif

const keyon_stream_link KEYON_DESKTOP_STREAM_LINK = {
    .formats = 1 << KEYON_SPU_ADPCM,
    .is_local = true,
    .open = open_streams,
    .close = close_streams,
    .tick = tick_rings,
    .refresh = keyon_ps1_advance_rings,
    .is_ready = is_ready,
    .send = send_to_ring,
};
