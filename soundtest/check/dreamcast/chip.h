// The AICA as the checks drive it from the SH-4, without Keyon's driver.
#pragma once

#include "dreamcast/console/g2.h"
#include "dreamcast/registers.h"
#include "soundtest/check/dreamcast/checks.h"
#include "soundtest/check/dreamcast/port.h"

// Sound RAM, above the ARM's program.
enum { CHECK_SAMPLES = 0x10000, CHECK_DSP_RING = 0x40000 };

// A channel's settings. Zeros play PCM16 from CHECK_SAMPLES once, at 44,100 Hz, to nowhere. The
// filter is off, the attack is the fastest, and nothing goes to the speakers.
typedef struct check_channel {
    uint32_t control; // the format and AICA_LOOP
    uint32_t offset;  // bytes from CHECK_SAMPLES
    uint32_t loop_start, end;
    uint32_t pitch;
    uint32_t decay_rate;
    uint32_t level;      // the attenuation and AICA_LEVEL_OFF
    uint32_t send_level; // to the DSP's bus 0
} check_channel;

static inline uint32_t chip_read(uint32_t offset)
{
    return dreamcast_port_read(KEYON_G2_REGISTERS + offset) & 0xFFFF;
}

static inline void chip_write(uint32_t offset, uint32_t value)
{
    dreamcast_port_write(KEYON_G2_REGISTERS + offset, value);
}

static inline void chip_write_dsp(uint32_t step, uint32_t word, uint32_t value)
{
    chip_write(AICA_DSP_PROGRAM + 4 * (step * AICA_DSP_STEP_WORDS + word), value);
}

static inline uint32_t ram_read(uint32_t address)
{
    return dreamcast_port_read(KEYON_G2_SOUND_RAM + address);
}

static inline void ram_write(uint32_t address, uint32_t value)
{
    dreamcast_port_write(KEYON_G2_SOUND_RAM + address, value);
}

static inline uint32_t microseconds_since(uint32_t clock)
{
    enum { CLOCKS_IN_2_US = PORT_CLOCKS_PER_MS / 500 };
    return (dreamcast_port_clock() - clock) / CLOCKS_IN_2_US * 2;
}

void dreamcast_chip_hold_arm(bool is_held);
// Holds the ARM, and stops the interrupts, the DSP and every channel, whatever they were doing.
void dreamcast_chip_stop(void);
// Sets a channel's key bit too. It starts, with all others that are ready, at the next commit.
void dreamcast_chip_ready(uint32_t channel, check_channel settings);
void dreamcast_chip_commit(void);
// Turns the monitor to a channel, and gives it ample time.
void dreamcast_chip_monitor(uint32_t channel);
