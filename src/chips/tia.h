// The sound half of the Atari 2600's TIA: two channels, each a divider, a 5-bit and a 4-bit shift
// register and a 4-bit volume, into one resistor network.
//
// Left out: the two phases within an audio clock. A write acts from the next clock on.
#pragma once

#include <stdint.h>

enum {
    TIA_AUDC0 = 0x15,
    TIA_AUDF0 = 0x17,
    TIA_AUDV0 = 0x19,
    TIA_AUDIO_END = 0x1B,
    TIA_CHANNELS = 2,
    TIA_MOST_AUDC = 15,
    TIA_MOST_AUDF = 31,
    TIA_MOST_AUDV = 15,
    TIA_CYCLES_PER_LINE = 76,
    TIA_CYCLES_PER_CLOCK = 38, // of the CPU, for each audio clock
    TIA_FULL_SCALE = 24000,    // both channels high at full volume; the rest is room for ringing
};

// Divider steps in a period of each AUDC; 0 where the output is constant. Noise has no period, and
// counts as a square wave whose halves are random.
extern const uint16_t TIA_PERIODS[TIA_MOST_AUDC + 1];

typedef struct tia_channel {
    uint8_t audc, audf, audv;
    uint8_t divider, poly5, poly4;
} tia_channel;

// Starts zeroed.
typedef struct tia {
    tia_channel channels[TIA_CHANNELS];
} tia;

// `address` is from TIA_AUDC0 up to TIA_AUDIO_END.
void tia_write(tia *chip, uint32_t address, uint8_t value);

// Runs one audio clock and returns the output, 0 to TIA_FULL_SCALE.
int32_t tia_clock(tia *chip);

// The output when the volumes of the channels that are high add up to `volume`.
int32_t tia_level(int32_t volume);
