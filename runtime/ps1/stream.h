// Streams on the PlayStation.
#pragma once

#include "client/stream.h"
#include "engine/stream.h"
#include "ps1/ps1.h"

// What is known of where one ring's voices are, in stream frames.
typedef struct keyon_ps1_watch {
    uint32_t epoch;
    uint32_t fraction;  // of a frame, below the reckoned position
    uint32_t lap_start; // the frame at the ring's start
    uint32_t pitch;     // since the rings were last watched
    uint32_t step;      // the frames of the last tick
    uint32_t misses;    // marks in a row that were given up
    bool was_hit;       // since the last tick; its mark is the ring's `freed`
} keyon_ps1_watch;

// The block that the IRQ address is on.
typedef struct keyon_ps1_mark {
    bool is_set;
    uint32_t ring; // which keeps its value while the mark is not set, so that rings take turns
    uint32_t frame, address;
    uint32_t pitch, lead; // when it was set
    uint32_t overdue;     // frames that the reckoning has been held back for it
} keyon_ps1_mark;

typedef enum keyon_ps1_transfer {
    KEYON_TRANSFER_STOPPED, // the chip has been published to leave its transfer mode
    KEYON_TRANSFER_RUNNING, // or may be; the FIFO may still hold data after the DMA ends
    KEYON_TRANSFER_OLD,     // as running, but a tick has passed, which is ample for both
} keyon_ps1_transfer;

typedef struct keyon_ps1_streams {
    keyon_ps1 *ps1;
    keyon_ps1_transfer transfer;
    uint32_t transfer_us;     // since it began
    bool is_lent;             // to a bank's upload
    bool began_between_ticks; // an upload may have begun since the last tick
    bool is_behind;           // a ring is, so interrupts keep the uploads going
    // Most ticks only add to the time that the positions are owed, until it reaches the time to
    // doze.
    uint32_t pending_us, sleep_us;
    keyon_ps1_mark mark;
    keyon_ps1_watch watches[KEYON_MOST_STREAMS];
    keyon_stream_player player;
} keyon_ps1_streams;

// Follows the data in a ring. A voice that gets this far sinks to zero, mutes itself, and leaves
// the last block's address in its repeat register.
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

// Moves each ring's `played` on by the time that is owed.
void keyon_ps1_advance_rings(keyon_client *client);
// Corrects that and `freed`, wakes the engine if it has work, and sets the time to doze.
void keyon_ps1_watch_rings(keyon_streams *streams, uint32_t elapsed_us);
// The IRQ has been raised. Notes what that proves, and moves the mark on.
void keyon_ps1_pass_mark(keyon_streams *streams);
void keyon_ps1_clear_mark(keyon_ps1_streams *state);
