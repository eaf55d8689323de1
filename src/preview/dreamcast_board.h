// The Dreamcast's sound system as the SH-4 sees it, keeping the console's time.
//
// The game's own code takes no time. But the ARM runs on while the game waits for it, and what is
// heard meanwhile is kept for the next render.
#pragma once

#include "chips/arm7_system.h"
#include "dreamcast/link.h"
#include "preview/load_meter.h"

enum { DREAMCAST_BOARD_KEPT_FRAMES = 1 << 17 };

// It is the link_context for KEYON_DREAMCAST_LINK, which loads the ARM program.
typedef struct dreamcast_board {
    keyon_sh4_bus bus;
    chip_trace trace;     // `cycle` counts the ARM's clocks
    uint32_t bus_words;   // that the client has read and written
    uint64_t first_frame; // the system's frame from which the trace and the meter count
    uint64_t heard;       // the system's frame that the next render starts with
    bool has_begun;
    uint32_t idle_after; // the number of ticks done when the ARM was last idle
    load_meter meter;
    arm7_system system;
    int16_t kept[DREAMCAST_BOARD_KEPT_FRAMES][2];
} dreamcast_board;

void dreamcast_board_reset(dreamcast_board *board, aica_behaviour behaviour);
// Forgets what has been heard, and makes now the start of time. It first waits until a tick is
// about to fall due, so that the next call is acted on at once.
void dreamcast_board_begin(dreamcast_board *board);
void dreamcast_board_render(dreamcast_board *board, int16_t *samples, uint32_t frames);

// For a program that drives the chip by itself. The time is system.clock, and each access takes
// some.
void dreamcast_board_wait(dreamcast_board *board, uint32_t clocks);
uint32_t dreamcast_board_read(dreamcast_board *board, uint32_t g2_address);
void dreamcast_board_write(dreamcast_board *board, uint32_t g2_address, uint32_t value);

static inline const keyon_aica_header *dreamcast_board_header(const dreamcast_board *board)
{
    return (const keyon_aica_header *)(board->system.chip.ram + KEYON_AICA_HEADER);
}
