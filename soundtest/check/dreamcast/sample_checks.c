// The checks that compare what channels play, sample for sample, with what they should. The DSP
// records its bus 0 into sound RAM for them, in the floats that the reverb uses. Those are exact
// for samples within 4,096 of zero, and for multiples of 16.
#include "soundtest/check/dreamcast/chip.h"

enum {
    LENGTH = 384, // of a test's sample
    SETTLED = 64, // samples, by which the attack is over
    PLAY_US = 20000,
    RING_SAMPLES = AICA_DSP_RING_SMALLEST / 2,
    CHANNEL = 20,
    FULL_SEND = 16, // a bus has four bits below a sample's
    EXACT_PEAK = 4096,
};

static uint16_t recording[RING_SAMPLES];

// ---- Recording ----

// The DSP can multiply by exactly -1, but not by 1.
static void start_recording(void)
{
    enum { MINUS_ONE = 0x8000 };
    for (uint32_t byte = 0; byte < AICA_DSP_RING_SMALLEST; byte += 4)
        ram_write(CHECK_DSP_RING + byte, 0);
    chip_write(AICA_DSP_RING, CHECK_DSP_RING / AICA_DSP_RING_ALIGNMENT);
    chip_write(AICA_DSP_OFFSETS, 0);
    chip_write(AICA_DSP_COEFFICIENTS, MINUS_ONE);
    chip_write_dsp(0, 1,
                   AICA_DSP_X_INPUT | AICA_DSP_Y_COEFFICIENT << AICA_DSP_Y_SHIFT |
                       AICA_DSP_INPUT_BUSES << AICA_DSP_INPUT_SHIFT);
    chip_write_dsp(0, 2, AICA_DSP_B_ZERO);
    chip_write_dsp(1, 2, AICA_DSP_RING_WRITE);
}

// Plays the channels that are ready, and stops the chip. The DSP fills its ring backwards.
static void record(void)
{
    start_recording();
    dreamcast_chip_commit();
    dreamcast_port_wait(PLAY_US);
    dreamcast_chip_stop();
    for (uint32_t i = 0; i < RING_SAMPLES; i += 2) {
        uint32_t pair = ram_read(CHECK_DSP_RING + 2 * i);
        recording[RING_SAMPLES - 1 - i] = (uint16_t)pair;
        recording[RING_SAMPLES - 2 - i] = (uint16_t)(pair >> 16);
    }
}

// A float has a sign, a count of the bits after it that are the same, and the next 11 that tell.
static uint16_t as_recorded(int32_t bus)
{
    enum { MANTISSA_BITS = 11, MOST_REPEATS = 12 };
    uint32_t bits = (uint32_t)-bus << 12, repeats = 0;
    for (; repeats < MOST_REPEATS && bits >> 31 == (bits >> 30 & 1); repeats++)
        bits <<= 1;
    uint32_t mantissa = bits << (repeats < MOST_REPEATS ? 2 : 1) >> (32 - MANTISSA_BITS);
    return (uint16_t)(bits >> 31 << 15 | repeats << MANTISSA_BITS | mantissa);
}

// Whether the recording has every `stride`th of these samples, times `send`, from SETTLED on.
static bool was_recorded_by(const int16_t samples[LENGTH], uint32_t stride, int32_t send)
{
    uint16_t wanted[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        wanted[i] = as_recorded(samples[i] * send);
    for (uint32_t start = 0; start < RING_SAMPLES; start++) {
        uint32_t i = SETTLED * stride;
        for (uint32_t at = start; i < LENGTH && recording[at % RING_SAMPLES] == wanted[i]; at++)
            i += stride;
        if (i >= LENGTH)
            return true;
    }
    return false;
}

static bool was_recorded(const int16_t samples[LENGTH])
{
    return was_recorded_by(samples, 1, FULL_SEND);
}

// Sends the whole sample to the bus as it is, past the channel's level and envelope.
static check_channel untouched(aica_format format)
{
    return (check_channel){format << AICA_FORMAT_SHIFT, .end = 2 * LENGTH, .level = AICA_LEVEL_OFF,
                           .send_level = AICA_SEND_FULL};
}

// The same for the same index, and without a pattern.
static uint32_t scrambled(uint32_t index)
{
    uint32_t bits = (index + 1) * 0x9E3779B1U;
    return (bits ^ bits >> 15) * 0x85EBCA6BU >> 16;
}

// Evenly spread from -`peak` up to `peak`, which is a power of two.
static int16_t noise(uint32_t index, int32_t peak)
{
    return (int16_t)((int32_t)(scrambled(index) & (2 * (uint32_t)peak - 1)) - peak);
}

static void upload_pcm(uint32_t offset, const int16_t samples[LENGTH])
{
    for (uint32_t i = 0; i < LENGTH; i += 2)
        ram_write(CHECK_SAMPLES + offset + 2 * i,
                  (uint16_t)samples[i] | (uint32_t)(uint16_t)samples[i + 1] << 16);
}

static void upload_noise(int16_t samples[LENGTH], int32_t peak)
{
    for (uint32_t i = 0; i < LENGTH; i++)
        samples[i] = noise(i, peak);
    upload_pcm(0, samples);
}

// False if the DSP's own check has failed, so that a recording would show nothing.
static bool begin(const dreamcast_checker *checker)
{
    dreamcast_chip_stop();
    return checker->can_capture;
}

// ---- PCM ----

check_result dreamcast_check_dsp(void *context)
{
    dreamcast_checker *checker = context;
    int16_t samples[LENGTH];
    dreamcast_chip_stop();
    upload_noise(samples, EXACT_PEAK);
    dreamcast_chip_ready(CHANNEL, untouched(AICA_PCM16));
    record();
    checker->can_capture = was_recorded(samples);
    return check_verdict(checker->can_capture);
}

// The sum is 64 times the sample only if no channel misses the commit or is a sample late.
check_result dreamcast_check_key_ons(void *checker)
{
    enum { ROUNDS = 4 };
    if (!begin(checker))
        return CHECK_SKIPPED;
    int16_t sum[LENGTH];
    upload_noise(sum, 256);
    for (uint32_t i = 0; i < LENGTH; i++)
        sum[i] = (int16_t)(sum[i] * AICA_CHANNELS);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t channel = 0; channel < AICA_CHANNELS; channel++)
            dreamcast_chip_ready(channel, untouched(AICA_PCM16));
        record();
        if (!was_recorded(sum))
            return check_verdict(false);
    }
    return check_verdict(true);
}

// Sixteen steps of attenuation halve a sample, in a straight line.
static int16_t attenuated(int32_t sample, uint32_t attenuation)
{
    return (int16_t)(sample * (127 - 4 * (int32_t)(attenuation % 16)) >> (7 + attenuation / 16));
}

check_result dreamcast_check_levels(void *checker)
{
    static const struct {
        uint8_t attenuation, send_level, send;
    } CASES[] = {{0, 15, FULL_SEND},
                 {7, 15, FULL_SEND},
                 {45, 14, FULL_SEND * 3 / 4},
                 {16, 11, FULL_SEND / 4}};
    if (!begin(checker))
        return CHECK_SKIPPED;
    for (uint32_t i = 0; i < KEYON_COUNT_OF(CASES); i++) {
        int16_t samples[LENGTH];
        upload_noise(samples, EXACT_PEAK);
        check_channel settings = untouched(AICA_PCM16);
        settings.level = CASES[i].attenuation << AICA_ATTENUATION_SHIFT;
        settings.send_level = CASES[i].send_level;
        dreamcast_chip_ready(CHANNEL, settings);
        record();
        for (uint32_t j = 0; j < LENGTH; j++)
            samples[j] = attenuated(samples[j], CASES[i].attenuation);
        if (!was_recorded_by(samples, 1, CASES[i].send))
            return check_verdict(false);
    }
    return check_verdict(true);
}

// One channel holds a level, so that the check does not depend on the two starting together.
check_result dreamcast_check_bus_wrap(void *checker)
{
    enum { HELD = 30000, HELD_OFFSET = 4 * LENGTH }; // no sum is -32768, which cannot be negated
    if (!begin(checker))
        return CHECK_SKIPPED;
    int16_t samples[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        samples[i] = HELD;
    upload_pcm(HELD_OFFSET, samples);
    check_channel holding = untouched(AICA_PCM16);
    holding.control |= AICA_LOOP;
    holding.offset = HELD_OFFSET;
    holding.end = LENGTH / 2;
    dreamcast_chip_ready(CHANNEL + 1, holding);

    for (uint32_t i = 0; i < LENGTH; i++)
        samples[i] = (int16_t)(32 * noise(i, 512));
    upload_pcm(0, samples);
    dreamcast_chip_ready(CHANNEL, untouched(AICA_PCM16));
    record();
    for (uint32_t i = 0; i < LENGTH; i++)
        samples[i] = (int16_t)(samples[i] + HELD);
    return check_verdict(was_recorded(samples));
}

// At half speed every other sample is halfway to the next in memory, at the loop's end too.
check_result dreamcast_check_loop_seam(void *checker)
{
    enum { LOOP = 16, HALF_SPEED = 15 << AICA_OCTAVE_SHIFT };
    if (!begin(checker))
        return CHECK_SKIPPED;
    int16_t samples[LENGTH], wanted[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        samples[i] = (int16_t)(2 * noise(i, EXACT_PEAK / 2));
    upload_pcm(0, samples);
    check_channel settings = untouched(AICA_PCM16);
    settings.control |= AICA_LOOP;
    settings.end = LOOP;
    settings.pitch = HALF_SPEED;
    dreamcast_chip_ready(CHANNEL, settings);
    record();
    for (uint32_t i = 0; i < LENGTH; i++)
        wanted[i] = (int16_t)((samples[i / 2 % LOOP] + samples[i / 2 % LOOP + i % 2]) / 2);
    return check_verdict(was_recorded(wanted));
}

// ---- ADPCM ----

// A code's top bit is its sign. Few of these make the step grow, so nothing comes near clipping.
static uint32_t adpcm_code(uint32_t index)
{
    enum { GROWS = 4, ONE_IN = 8 };
    return (scrambled(index) & 15 & ~GROWS) | (index % ONE_IN == 0 ? GROWS : 0);
}

static void record_adpcm(check_channel settings)
{
    for (uint32_t first = 0; first < settings.end + 8; first += 8) {
        uint32_t word = 0;
        for (uint32_t i = 0; i < 8; i++)
            word |= adpcm_code(first + i) << 4 * i;
        ram_write(CHECK_SAMPLES + first / 2, word);
    }
    dreamcast_chip_ready(CHANNEL, settings);
    record();
}

// The decoder runs on through a loop.
static void decode(int16_t samples[LENGTH], check_channel settings, dreamcast_rounding rounding)
{
    static const uint16_t GROWTH[] = {230, 230, 230, 230, 307, 409, 512, 614}; // in 256ths
    enum { SMALLEST_STEP = 127 };
    uint32_t step = SMALLEST_STEP, sample = 0;
    for (uint32_t i = 0, at = 0; i < LENGTH; i++) {
        uint32_t code = adpcm_code(at), size = code % 8;
        uint32_t move = rounding == ROUNDING_ONCE
                            ? step * (2 * size + 1) / 8
                            : step / 8 + (size & 1 ? step / 4 : 0) + (size & 2 ? step / 2 : 0) +
                                  (size & 4 ? step : 0);
        sample += code & 8 ? -move : move;
        samples[i] = (int16_t)sample;
        step = step * GROWTH[size] / 256;
        step = step < SMALLEST_STEP ? SMALLEST_STEP : step;
        at = at + 1 == settings.end ? settings.loop_start : at + 1;
    }
}

static dreamcast_rounding find_rounding(check_channel settings, uint32_t stride)
{
    record_adpcm(settings);
    dreamcast_rounding rounding = 0;
    for (; rounding < ROUNDING_UNKNOWN; rounding++) {
        int16_t samples[LENGTH];
        decode(samples, settings, rounding);
        if (was_recorded_by(samples, stride, FULL_SEND))
            break;
    }
    return rounding;
}

check_result dreamcast_check_adpcm_rounding(void *checker)
{
    if (!begin(checker))
        return CHECK_SKIPPED;
    dreamcast_rounding found = find_rounding(untouched(AICA_ADPCM), 1);
    return check_measured(found == ROUNDING_BY_TERMS, found);
}

check_result dreamcast_check_adpcm_loop(void *checker)
{
    if (!begin(checker))
        return CHECK_SKIPPED;
    check_channel settings = untouched(AICA_ADPCM_STREAM);
    settings.control |= AICA_LOOP;
    settings.loop_start = LENGTH / 8;
    settings.end = LENGTH / 3;
    return check_verdict(find_rounding(settings, 1) != ROUNDING_UNKNOWN);
}

check_result dreamcast_check_adpcm_pitch(void *checker)
{
    enum { THREE_TIMES = 1 << AICA_OCTAVE_SHIFT | 0x200 };
    if (!begin(checker))
        return CHECK_SKIPPED;
    check_channel settings = untouched(AICA_ADPCM);
    settings.pitch = THREE_TIMES;
    return check_verdict(find_rounding(settings, 3) != ROUNDING_UNKNOWN);
}
