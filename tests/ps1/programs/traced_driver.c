// Turns the sound test into one that notes the driver's every write. Link it with trace.c, the
// driver compiled with KEYON_PS1_BUS_HOOKS, and --wrap for the three functions at the end.
#include "soundtest/ps1/system.h"
#include "trace.h"

#include <keyon/keyon.h>

#ifndef KEYON_PS1_BUS_HOOKS
#define KEYON_PS1_BUS_HOOKS
#endif
#include "ps1/bus.h"

#define DMA_ADDRESS PORT32(0x0C0)
#define DMA_BLOCKS PORT32(0x0C4)
#define DMA_CONTROL PORT32(0x0C8)

enum {
    DMA_RUNNING = 1 << 24,
    DMA_BLOCKS_FROM_RAM = 0x201,
    DMA_BLOCK_WORDS = 16,
    UNUSED_REGISTER = 0x1B4
};

static uint32_t accesses;

static uint32_t read_register(keyon_spu_bus *bus, uint32_t offset)
{
    (void)bus;
    accesses++;
    return PORT16(0xC00 + offset);
}

static void write_register(keyon_spu_bus *bus, uint32_t offset, uint32_t value)
{
    (void)bus;
    accesses++;
    trace_write(offset, value);
}

static void start_dma(keyon_spu_bus *bus, const uint32_t *data, uint32_t bytes)
{
    (void)bus;
    trace_upload(data, bytes);
    DMA_ADDRESS = (uintptr_t)data;
    DMA_BLOCKS = bytes / (4 * DMA_BLOCK_WORDS) << 16 | DMA_BLOCK_WORDS;
    DMA_CONTROL = DMA_RUNNING | DMA_BLOCKS_FROM_RAM;
}

static bool dma_is_running(keyon_spu_bus *bus)
{
    (void)bus;
    return DMA_CONTROL & DMA_RUNNING;
}

static void stop_dma(keyon_spu_bus *bus)
{
    (void)bus;
    DMA_CONTROL = 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
keyon_result __real_keyon_init(keyon *audio, const keyon_config *config);
void __real_keyon_tick(keyon *audio, uint32_t elapsed_us);

keyon_result __wrap_keyon_init(keyon *audio, const keyon_config *config)
{
    static keyon_spu_bus bus = {.read = read_register,
                                .write = write_register,
                                .start_dma = start_dma,
                                .dma_is_running = dma_is_running,
                                .stop_dma = stop_dma};
    keyon_config hooked = *config;
    hooked.link_context = &bus;
    return __real_keyon_init(audio, &hooked);
}

void __wrap_keyon_tick(keyon *audio, uint32_t elapsed_us)
{
    accesses = 0;
    __real_keyon_tick(audio, elapsed_us);
    system_report("accesses", accesses);
}

void __wrap_platform_print(const char *text)
{
    if (text[0] == '@' && text[1] == 'E') {
        trace_write(UNUSED_REGISTER, 0); // marks the end
        trace_print();
    }
    system_print(text);
}
// NOLINTEND(bugprone-reserved-identifier)
