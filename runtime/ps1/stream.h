// Streams on the PlayStation.
#pragma once

#include "client/stream.h"
#include "engine/stream.h"
#include "ps1/ps1.h"

// The estimate of where one ring's voices are, in stream frames; see stream_position.c.
typedef struct keyon_ps1_watch {
    uint32_t epoch;     // that it is for
    uint32_t fraction;  // of a frame, which `played` leaves out
    uint32_t lap_start; // a frame that lies at the ring's first byte
    uint32_t pitch;     // the voices' since the last full tick
    uint32_t step;      // the frames that they played in the last tick
    uint32_t misses;    // marks in a row that they never reached
    int16_t aim;        // see aim_at_tick()
    bool was_held;      // the estimate has been kept from passing the present mark
    bool was_hit;       // they have reached a mark since the last tick
} keyon_ps1_watch;

// The block that the IRQ address is on.
typedef struct keyon_ps1_mark {
    bool is_set;
    uint32_t ring; // kept while the mark is not set, so that the rings take turns
    uint32_t frame, address;
    uint32_t pitch, lead; // the voice's pitch when it was set, and how far ahead it was put
    uint32_t overdue;     // the frames by which the estimate would have passed it
} keyon_ps1_mark;

typedef enum keyon_ps1_transfer {
    KEYON_TRANSFER_STOPPED, // the chip has been told to leave its transfer mode
    KEYON_TRANSFER_RUNNING, // the DMA may be running, or the FIFO may still hold its data
    KEYON_TRANSFER_OLD,     // a tick has passed since it began, which is ample for both
} keyon_ps1_transfer;

typedef struct keyon_ps1_streams {
    keyon_ps1 *ps1;
    keyon_ps1_transfer transfer;
    uint32_t transfer_us;     // since it began
    bool is_lent;             // a bank's upload has the DMA channel
    bool began_between_ticks; // the transfer may be younger than `transfer_us` says
    bool is_behind;           // some ring is running low, so interrupts keep the uploads going
    // Most ticks only add their time to `pending_us`. A full tick, which moves the positions on by
    // that much, is due when it reaches `sleep_us`.
    uint32_t pending_us, sleep_us;
    keyon_ps1_mark mark;
    keyon_ps1_watch watches[KEYON_MOST_STREAMS];
    keyon_stream_player player;
} keyon_ps1_streams;

// A *fence* is three blocks that follow the last data in a ring. A voice that gets that far sinks
// to zero and mutes itself. It also leaves the last block's address in its repeat register, which
// tells the driver where it stopped.
enum { KEYON_FENCE_BYTES = 3 * KEYON_SPU_BLOCK_BYTES };

KEYON_INLINE keyon_ps1_streams *keyon_ps1_streams_of(keyon_streams *streams)
{
    return (keyon_ps1_streams *)streams->link_state;
}

// For a game that does not pass on the SPU's interrupt.
KEYON_INLINE bool keyon_ps1_polls_a_hit(keyon_streams *streams)
{
    const keyon_ps1_streams *state = keyon_ps1_streams_of(streams);
    return !streams->uses_interrupts && state->mark.is_set &&
           keyon_spu_read(state->ps1, KEYON_SPU_STATUS) & KEYON_SPU_STATUS_IRQ;
}

// ---- stream_position.c ----

// Moves each ring's `played` on by `pending_us`.
void keyon_ps1_advance_rings(keyon_client *client);
// Corrects `played` and `freed` by the marks, wakes the engine if it has work, and sets `sleep_us`.
void keyon_ps1_watch_rings(keyon_streams *streams, uint32_t elapsed_us);
// The IRQ has been raised. Frees the ring up to the mark, and sets the next.
void keyon_ps1_pass_mark(keyon_streams *streams);
void keyon_ps1_clear_mark(keyon_ps1_streams *state);
