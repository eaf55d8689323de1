#include "desktop/spu_board.h"

enum { CYCLES_PER_FRAME = 768, SPU_BASE = 0x1F801C00 };

static uint32_t read_register(keyon_spu_bus *bus, uint32_t offset)
{
    spu_board *board = (spu_board *)bus;
    board->accesses++;
    return spu_chip_read(&board->chip, offset);
}

static void write_register(keyon_spu_bus *bus, uint32_t offset, uint32_t value)
{
    spu_board *board = (spu_board *)bus;
    board->accesses++;
    // The driver runs on the host and takes no time, so a write's cycle is that of its frame.
    if (board->trace.write)
        board->trace.write(board->trace.context, board->chip.frame,
                           (uint64_t)board->chip.frame * CYCLES_PER_FRAME, SPU_BASE + offset,
                           value);
    spu_chip_write(&board->chip, offset, (uint16_t)value);
}

static void start_dma(keyon_spu_bus *bus, const uint32_t *data, uint32_t bytes)
{
    spu_board *board = (spu_board *)bus;
    board->dma_is_stuck |= board->dma_hangs;
    if (!board->dma_is_stuck)
        spu_chip_dma_write(&board->chip, data, bytes);
}

static bool dma_is_running(keyon_spu_bus *bus)
{
    return ((spu_board *)bus)->dma_is_stuck;
}

static void stop_dma(keyon_spu_bus *bus)
{
    ((spu_board *)bus)->dma_is_stuck = false;
}

void spu_board_reset(spu_board *board, spu_rounding rounding)
{
    board->bus =
        (keyon_spu_bus){read_register, write_register, start_dma, dma_is_running, stop_dma};
    board->trace = (chip_trace){0};
    board->accesses = 0;
    board->dma_hangs = board->dma_is_stuck = false;
    spu_chip_reset(&board->chip, rounding);
}

void spu_board_render(spu_board *board, int16_t *samples, uint32_t frames)
{
    for (uint32_t done = 0; done < frames;)
        done += spu_chip_render(&board->chip, NULL, samples + 2 * (size_t)done, frames - done);
}
