#include "chips/tia.h"

const uint16_t TIA_PERIODS[TIA_MOST_AUDC + 1] = {0, 15, 465, 465, 2, 2, 31, 31,
                                                 2, 31, 31,  0,   6, 6, 93, 93};

#include <stdbool.h>

// AUDC's low two bits choose when the 4-bit register moves.
enum { JOINED, EVERY_STEP, TWICE_IN_31, WHEN_POLY5_IS_SET };
// Its high two bits choose what is shifted in.
enum { FROM_POLY4, HALVE, FROM_POLY5, DIVIDE_BY_SIX };

// The 4-bit register inverts at each stage, so this is how the state that would stall it reads.
enum { POLY4_STALLED = 0x0A };

static bool bit(uint8_t value, int index)
{
    return value >> index & 1;
}

static bool poly5_input(const tia_channel *channel)
{
    uint8_t poly5 = channel->poly5;
    if (channel->audc % 4 != JOINED)
        return poly5 == 0 || bit(poly5, 0) != bit(poly5, 2);
    // Joined, the two registers make one of nine bits. AUDC 0 just fills them.
    bool stalled = poly5 == 0 && channel->poly4 == POLY4_STALLED;
    return channel->audc == 0 || stalled || bit(poly5, 0) != bit(channel->poly4, 0);
}

static bool poly4_input(const tia_channel *channel)
{
    uint8_t poly4 = channel->poly4;
    switch (channel->audc / 4) {
    case FROM_POLY4:
        return channel->audc != 0 && poly4 != POLY4_STALLED && bit(poly4, 0) != bit(poly4, 1);
    case HALVE:
        return !bit(poly4, 3);
    case FROM_POLY5:
        return !bit(channel->poly5, 0);
    default:
        return poly4 >> 1 != 0 && !bit(poly4, 1);
    }
}

static bool poly4_moves(const tia_channel *channel)
{
    switch (channel->audc % 4) {
    case TWICE_IN_31:
        return channel->poly5 >> 1 == 1;
    case WHEN_POLY5_IS_SET:
        return bit(channel->poly5, 0);
    default:
        return true;
    }
}

static void clock_channel(tia_channel *channel)
{
    // The divider looks for equality, so after AUDF drops below it, it runs on and wraps.
    if (channel->divider != channel->audf) {
        channel->divider = (channel->divider + 1) & TIA_MOST_AUDF;
        return;
    }
    channel->divider = 0;
    bool into_poly5 = poly5_input(channel);
    if (poly4_moves(channel))
        channel->poly4 = (uint8_t)(poly4_input(channel) << 3 | (channel->poly4 >> 1 ^ 7));
    channel->poly5 = (uint8_t)(into_poly5 << 4 | channel->poly5 >> 1);
}

void tia_write(tia *chip, uint32_t address, uint8_t value)
{
    tia_channel *channel = &chip->channels[(address - TIA_AUDC0) % TIA_CHANNELS];
    if (address < TIA_AUDF0)
        channel->audc = value & TIA_MOST_AUDC;
    else if (address < TIA_AUDV0)
        channel->audf = value & TIA_MOST_AUDF;
    else
        channel->audv = value & TIA_MOST_AUDV;
}

int32_t tia_level(int32_t volume)
{
    return TIA_FULL_SCALE * 2 * volume / (TIA_CHANNELS * TIA_MOST_AUDV + volume);
}

int32_t tia_clock(tia *chip)
{
    int32_t volume = 0;
    for (int i = 0; i < TIA_CHANNELS; i++) {
        tia_channel *channel = &chip->channels[i];
        clock_channel(channel);
        volume += bit(channel->poly4, 0) ? channel->audv : 0;
    }
    return tia_level(volume);
}
