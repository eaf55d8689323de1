#include "targets/dreamcast/dsp_program.h"

#include <math.h>

enum { COEFFICIENT_ONE = 4096, READ_LATENCY = 2 };

dsp_operand dsp_bus(unsigned bus)
{
    return (dsp_operand){DSP_INPUT, AICA_DSP_INPUT_BUSES + bus};
}

dsp_line dsp_new_line(dsp_program *program, unsigned longest_delay)
{
    dsp_line line = {program->ring_words};
    program->ring_words += longest_delay + 1;
    return line;
}

dsp_operand dsp_tap(dsp_program *program, dsp_line line, unsigned delay)
{
    g_assert(program->read_count < G_N_ELEMENTS(program->reads) && delay >= 2);
    program->reads[program->read_count] = (dsp_read){line.offset + delay, AICA_DSP_STEPS, 0};
    return (dsp_operand){DSP_INPUT, program->read_count++};
}

// The temporaries are a ring too: each sample, what was at one index is found at the next.
dsp_operand dsp_new_temp(dsp_program *program)
{
    return (dsp_operand){DSP_TEMP, 2 * program->temp_count++};
}

dsp_operand dsp_previous(dsp_operand temp)
{
    return (dsp_operand){DSP_TEMP, temp.index + 1};
}

// The step that is being filled in.
static uint16_t *next_step(dsp_program *program)
{
    g_assert(program->step_count < AICA_DSP_STEPS);
    return program->steps[program->step_count];
}

static void multiply(dsp_program *program, dsp_operand x, double gain, unsigned addend)
{
    uint16_t *word = next_step(program);
    unsigned index = program->step_count++;
    long coefficient = CLAMP(lround(gain * COEFFICIENT_ONE), -COEFFICIENT_ONE, COEFFICIENT_ONE - 1);
    program->coefficients[index] = (uint16_t)(coefficient * (1 << AICA_DSP_COEFFICIENT_SHIFT));
    word[1] |= AICA_DSP_Y_COEFFICIENT << AICA_DSP_Y_SHIFT;
    word[2] |= addend;
    if (x.kind == DSP_TEMP) {
        word[0] |= x.index << AICA_DSP_TEMP_READ_SHIFT;
        return;
    }
    word[1] |= AICA_DSP_X_INPUT | x.index << AICA_DSP_INPUT_SHIFT;
    if (x.index < AICA_DSP_INPUT_BUSES) {
        dsp_read *read = &program->reads[x.index];
        read->first_use = MIN(read->first_use, index);
        read->last_use = index;
    }
}

void dsp_load(dsp_program *program, dsp_operand x, double gain)
{
    multiply(program, x, gain, AICA_DSP_B_ZERO);
}

void dsp_add(dsp_program *program, dsp_operand x, double gain)
{
    multiply(program, x, gain, AICA_DSP_B_ACCUMULATOR);
}

static void idle(dsp_program *program)
{
    dsp_add(program, dsp_bus(0), 0);
}

void dsp_store_temp(dsp_program *program, dsp_operand temp)
{
    if (next_step(program)[0] & AICA_DSP_TEMP_WRITE)
        idle(program);
    next_step(program)[0] |= AICA_DSP_TEMP_WRITE | temp.index << AICA_DSP_TEMP_WRITE_SHIFT;
}

static void access_ring(dsp_program *program, uint16_t *word, unsigned direction, unsigned offset)
{
    g_assert(program->offset_count < AICA_DSP_OFFSET_COUNT);
    word[2] |= direction;
    word[3] |= program->offset_count << AICA_DSP_OFFSET_SHIFT;
    program->offsets[program->offset_count++] = (uint16_t)offset;
}

static bool can_access_ring(const dsp_program *program, unsigned step)
{
    return step % 2 == 1 && !(program->steps[step][2] & (AICA_DSP_RING_READ | AICA_DSP_RING_WRITE));
}

void dsp_store_line(dsp_program *program, dsp_line line)
{
    while (!can_access_ring(program, program->step_count))
        idle(program);
    access_ring(program, next_step(program), AICA_DSP_RING_WRITE, line.offset);
}

void dsp_store_output(dsp_program *program, unsigned output)
{
    next_step(program)[2] |= AICA_DSP_OUTPUT | output << AICA_DSP_OUTPUT_SHIFT;
}

// A word may arrive before its first use or, since latches keep, after its last: then it is
// fetched for the next sample.
static void place_read(dsp_program *program, unsigned latch)
{
    const dsp_read *read = &program->reads[latch];
    for (unsigned step = 1;; step++) {
        unsigned arrival = step + READ_LATENCY;
        while (program->step_count <= arrival)
            idle(program);
        bool is_early = arrival < read->first_use;
        if (can_access_ring(program, step) && (is_early || arrival > read->last_use)) {
            access_ring(program, program->steps[step], AICA_DSP_RING_READ,
                        is_early ? read->offset : read->offset - 1);
            program->steps[arrival][1] |= AICA_DSP_LATCH | latch << AICA_DSP_LATCH_SHIFT;
            return;
        }
    }
}

void dsp_finish(dsp_program *program)
{
    idle(program); // carries the last store
    for (unsigned latch = 0; latch < program->read_count; latch++)
        place_read(program, latch);
}
