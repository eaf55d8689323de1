// The AICA's effects processor: 128 multiply-and-add steps a sample over 24-bit words.
#include "chips/aica_internal.h"

enum {
    WORD_LIMIT = 1 << 23,
    SMALLEST_EXPONENT = 12, // of the ring's floats: from here the mantissa has no hidden bit
    MANTISSA_BITS = 11,
    LATCHES = AICA_DSP_INPUT_BUSES,
};
enum { SHIFT_SATURATE, SHIFT_DOUBLE_SATURATE, SHIFT_DOUBLE, SHIFT_NONE };
enum { Y_FRACTION, Y_COEFFICIENT, Y_HIGH, Y_LOW };

// What lasts from one step to the next within a sample.
typedef struct pipeline {
    int32_t fraction, y;
    uint32_t address;
    int32_t read[4]; // words on their way from the ring, by step
} pipeline;

typedef struct ring {
    uint8_t *ram;
    uint32_t base, mask;
} ring;

static int32_t sign_extend(uint32_t value, int bits)
{
    return (int32_t)(value << (32 - bits)) >> (32 - bits);
}

// The ring's floats: a sign, 4 bits that count the repeats of the sign, and 11 bits of mantissa.
static uint32_t pack(int32_t value)
{
    uint32_t magnitude = (uint32_t)(value ^ value >> 31);
    uint32_t exponent = (uint32_t)__builtin_clz(magnitude | 1 << (MANTISSA_BITS - 1)) - 9;
    uint32_t shift = exponent < SMALLEST_EXPONENT ? MANTISSA_BITS - exponent : 0;
    uint32_t mantissa = (uint32_t)(value >> shift) % (1 << MANTISSA_BITS);
    return (value < 0 ? 0x8000U : 0) | exponent << MANTISSA_BITS | mantissa;
}

static int32_t unpack(uint32_t word)
{
    uint32_t sign = word >> 15;
    uint32_t exponent = word >> MANTISSA_BITS & 15;
    bool small = exponent >= SMALLEST_EXPONENT;
    uint32_t top = sign << 1 | (small ? sign : sign ^ 1);
    int32_t value = sign_extend(top << MANTISSA_BITS | word % (1 << MANTISSA_BITS), 13);
    return value * (1 << (small ? 0 : MANTISSA_BITS - exponent));
}

static aica_dsp_step decode_step(const aica_chip *chip, uint32_t index)
{
    const uint16_t *word = &chip->common[aica_common_index(AICA_DSP_PROGRAM)];
    word += (uintptr_t)index * AICA_DSP_STEP_WORDS;
    uint32_t offset_index = (word[3] >> AICA_DSP_OFFSET_SHIFT) % AICA_DSP_OFFSET_COUNT;
    uint32_t offset = chip->common[aica_common_index(AICA_DSP_OFFSETS) + offset_index];
    int16_t coefficient = (int16_t)chip->common[aica_common_index(AICA_DSP_COEFFICIENTS) + index];
    aica_dsp_step step = {
        .coefficient = coefficient >> AICA_DSP_COEFFICIENT_SHIFT,
        .flags = index % 2 ? word[2] : word[2] & ~(AICA_DSP_RING_READ | AICA_DSP_RING_WRITE),
        .offset = (uint16_t)(offset + (word[3] & AICA_DSP_NEXT_ADDRESS ? 1 : 0)),
        .temp_read = word[0] >> AICA_DSP_TEMP_READ_SHIFT,
        .temp_write = (word[0] >> AICA_DSP_TEMP_WRITE_SHIFT) % AICA_DSP_TEMPS,
        .input = (word[1] >> AICA_DSP_INPUT_SHIFT) % AICA_DSP_INPUTS,
        .latch = (word[1] >> AICA_DSP_LATCH_SHIFT) % LATCHES,
        .y_source = word[1] >> AICA_DSP_Y_SHIFT & 3,
        .shifter = word[2] >> AICA_DSP_SHIFTER_SHIFT & 3,
        .x_input = word[1] & AICA_DSP_X_INPUT,
        .writes_temp = word[0] & AICA_DSP_TEMP_WRITE,
        .latches = word[1] & AICA_DSP_LATCH,
        .adds_address = word[3] & AICA_DSP_ADD_ADDRESS,
    };
    uint32_t unusual = AICA_DSP_LOAD_ADDRESS | AICA_DSP_LOAD_FRACTION | AICA_DSP_LOAD_Y |
                       AICA_DSP_B_NEGATE | AICA_DSP_TABLE;
    step.simple = step.y_source == Y_COEFFICIENT && step.shifter == SHIFT_SATURATE &&
                  !(step.flags & unusual) && !step.adds_address;
    return step;
}

// Steps after the last one that stores anything cannot be heard, and are not run.
static void decode_program(aica_chip *chip)
{
    aica_dsp *dsp = &chip->dsp;
    dsp->length = 0;
    for (uint32_t i = 0; i < AICA_DSP_STEPS; i++) {
        aica_dsp_step step = dsp->steps[i] = decode_step(chip, i);
        if (step.writes_temp || step.latches ||
            step.flags & (AICA_DSP_RING_WRITE | AICA_DSP_OUTPUT))
            dsp->length = i + 1;
    }
    dsp->stale = false;
}

static int32_t shift(uint32_t shifter, int32_t sum)
{
    int32_t value = shifter == SHIFT_DOUBLE_SATURATE || shifter == SHIFT_DOUBLE ? 2 * sum : sum;
    return shifter < SHIFT_DOUBLE ? aica_clamp(value, -WORD_LIMIT, WORD_LIMIT - 1)
                                  : sign_extend((uint32_t)value, 24);
}

static int32_t multiplier(const aica_dsp_step *step, const pipeline *state)
{
    switch (step->y_source) {
    case Y_FRACTION:
        return state->fraction;
    case Y_HIGH:
        return state->y >> 11;
    case Y_LOW:
        return state->y >> 4 & 0xFFF;
    default:
        return step->coefficient;
    }
}

static void load_registers(const aica_dsp_step *step, pipeline *state, int32_t input,
                           int32_t result)
{
    bool low = step->shifter == SHIFT_NONE;
    if (step->flags & AICA_DSP_LOAD_Y)
        state->y = input;
    if (step->flags & AICA_DSP_LOAD_FRACTION)
        state->fraction = low ? result & 0xFFF : result >> 11;
    if (step->flags & AICA_DSP_LOAD_ADDRESS)
        state->address = (uint32_t)(low ? result >> 12 : input >> 16) & 0xFFF;
}

// Runs one step and returns the new sum. What a step stores is the sum of the step before.
// `simple` is a constant at each call, so that the usual steps pay for nothing they lack.
static inline __attribute__((always_inline)) int32_t run_step(aica_dsp *dsp, const ring *delay,
                                                              pipeline *state, uint32_t index,
                                                              int32_t sum, bool simple)
{
    const aica_dsp_step *step = &dsp->steps[index];
    uint32_t flags = step->flags;
    uint32_t cursor = dsp->cursor;
    int32_t input = dsp->input[step->input];
    int32_t temp = dsp->temp[(step->temp_read + cursor) % AICA_DSP_TEMPS];
    int32_t result = shift(simple ? SHIFT_SATURATE : step->shifter, sum);
    int32_t addend = flags & AICA_DSP_B_ZERO ? 0 : flags & AICA_DSP_B_ACCUMULATOR ? sum : temp;
    if (!simple && (flags & AICA_DSP_B_NEGATE))
        addend = -addend;
    int64_t y = simple ? step->coefficient : multiplier(step, state);

    if (step->latches)
        dsp->input[step->latch] = state->read[index % 4];
    if (step->writes_temp)
        dsp->temp[(step->temp_write + cursor) % AICA_DSP_TEMPS] = result;
    if (flags & (AICA_DSP_RING_READ | AICA_DSP_RING_WRITE)) {
        uint32_t word = step->offset + (!simple && step->adds_address ? state->address : 0);
        word = !simple && (flags & AICA_DSP_TABLE) ? word & 0xFFFF : (word + cursor) & delay->mask;
        uint8_t *bytes = delay->ram + (delay->base + 2 * word) % AICA_RAM_BYTES;
        if (flags & AICA_DSP_RING_READ)
            state->read[(index + 2) % 4] = unpack(bytes[0] | (uint32_t)bytes[1] << 8);
        if (flags & AICA_DSP_RING_WRITE) {
            uint32_t packed = pack(result);
            bytes[0] = (uint8_t)packed;
            bytes[1] = (uint8_t)(packed >> 8);
        }
    }
    if (flags & AICA_DSP_OUTPUT)
        dsp->output[(flags >> AICA_DSP_OUTPUT_SHIFT) % AICA_DSP_BUSES] = result >> 8;
    if (!simple)
        load_registers(step, state, input, result);
    return sign_extend((uint32_t)((step->x_input ? input : temp) * y >> 12) + (uint32_t)addend, 26);
}

static void run_sample(aica_dsp *dsp, const ring *delay)
{
    pipeline state = {0};
    int32_t sum = 0;
    for (uint32_t i = 0, length = dsp->length; i < length; i++) {
        sum = dsp->steps[i].simple ? run_step(dsp, delay, &state, i, sum, true)
                                   : run_step(dsp, delay, &state, i, sum, false);
    }
    dsp->cursor--;
}

void aica_dsp_run(aica_chip *chip, aica_mix *mix, uint32_t frames)
{
    aica_dsp *dsp = &chip->dsp;
    if (dsp->stale)
        decode_program(chip);
    if (dsp->length == 0)
        return;
    uint32_t layout = chip->common[aica_common_index(AICA_DSP_RING)];
    const ring delay = {
        .ram = chip->ram,
        .base = (layout & AICA_DSP_RING_BASE_MASK) * AICA_DSP_RING_ALIGNMENT,
        .mask = (AICA_DSP_RING_SMALLEST / 2U << (layout >> AICA_DSP_RING_SIZE_SHIFT & 3)) - 1,
    };
    int32_t gains[AICA_DSP_BUSES][2];
    int returns = 0;
    for (int bus = 0; bus < AICA_DSP_BUSES; bus++) {
        aica_side_gains(chip->behaviour, 0, chip->common[bus], gains[bus]);
        returns = gains[bus][0] || gains[bus][1] ? bus + 1 : returns;
    }
    for (uint32_t i = 0; i < frames; i++) {
        for (int bus = 0; bus < AICA_DSP_BUSES; bus++) {
            int32_t sent = aica_clamp(mix->bus[bus][i], -WORD_LIMIT / 16, WORD_LIMIT / 16 - 1);
            dsp->input[AICA_DSP_INPUT_BUSES + bus] = sent * 16;
        }
        run_sample(dsp, &delay);
        for (int bus = 0; bus < returns; bus++) {
            mix->side[0][i] += dsp->output[bus] * gains[bus][0] >> AICA_GAIN_BITS;
            mix->side[1][i] += dsp->output[bus] * gains[bus][1] >> AICA_GAIN_BITS;
        }
    }
}
