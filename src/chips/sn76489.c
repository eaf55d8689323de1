#include "chips/sn76489.h"

enum {
    LATCH = 0x80,
    REGISTER_IS_LEVEL = 1,
    STEP_RATE = SN76489_CLOCK / 16,
    NOISE_START = 1 << (SN76489_NOISE_BITS - 1),
    FRACTION_BITS = 8,
    POLE_COEFFICIENT = 47, // of 256: 1 - exp(-2 pi 8 kHz / STEP_RATE)
    COUPLING_SHIFT = 9,    // 14 Hz at 44,100
};

// Four at their loudest stay within 16 bits even before the coupling capacitor has charged.
static const int32_t LEVELS[SN76489_SILENT + 1] = {8000, 6355, 5048, 4009, 3185, 2530, 2010, 1596,
                                                   1268, 1007, 800,  635,  505,  401,  318,  0};

void sn76489_reset_registers(sn76489_registers *registers)
{
    *registers = (sn76489_registers){
        .attenuation = {SN76489_SILENT, SN76489_SILENT, SN76489_SILENT, SN76489_SILENT},
    };
}

bool sn76489_decode(sn76489_registers *registers, uint8_t byte)
{
    if (byte & LATCH)
        registers->latched = byte >> 4 & 7;
    unsigned channel = registers->latched >> 1;
    uint16_t *pitch = &registers->pitch[channel];
    if (registers->latched & REGISTER_IS_LEVEL) {
        registers->attenuation[channel] = byte & 0x0F;
        return false;
    }
    if (channel == SN76489_NOISE)
        *pitch = byte & (SN76489_NOISE_WHITE | SN76489_NOISE_RATE);
    else if (byte & LATCH)
        *pitch = (*pitch & 0x3F0) | (byte & 0x0F);
    else
        *pitch = (*pitch & 0x00F) | (byte & 0x3F) << 4;
    return channel == SN76489_NOISE;
}

void sn76489_reset(sn76489 *chip)
{
    *chip = (sn76489){.noise = NOISE_START};
    sn76489_reset_registers(&chip->registers);
}

void sn76489_write(sn76489 *chip, uint8_t byte)
{
    if (sn76489_decode(&chip->registers, byte))
        chip->noise = NOISE_START;
}

static uint16_t divider_of(const sn76489_registers *registers, unsigned channel)
{
    uint16_t pitch = registers->pitch[channel];
    if (channel != SN76489_NOISE)
        return pitch ? pitch : SN76489_LARGEST_DIVIDER + 1;
    if ((pitch & SN76489_NOISE_RATE) == SN76489_NOISE_FOLLOWS_TONE)
        return divider_of(registers, SN76489_NOISE - 1);
    return SN76489_FASTEST_NOISE_DIVIDER << (pitch & SN76489_NOISE_RATE);
}

static void shift_noise(sn76489 *chip)
{
    bool is_white = chip->registers.pitch[SN76489_NOISE] & SN76489_NOISE_WHITE;
    unsigned feedback = (is_white ? chip->noise ^ chip->noise >> 1 : chip->noise) & 1;
    chip->noise = chip->noise >> 1 | feedback * NOISE_START;
}

static int32_t step(sn76489 *chip)
{
    int32_t sum = 0;
    for (unsigned channel = 0; channel < SN76489_CHANNELS; channel++) {
        if (chip->counter[channel]-- <= 1) {
            chip->counter[channel] = divider_of(&chip->registers, channel);
            chip->is_high[channel] = !chip->is_high[channel];
            if (channel == SN76489_NOISE && chip->is_high[channel])
                shift_noise(chip);
        }
        if (channel == SN76489_NOISE ? chip->noise & 1 : chip->is_high[channel])
            sum += LEVELS[chip->registers.attenuation[channel]];
    }
    return sum;
}

int16_t sn76489_sample(sn76489 *chip, uint32_t rate)
{
    // The filter runs at the chip's own rate, so that little is left to alias.
    int32_t before = chip->second_pole;
    for (; chip->step_phase < STEP_RATE; chip->step_phase += rate) {
        before = chip->second_pole;
        int32_t input = step(chip) << FRACTION_BITS;
        chip->first_pole += (input - chip->first_pole) * POLE_COEFFICIENT / 256;
        chip->second_pole += (chip->first_pole - chip->second_pole) * POLE_COEFFICIENT / 256;
    }
    chip->step_phase -= STEP_RATE;
    int32_t overshoot = (int32_t)(chip->step_phase * 256 / rate);
    int32_t level = chip->second_pole + (before - chip->second_pole) / 256 * overshoot;
    chip->offset += (level - chip->offset) / (1 << COUPLING_SHIFT);
    return (int16_t)((level - chip->offset) / (2 << FRACTION_BITS) * 2);
}
