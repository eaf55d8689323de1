// The parts of the Dreamcast that the sound test drives itself.
#pragma once

#include <stdint.h>

#define REGISTER8(address) (*(volatile uint8_t *)(address))
#define REGISTER16(address) (*(volatile uint16_t *)(address))
#define REGISTER32(address) (*(volatile uint32_t *)(address))

// Starts the clock and the serial port.
void system_start(void);
// Counts up 12,500,000 times a second.
uint32_t system_clock(void);

void video_start(void);
void pad_start(void);
