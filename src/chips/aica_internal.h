// What the parts of the AICA model share.
#pragma once

#include "chips/aica.h"

enum {
    AICA_GAIN_BITS = 15,
    AICA_MAME_GAIN_BITS = 12,
    AICA_SEND_STEP = 8, // of attenuation, in one step of a send or the pan
};

// One block's sums. Left and right have 16 bits at full scale, and the DSP's buses 20.
typedef struct aica_mix {
    int32_t side[2][AICA_BLOCK];
    int32_t bus[AICA_DSP_BUSES][AICA_BLOCK];
} aica_mix;

// What a channel's LFO does to it for the time being.
typedef struct aica_modulation {
    uint32_t attenuation; // in the amplitude envelope's steps
    uint32_t pitch;       // 1024 is unity
} aica_modulation;

static inline int32_t aica_clamp(int32_t value, int32_t low, int32_t high)
{
    value = value < low ? low : value;
    return value > high ? high : value;
}

static inline uint32_t aica_common_index(uint32_t offset)
{
    return (offset - AICA_RETURNS) / 4;
}

static inline int32_t aica_octave(const aica_channel *channel)
{
    return ((channel->reg[AICA_PITCH] >> AICA_OCTAVE_SHIFT & 15) ^ 8) - 8;
}

// aica_gain.c
void aica_fill_envelope_gains(aica_chip *chip);
// The gain of a level register's attenuation, a send level and a pan's steps together.
int32_t aica_gain(aica_behaviour behaviour, uint32_t attenuation, uint32_t send, uint32_t pan);
// The same for both sides, given a register laid out as AICA_DIRECT is.
void aica_side_gains(aica_behaviour behaviour, uint32_t attenuation, uint32_t direct,
                     int32_t gains[2]);

// aica_source.c
void aica_source_start(const aica_chip *chip, aica_channel *channel);
// Returns the frames written: fewer than asked for if the sample ends.
uint32_t aica_source_run(const aica_chip *chip, aica_channel *channel, uint32_t vibrato,
                         int32_t *out, uint32_t frames);

// aica_envelope.c
void aica_envelope_start(aica_channel *channel);
void aica_envelope_apply(const aica_chip *chip, aica_channel *channel, uint32_t tremolo,
                         int32_t *samples, uint32_t frames);
// The change in level each frame, for a 5-bit decay rate on this channel.
int32_t aica_decay_step(aica_behaviour behaviour, const aica_channel *channel, uint32_t rate);
void aica_channel_silence(aica_channel *channel);

// aica_filter.c
void aica_filter_start(aica_channel *channel);
void aica_filter_apply(aica_channel *channel, int32_t *samples, uint32_t frames);

// aica_lfo.c
// Moves the LFO on by at most *frames, and lowers that to the time for which the result holds.
aica_modulation aica_lfo_run(aica_channel *channel, uint32_t *frames);

// aica_dsp.c
void aica_dsp_run(aica_chip *chip, aica_mix *mix, uint32_t frames);
