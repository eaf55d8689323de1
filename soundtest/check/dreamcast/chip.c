#include "soundtest/check/dreamcast/chip.h"

enum {
    KEY_SCALE_OFF = AICA_KEY_SCALE_OFF << AICA_KEY_SCALE_SHIFT,
    RELEASE_US = 8000, // the fastest release takes 5.5 ms
    MONITOR_US = 1000,
};

static void set(uint32_t channel, uint32_t index, uint32_t value)
{
    chip_write(channel * AICA_CHANNEL_STRIDE + 4 * index, value);
}

// The register's other bits choose the video output.
void dreamcast_chip_hold_arm(bool is_held)
{
    uint32_t others = chip_read(AICA_ARM_CONTROL) & ~(uint32_t)AICA_ARM_RESET;
    chip_write(AICA_ARM_CONTROL, others | (is_held ? AICA_ARM_RESET : 0));
}

void dreamcast_chip_stop(void)
{
    dreamcast_chip_hold_arm(true);
    chip_write(AICA_ARM_INTERRUPT_ENABLE, 0);
    for (uint32_t output = 0; output < AICA_DSP_BUSES; output++)
        chip_write(AICA_RETURNS + 4 * output, 0);
    for (uint32_t offset = AICA_REGISTERS_END - 4; offset >= AICA_DSP_PROGRAM; offset -= 4)
        chip_write(offset, 0);
    for (uint32_t channel = 0; channel < AICA_CHANNELS; channel++) {
        set(channel, AICA_DIRECT, 0);
        set(channel, AICA_SEND, 0);
        set(channel, AICA_ENVELOPE_RELEASE, KEY_SCALE_OFF | AICA_RATE_FASTEST);
        set(channel, AICA_CONTROL, 0);
    }
    dreamcast_chip_commit();
    dreamcast_port_wait(RELEASE_US);
}

void dreamcast_chip_ready(uint32_t channel, check_channel settings)
{
    enum { DECAY_TO_SILENCE = AICA_RATE_MASK << AICA_DECAY_LEVEL_SHIFT };
    uint32_t address = CHECK_SAMPLES + settings.offset;
    set(channel, AICA_ADDRESS_LOW, address & 0xFFFF);
    set(channel, AICA_LOOP_START, settings.loop_start);
    set(channel, AICA_LOOP_END, settings.end);
    set(channel, AICA_ENVELOPE_RATES, settings.decay_rate << AICA_DECAY1_SHIFT | AICA_RATE_FASTEST);
    set(channel, AICA_ENVELOPE_RELEASE, KEY_SCALE_OFF | DECAY_TO_SILENCE);
    set(channel, AICA_PITCH, settings.pitch);
    set(channel, AICA_LFO, 0);
    set(channel, AICA_SEND, settings.send_level << AICA_SEND_LEVEL_SHIFT);
    set(channel, AICA_LEVEL, settings.level | AICA_FILTER_OFF);
    set(channel, AICA_CONTROL, settings.control | address >> 16 | AICA_KEY_ON);
}

// A commit through any channel acts on them all.
void dreamcast_chip_commit(void)
{
    set(0, AICA_CONTROL, chip_read(4 * AICA_CONTROL) | AICA_KEY_COMMIT);
}

void dreamcast_chip_monitor(uint32_t channel)
{
    chip_write(AICA_MONITOR_SELECT, channel << AICA_MONITOR_CHANNEL_SHIFT);
    dreamcast_port_wait(MONITOR_US);
}
