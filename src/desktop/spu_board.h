// The SPU model as the PlayStation driver's bus sees it.
#pragma once

#include "chips/spu.h"
#include "chips/trace.h"
#include "ps1/bus.h"

typedef struct spu_board {
    keyon_spu_bus bus;
    chip_trace trace;
    uint32_t accesses; // reads and writes so far
    // The model's transfers are over at once, but for these faults to inject:
    bool dma_hangs;    // each transfer gets stuck
    bool dma_is_stuck; // this one has, and no other starts until it is stopped
    spu_chip chip;
} spu_board;

void spu_board_reset(spu_board *board, spu_rounding rounding);
// Renders all of `frames`, for a caller with no IRQ to handle.
void spu_board_render(spu_board *board, int16_t *samples, uint32_t frames);
