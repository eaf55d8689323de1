#include "chips/sn76489.h"

enum {
    LATCH = 0x80,
    REGISTER_IS_LEVEL = 1,
    STEP_RATE = SN76489_CLOCK / 16,
    NOISE_START = 1 << (SN76489_NOISE_BITS - 1),
    ROLL_OFF_LAG = 88, // of 256; 3 dB down at 8 kHz
};

// Four at their loudest stay within 16 bits.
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

int16_t sn76489_sample(sn76489 *chip)
{
    for (; chip->step_phase < STEP_RATE; chip->step_phase += SN76489_SAMPLE_RATE) {
        int32_t level = step(chip);
        if (level != chip->level) {
            uint64_t time = ((uint64_t)chip->step_phase << BAND_LIMITER_TIME_BITS) / STEP_RATE;
            band_limiter_set(&chip->limiter, (uint32_t)time, level);
        }
        chip->level = level;
    }
    chip->step_phase -= STEP_RATE;
    int32_t change = band_limiter_take(&chip->limiter) - chip->output;
    chip->output += change - change * ROLL_OFF_LAG / 256;
    return (int16_t)chip->output;
}
