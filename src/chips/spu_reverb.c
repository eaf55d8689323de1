// The reverb unit. It runs at 22,050 Hz between two half-band filters. Where the products are
// rounded is not known for the console, so this rounds where Mednafen does.
#include "chips/spu_internal.h"

// The settings, in register order. Taps come in pairs: left, then right.
enum {
    ALL_PASS_1_DELAY,
    ALL_PASS_2_DELAY,
    REFLECTION_GAIN,
    COMB_GAINS, // four
    WALL_GAIN = COMB_GAINS + 4,
    ALL_PASS_1_GAIN,
    ALL_PASS_2_GAIN,
    SAME_SIDE_TO,
    COMB_1_FROM = SAME_SIDE_TO + 2,
    COMB_2_FROM = COMB_1_FROM + 2,
    SAME_SIDE_FROM = COMB_2_FROM + 2,
    OTHER_SIDE_TO = SAME_SIDE_FROM + 2,
    COMB_3_FROM = OTHER_SIDE_TO + 2,
    COMB_4_FROM = COMB_3_FROM + 2,
    OTHER_SIDE_FROM = COMB_4_FROM + 2,
    ALL_PASS_1_TO = OTHER_SIDE_FROM + 2,
    ALL_PASS_2_TO = ALL_PASS_1_TO + 2,
    INPUT_GAIN = ALL_PASS_2_TO + 2,
};

enum { HALF_HISTORY = SPU_REVERB_HISTORY / 2, DOWN_TAPS = 48, UP_TAPS = 32, COMBS = 4 };

// One 39-tap filter serves both ways. Going up, only its even taps meet samples, or only its
// centre.
static const int16_t DOWN[DOWN_TAPS] = {-1,    0, 2,     0, -10,  0, 35,    0, -103,  0,
                                        266,   0, -616,  0, 1332, 0, -2960, 0, 10246, 16384,
                                        10246, 0, -2960, 0, 1332, 0, -616,  0, 266,   0,
                                        -103,  0, 35,    0, -10,  0, 2,     0, -1};
static const int16_t UP[UP_TAPS] = {-1,    2,     -10,  35,   -103, 266,  -616, 1332, -2960, 10246,
                                    10246, -2960, 1332, -616, 266,  -103, 35,   -10,  2,     -1};

typedef struct reflection {
    const int16_t *from, *previous;
    int16_t *to;
} reflection;

// Where one side's taps start. Each moves on a word a step.
typedef struct side_taps {
    reflection same, other;
    const int16_t *combs[COMBS];
    const int16_t *all_pass_from[2];
    int16_t *all_pass_to[2];
} side_taps;

// A stretch of steps in which no tap wraps round the work area.
typedef struct stretch {
    spu_chip *spu;
    uint32_t steps;
    int32_t gains[ALL_PASS_2_GAIN + 1]; // by setting
    side_taps sides[2];
    int16_t unwritten[SPU_BLOCK / 2]; // takes the writes while they are turned off
} stretch;

static uint32_t setting(const spu_chip *spu, int index)
{
    return spu->registers[REG_REVERB_SETTINGS + index];
}

// The word `back` words before a tap. Shortens the stretch to where it wraps.
static int16_t *find_tap(stretch *s, int tap, uint32_t back)
{
    spu_chip *spu = s->spu;
    uint32_t address = spu->reverb.cursor + ((setting(spu, tap) * 4 - back) & ADDRESS_MASK);
    if (address >= SPU_CHIP_RAM_WORDS)
        address = (address + register_address(spu, REG_REVERB_BASE)) & ADDRESS_MASK;
    if (address == watched_address(spu)) // blocks are single frames while the area is watched
        spu->irq = true;
    s->steps = fewer(s->steps, SPU_CHIP_RAM_WORDS - address);
    return (int16_t *)spu->ram + address;
}

static int16_t *find_target(stretch *s, int tap)
{
    return s->spu->registers[REG_CONTROL] & CONTROL_REVERB ? find_tap(s, tap, 0) : s->unwritten;
}

static reflection find_reflection(stretch *s, int from, int to)
{
    return (reflection){find_tap(s, from, 0), find_tap(s, to, 1), find_target(s, to)};
}

static void find_taps(stretch *s, int side)
{
    static const int COMB_TAPS[COMBS] = {COMB_1_FROM, COMB_2_FROM, COMB_3_FROM, COMB_4_FROM};
    side_taps *taps = &s->sides[side];
    taps->same = find_reflection(s, SAME_SIDE_FROM + side, SAME_SIDE_TO + side);
    taps->other = find_reflection(s, OTHER_SIDE_FROM + 1 - side, OTHER_SIDE_TO + side);
    for (int i = 0; i < COMBS; i++)
        taps->combs[i] = find_tap(s, COMB_TAPS[i] + side, 0);
    for (int i = 0; i < 2; i++) {
        int tap = ALL_PASS_1_TO + 2 * i + side;
        taps->all_pass_from[i] = find_tap(s, tap, setting(s->spu, ALL_PASS_1_DELAY + i) * 4);
        taps->all_pass_to[i] = find_target(s, tap);
    }
}

// Products keep one bit more than a sample until they have been added.
static int32_t doubled_product(int32_t value, int32_t factor)
{
    return value * factor >> 14;
}

static inline int32_t reflect(const int32_t *gains, const reflection *path, uint32_t step,
                              int32_t input)
{
    int32_t arriving = clamp16((doubled_product(path->from[step], gains[WALL_GAIN]) + input) >> 1);
    int32_t share = gains[REFLECTION_GAIN], previous = path->previous[step];
    int32_t kept = doubled_product(previous, 0x8000 - share);
    if (share == INT16_MIN) // the complement overflows its 17 bits
        kept = previous == INT16_MIN ? 0 : -kept;
    return clamp16((doubled_product(arriving, share) + kept) >> 1);
}

static inline __attribute__((always_inline)) int32_t
step_side(const int32_t *gains, const side_taps *taps, uint32_t step, int32_t input)
{
    int32_t same = reflect(gains, &taps->same, step, input);
    int32_t other = reflect(gains, &taps->other, step, input);
    taps->same.to[step] = (int16_t)same;
    taps->other.to[step] = (int16_t)other;

    int32_t combs = 0;
#pragma GCC unroll 4
    for (int i = 0; i < COMBS; i++)
        combs += doubled_product(taps->combs[i][step], gains[COMB_GAINS + i]);

    int32_t gain_1 = gains[ALL_PASS_1_GAIN], gain_2 = gains[ALL_PASS_2_GAIN];
    int32_t delayed_1 = taps->all_pass_from[0][step], delayed_2 = taps->all_pass_from[1][step];
    int32_t first = clamp16((combs + doubled_product(delayed_1, clamp16(-gain_1))) >> 1);
    int32_t through = doubled_product(first, gain_1) + doubled_product(delayed_2, clamp16(-gain_2));
    int32_t second = clamp16(delayed_1 + (through >> 1));
    taps->all_pass_to[0][step] = (int16_t)first;
    taps->all_pass_to[1][step] = (int16_t)second;
    return clamp16(delayed_2 + (second * gain_2 >> 15));
}

static inline int32_t filter(const int16_t *taps, const int16_t *oldest, int count)
{
    int32_t sum = 0;
#pragma GCC unroll 5
    for (int i = 0; i < count; i++)
        sum += taps[i] * oldest[i];
    return sum;
}

static void move_cursor(spu_chip *spu, uint32_t steps)
{
    uint32_t base = register_address(spu, REG_REVERB_BASE);
    spu->reverb.cursor = base + (spu->reverb.cursor + steps - base) % (SPU_CHIP_RAM_WORDS - base);
}

// Steps fall on odd frames.
WIDE_LOOP static void take_steps(spu_chip *spu, uint32_t steps)
{
    spu_chip_reverb *reverb = &spu->reverb;
    stretch s = {.spu = spu};
    for (int i = REFLECTION_GAIN; i <= ALL_PASS_2_GAIN; i++)
        s.gains[i] = (int16_t)setting(spu, i);
    for (uint32_t done = 0; done < steps; done += s.steps) {
        s.steps = fewer(steps - done, SPU_CHIP_RAM_WORDS - reverb->cursor);
        find_taps(&s, 0);
        find_taps(&s, 1);
        for (uint32_t step = 0; step < s.steps; step++) {
            uint32_t frame = 2 * (done + step) + !(spu->frame % 2);
            for (int side = 0; side < 2; side++) {
                int32_t sample =
                    clamp16(filter(DOWN, reverb->input[side] + frame, DOWN_TAPS) >> 15);
                int32_t input = doubled_product(sample, (int16_t)setting(spu, INPUT_GAIN + side));
                reverb->output[side][HALF_HISTORY + done + step] =
                    (int16_t)step_side(s.gains, &s.sides[side], step, input);
            }
        }
        move_cursor(spu, s.steps);
    }
}

WIDE_LOOP static void add_output(const spu_chip *spu, int side, int32_t *mix, uint32_t frames)
{
    const int16_t *output = spu->reverb.output[side];
    int32_t volume = (int16_t)spu->registers[REG_REVERB_VOLUME + side];
    uint32_t odd = spu->frame % 2;
    for (uint32_t i = odd; i < frames; i += 2)
        mix[i] += output[(i + odd) / 2 + HALF_HISTORY / 2] * volume >> 15;
    for (uint32_t i = !odd; i < frames; i += 2)
        mix[i] += clamp16(filter(UP, output + i / 2, UP_TAPS) >> 14) * volume >> 15;
}

WIDE_LOOP static void take_input(const int32_t *restrict send, int16_t *restrict input,
                                 uint32_t frames)
{
    for (int16_t *end = input + frames; input < end; input += LANES, send += LANES) {
        for (int lane = 0; lane < LANES; lane++)
            input[lane] = (int16_t)clamp16_evenly(send[lane]);
    }
}

void spu_reverb_run(spu_chip *spu, int32_t send[2][BLOCK_ROOM], int32_t mix[2][BLOCK_ROOM],
                    uint32_t frames)
{
    spu_chip_reverb *reverb = &spu->reverb;
    uint32_t steps = (frames + spu->frame % 2) / 2;
    if (!(spu->registers[REG_CONTROL] & CONTROL_REVERB) && !reverb_is_watched(spu) &&
        register_pair(spu, REG_REVERB_VOLUME) == 0) {
        // Nothing can be seen or heard of it, so only the cursor moves.
        *reverb = (spu_chip_reverb){.cursor = reverb->cursor};
        move_cursor(spu, steps);
        return;
    }
    for (int side = 0; side < 2; side++)
        take_input(send[side], reverb->input[side] + SPU_REVERB_HISTORY, frames);
    take_steps(spu, steps);
    for (int side = 0; side < 2; side++) {
        int16_t *input = reverb->input[side], *output = reverb->output[side];
        add_output(spu, side, mix[side], frames);
        __builtin_memmove(input, input + frames, SPU_REVERB_HISTORY * sizeof *input);
        __builtin_memmove(output, output + steps, HALF_HISTORY * sizeof *output);
    }
}
