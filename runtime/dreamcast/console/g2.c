#include "dreamcast/console/g2.h"

#define G2_PORT(address) (*(volatile uint32_t *)(address))
#define G2_FIFO_STATUS G2_PORT(0xA05F688C)
#define G2_DMA_SUSPEND(channel) G2_PORT(0xA05F781C + 0x20 * (channel))

enum {
    G2_FIFOS_BUSY = 1 << 0 | 1 << 4 | 1 << 5, // the AICA's, the bus's and the SH-4's
    G2_FIFO_WORDS = 8,
    G2_BURST_WORDS = 64,
    G2_DMA_CHANNELS = 3,
    G2_PATIENCE = 100000,
    INTERRUPTS_MASKED = 0xF0,
};

static void suspend_dma(uint32_t suspended)
{
    for (uint32_t channel = 0; channel < G2_DMA_CHANNELS; channel++)
        G2_DMA_SUSPEND(channel) = suspended;
}

static uint32_t take_bus(void)
{
    uint32_t status;
    __asm__ volatile("stc sr, %0" : "=r"(status));
    __asm__ volatile("ldc %0, sr" : : "r"(status | INTERRUPTS_MASKED) : "memory");
    suspend_dma(true);
    return status;
}

static void give_up_bus(uint32_t status)
{
    suspend_dma(false);
    __asm__ volatile("ldc %0, sr" : : "r"(status) : "memory");
}

static bool drain_fifos(void)
{
    for (uint32_t tries = 0; tries < G2_PATIENCE; tries++) {
        if (!(G2_FIFO_STATUS & G2_FIFOS_BUSY))
            return true;
    }
    return false;
}

static bool transfer(volatile uint32_t *to, const volatile uint32_t *from, uint32_t count)
{
    bool is_moving = true;
    for (uint32_t done = 0; done < count && is_moving;) {
        uint32_t status = take_bus();
        uint32_t burst_end = keyon_min(count, done + G2_BURST_WORDS);
        while (done < burst_end && (is_moving = drain_fifos())) {
            for (uint32_t end = keyon_min(count, done + G2_FIFO_WORDS); done < end; done++)
                to[done] = from[done];
        }
        give_up_bus(status);
    }
    return is_moving;
}

bool keyon_g2_read(uint32_t *to, uint32_t address, uint32_t count)
{
    return transfer(to, &G2_PORT(address), count);
}

bool keyon_g2_write(uint32_t address, const uint32_t *from, uint32_t count)
{
    return transfer(&G2_PORT(address), from, count);
}
