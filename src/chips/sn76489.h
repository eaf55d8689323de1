// The BBC Micro's SN76489 at 4 MHz, with its 15-bit noise register, and the output stage after it.
//
// Left out: the time that a write takes, and the slow decay of a held output. The output stage is
// an estimate: one pole at 8 kHz.
#pragma once

#include "chips/band_limiter.h"

#include <stdbool.h>

enum {
    SN76489_CLOCK = 4000000,
    SN76489_TONE_HERTZ = SN76489_CLOCK / 32, // over the divider
    SN76489_CHANNELS = 4,                    // in the chip's order, which ends with the noise
    SN76489_NOISE = 3,
    SN76489_LARGEST_DIVIDER = 1023,
    SN76489_SILENT = 15, // attenuation, in steps of 2 dB
    SN76489_NOISE_BITS = 15,
    SN76489_SAMPLE_RATE = 44100,
};

// The noise register.
enum { SN76489_NOISE_RATE = 3, SN76489_NOISE_FOLLOWS_TONE = 3, SN76489_NOISE_WHITE = 4 };

// The dividers that clock the noise at its three fixed rates are this, doubled and doubled again.
enum { SN76489_FASTEST_NOISE_DIVIDER = 16 };

typedef struct sn76489_registers {
    uint16_t pitch[SN76489_CHANNELS]; // three dividers and the noise register
    uint8_t attenuation[SN76489_CHANNELS];
    uint8_t latched;
} sn76489_registers;

typedef struct sn76489 {
    sn76489_registers registers;
    uint16_t counter[SN76489_CHANNELS];
    bool is_high[SN76489_CHANNELS];
    uint16_t noise;
    uint32_t step_phase;
    int32_t level, output;
    band_limiter limiter;
} sn76489;

// Silent, with every pitch at zero.
void sn76489_reset_registers(sn76489_registers *registers);
// Returns whether the byte restarts the noise.
bool sn76489_decode(sn76489_registers *registers, uint8_t byte);

void sn76489_reset(sn76489 *chip);
void sn76489_write(sn76489 *chip, uint8_t byte);
int16_t sn76489_sample(sn76489 *chip);
