// The AICA's effects processor: 128 multiply-and-add steps a sample over 24-bit words.
#include "base/endian.h"
#include "chips/aica_internal.h"

enum {
    WORD_LIMIT = 1 << 23,
    SMALLEST_EXPONENT = 12, // of the ring's floats: from here the mantissa has no hidden bit
    MANTISSA_BITS = 11,
    LATCHES = AICA_DSP_INPUT_BUSES,
    RING_ACCESS = AICA_DSP_RING_READ | AICA_DSP_RING_WRITE,
};
enum { SHIFT_SATURATE, SHIFT_DOUBLE_SATURATE, SHIFT_DOUBLE, SHIFT_NONE };
enum { Y_FRACTION, Y_COEFFICIENT, Y_HIGH, Y_LOW };

// What lasts from one step to the next within a sample.
typedef struct pipeline {
    int32_t fraction, y;
    uint32_t address;
    int32_t in_flight; // the last word read from the ring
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
    enum { HIDDEN = 1 << MANTISSA_BITS };
    int32_t exponent = (int32_t)word >> MANTISSA_BITS & 15;
    int32_t sign = -(int32_t)(word >> 15);
    int32_t value = (int32_t)(word % HIDDEN) + (sign & -HIDDEN);
    if (exponent >= SMALLEST_EXPONENT)
        return value;
    return (value + (sign | 1) * HIDDEN) * (HIDDEN >> exponent);
}

static aica_dsp_step decode_step(const aica_chip *chip, uint32_t index)
{
    const uint16_t *word = &chip->common[aica_common_index(AICA_DSP_PROGRAM)];
    word += (uintptr_t)index * AICA_DSP_STEP_WORDS;
    uint32_t offset_index = (word[3] >> AICA_DSP_OFFSET_SHIFT) % AICA_DSP_OFFSET_COUNT;
    uint32_t offset = chip->common[aica_common_index(AICA_DSP_OFFSETS) + offset_index];
    int16_t coefficient = (int16_t)chip->common[aica_common_index(AICA_DSP_COEFFICIENTS) + index];
    uint8_t input = (word[1] >> AICA_DSP_INPUT_SHIFT) % AICA_DSP_INPUTS;
    return (aica_dsp_step){
        .coefficient = coefficient >> AICA_DSP_COEFFICIENT_SHIFT,
        .kept = word[2] & AICA_DSP_B_ZERO ? 0 : -1,
        .x_base = word[1] & AICA_DSP_X_INPUT ? AICA_DSP_TEMPS + input : 0,
        .x_mask = word[1] & AICA_DSP_X_INPUT ? 0 : AICA_DSP_TEMPS - 1,
        .temp_read = word[0] >> AICA_DSP_TEMP_READ_SHIFT,
        .offset = offset + (word[3] & AICA_DSP_NEXT_ADDRESS ? 1 : 0),
        .stores = (word[0] & AICA_DSP_TEMP_WRITE) | (word[1] & AICA_DSP_LATCH) |
                  (word[2] & (AICA_DSP_OUTPUT | (index % 2 ? RING_ACCESS : 0))),
        .flags = word[2],
        .temp_write = (word[0] >> AICA_DSP_TEMP_WRITE_SHIFT) % AICA_DSP_TEMPS,
        .input = input,
        .latch = (word[1] >> AICA_DSP_LATCH_SHIFT) % LATCHES,
        .y_source = word[1] >> AICA_DSP_Y_SHIFT & 3,
        .shifter = word[2] >> AICA_DSP_SHIFTER_SHIFT & 3,
        .adds_address = word[3] & AICA_DSP_ADD_ADDRESS,
    };
}

static bool is_simple(const aica_dsp_step *step)
{
    return step->y_source == Y_COEFFICIENT && step->shifter == SHIFT_SATURATE &&
           step->flags & (AICA_DSP_B_ZERO | AICA_DSP_B_ACCUMULATOR) &&
           !(step->flags & (AICA_DSP_B_NEGATE | AICA_DSP_TABLE)) && !step->adds_address;
}

// Steps after the last one that moves anything cannot be heard, and are not run.
static void decode_program(aica_chip *chip)
{
    aica_dsp *dsp = &chip->dsp;
    bool is_simple_so_far = true;
    dsp->length = 0;
    for (uint32_t i = 0; i < AICA_DSP_STEPS; i++) {
        dsp->steps[i] = decode_step(chip, i);
        is_simple_so_far &= is_simple(&dsp->steps[i]);
        if (dsp->steps[i].stores) {
            dsp->length = i + 1;
            dsp->is_simple = is_simple_so_far;
        }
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

// What a step stores is the sum of the step before. `word` is its place in the ring.
static inline __attribute__((always_inline)) void store(aica_dsp *dsp, const aica_dsp_step *step,
                                                        const ring *delay, uint32_t word,
                                                        int32_t *in_flight, int32_t result)
{
    uint32_t stores = step->stores;
    uint8_t *bytes = delay->ram + (delay->base + 2 * word) % AICA_RAM_BYTES;
    if (stores & AICA_DSP_LATCH)
        dsp->words[AICA_DSP_TEMPS + step->latch] = *in_flight;
    if (stores & AICA_DSP_RING_READ)
        *in_flight = unpack(read_le16(bytes));
    if (!(stores & ~(AICA_DSP_LATCH | AICA_DSP_RING_READ)))
        return;
    if (stores & AICA_DSP_RING_WRITE)
        write_le16(bytes, pack(result));
    if (stores & AICA_DSP_TEMP_WRITE)
        dsp->words[(step->temp_write + dsp->cursor) % AICA_DSP_TEMPS] = result;
    if (stores & AICA_DSP_OUTPUT)
        dsp->output[(step->flags >> AICA_DSP_OUTPUT_SHIFT) % AICA_DSP_BUSES] = result >> 8;
}

static inline int64_t x_of(const aica_dsp *dsp, const aica_dsp_step *step, uint32_t cursor)
{
    return dsp->words[step->x_base + ((step->temp_read + cursor) & step->x_mask)];
}

static void run_any_program(aica_dsp *dsp, const ring *delay)
{
    pipeline state = {0};
    int32_t sum = 0;
    for (const aica_dsp_step *step = dsp->steps; step < dsp->steps + dsp->length; step++) {
        int32_t input = dsp->words[AICA_DSP_TEMPS + step->input];
        int32_t temp = dsp->words[(step->temp_read + dsp->cursor) % AICA_DSP_TEMPS];
        int32_t addend = (step->flags & AICA_DSP_B_ACCUMULATOR ? sum : temp) & step->kept;
        int32_t result = shift(step->shifter, sum);
        sum = (int32_t)(x_of(dsp, step, dsp->cursor) * multiplier(step, &state) >> 12);
        sum =
            sign_extend((uint32_t)(sum + (step->flags & AICA_DSP_B_NEGATE ? -addend : addend)), 26);

        uint32_t word = step->offset + (step->adds_address ? state.address : 0);
        word = step->flags & AICA_DSP_TABLE ? word & 0xFFFF : (word + dsp->cursor) & delay->mask;
        store(dsp, step, delay, word, &state.in_flight, result);
        load_registers(step, &state, input, result);
    }
}

// The same at twice the speed, but that the sum does not wrap at 26 bits.
static void run_simple_program(aica_dsp *dsp, const ring *shared)
{
    const ring delay = *shared;
    const aica_dsp_step *end = dsp->steps + dsp->length;
    uint32_t cursor = dsp->cursor;
    int32_t sum = 0, in_flight = 0;
    for (const aica_dsp_step *step = dsp->steps; step < end; step++) {
        int32_t product = (int32_t)(x_of(dsp, step, cursor) * step->coefficient >> 12);
        if (step->stores)
            store(dsp, step, &delay, (step->offset + cursor) & delay.mask, &in_flight,
                  shift(SHIFT_SATURATE, sum));
        sum = (sum & step->kept) + product;
    }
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
            dsp->words[AICA_DSP_TEMPS + AICA_DSP_INPUT_BUSES + bus] = sent * 16;
        }
        (dsp->is_simple ? run_simple_program : run_any_program)(dsp, &delay);
        dsp->cursor--;
        for (int bus = 0; bus < returns; bus++) {
            mix->side[0][i] += dsp->output[bus] * gains[bus][0] >> AICA_GAIN_BITS;
            mix->side[1][i] += dsp->output[bus] * gains[bus][1] >> AICA_GAIN_BITS;
        }
    }
}
