// Turns the AICA's attenuations into gains.
#include "chips/aica_internal.h"

enum { FINE_BITS = 30, STEPS_TO_HALVE = 16 };

// 2^(-i / 16)
static const int32_t within_octave[STEPS_TO_HALVE] = {32768, 31378, 30048, 28774, 27554, 26386,
                                                      25267, 24196, 23170, 22188, 21247, 20346,
                                                      19483, 18657, 17866, 17109};

// MAME gives the bits of an attenuation 0.4, 0.8, 1.5, 3, 6, 12, 24 and 48 dB.
static const int64_t mame_bit_gain[] = {1025415481, 979264182, 903441154, 760150998,
                                        538145694,  269711752, 67748529,  4274643};
// Its envelope falls 3/32 dB a step.
static const int64_t mame_envelope_step = 1062214853;

static int32_t console_gain(uint32_t attenuation)
{
    if (attenuation >= AICA_ATTENUATION_MUTE)
        return 0;
    return within_octave[attenuation % STEPS_TO_HALVE] >> attenuation / STEPS_TO_HALVE;
}

static int64_t mame_attenuate(int64_t gain, uint32_t attenuation)
{
    for (int bit = 0; attenuation != 0; bit++, attenuation >>= 1) {
        if (attenuation & 1)
            gain = gain * mame_bit_gain[bit] >> FINE_BITS;
    }
    return gain;
}

void aica_fill_envelope_gains(aica_chip *chip)
{
    int64_t mame = 1 << FINE_BITS;
    for (uint32_t i = 0; i < AICA_ENVELOPE_STEPS; i++) {
        int32_t truncated = (int32_t)(mame >> (FINE_BITS - AICA_MAME_GAIN_BITS));
        chip->envelope_gain[i] = chip->behaviour == AICA_AS_MAME
                                     ? truncated << (AICA_GAIN_BITS - AICA_MAME_GAIN_BITS)
                                     : console_gain(i / 4);
        mame = mame * mame_envelope_step >> FINE_BITS;
    }
}

int32_t aica_gain(aica_behaviour behaviour, uint32_t attenuation, uint32_t send, uint32_t pan)
{
    enum { MAME_GAIN_BITS = 14 };
    if (send == 0 || pan == AICA_PAN_STEPS)
        return 0;
    uint32_t by_send = (AICA_SEND_FULL - send) * AICA_SEND_STEP;
    uint32_t by_pan = pan * AICA_SEND_STEP;
    if (behaviour == AICA_AS_CONSOLE)
        return console_gain(attenuation + by_send + by_pan);
    int64_t gain = mame_attenuate(1 << FINE_BITS, attenuation);
    gain = mame_attenuate(mame_attenuate(gain, by_send), by_pan);
    return (int32_t)(gain >> (FINE_BITS - MAME_GAIN_BITS));
}

void aica_side_gains(aica_behaviour behaviour, uint32_t attenuation, uint32_t direct,
                     int32_t gains[2])
{
    uint32_t send = direct >> AICA_DIRECT_LEVEL_SHIFT & 15;
    int far_side = direct & AICA_PAN_LEFTWARD ? 1 : 0;
    gains[far_side] = aica_gain(behaviour, attenuation, send, direct & AICA_PAN_STEPS);
    gains[1 - far_side] = aica_gain(behaviour, attenuation, send, 0);
}
