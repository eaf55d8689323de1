// A critical section on the R3000. It nests, and is harmless within an interrupt.
#pragma once

#include <stdint.h>

static inline void keyon_restore_interrupts(uint32_t held)
{
    __asm__ volatile("mtc0 %0, $12\n\tnop" : : "r"(held) : "memory");
}

static inline uint32_t keyon_hold_interrupts(void)
{
    enum { STATUS_INTERRUPTS_ON = 1 << 0 };
    uint32_t status;
    __asm__ volatile("mfc0 %0, $12\n\tnop" : "=r"(status));
    keyon_restore_interrupts(status & ~(uint32_t)STATUS_INTERRUPTS_ON);
    return status;
}
