// The AICA model with the driver's ARM side running beside it, and a client's link to both.
#pragma once

#include "chips/aica.h"
#include "client/stream_link.h"
#include "dreamcast/aica.h"
#include "preview/machine.h"

typedef struct dreamcast_board {
    keyon_aica_bus bus;
    machine_trace trace;
    uint32_t frame;
    uint32_t tick_fraction; // fifths of a frame that the timer has yet to count
    uint32_t bus_words;     // that the client has read and written in the mailbox
    uint32_t overloads;     // ticks whose rings a console's ARM could not have filled in time
    keyon_aica driver;
    aica_chip chip;
} dreamcast_board;

// Its link_context is a dreamcast_board that has been reset.
extern const keyon_link DREAMCAST_BOARD_LINK;
extern const keyon_stream_link DREAMCAST_BOARD_STREAM_LINK;

void dreamcast_board_reset(dreamcast_board *board, aica_behaviour behaviour);
// Runs the driver's tick every 4 ms on the way.
void dreamcast_board_render(dreamcast_board *board, int16_t *samples, uint32_t frames);
