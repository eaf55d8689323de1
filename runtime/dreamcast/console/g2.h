// The SH-4's way to sound RAM and the AICA's registers, over the G2 bus.
#pragma once

#include "common/arithmetic.h"

#define KEYON_G2_REGISTERS 0xA0700000u
#define KEYON_G2_SOUND_RAM 0xA0800000u

// Each works in short bursts with interrupts masked and G2 DMA suspended, as the bus requires, and
// returns false if its FIFO did not drain in time.
bool keyon_g2_read(uint32_t *to, uint32_t address, uint32_t count);
bool keyon_g2_write(uint32_t address, const uint32_t *from, uint32_t count);
