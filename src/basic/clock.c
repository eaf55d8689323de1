// The time that BASIC II takes on a Model B, which is all that paces many listings.
#include "basic/interpreter.h"

#include <math.h>

enum { TICK_CYCLES = 20000, MOST_TICKS = BASIC_MOST_MINUTES * 60 * 100, MOST_NOTES = 50000 };
// What the MOS's interrupt takes from a tick: always, and for each note that is sounding.
enum { IDLE_CYCLES = 880, STEADY_CYCLES = 40, ENVELOPE_CYCLES = 350 };

// Fitted to the times of statements in jsbeeb. Passing a line in a search, and drawing, are
// estimates.
static const unsigned CYCLES[WORK_KINDS] = {
    [WORK_STATEMENT] = 38,
    [WORK_LINE] = 244,
    [WORK_SKIPPED_BYTE] = 11,
    [WORK_EXPRESSION] = 365,
    [WORK_DIGIT] = 144,
    [WORK_DECIMAL_PLACE] = 1212,
    [WORK_RESIDENT_VARIABLE] = 108,
    [WORK_VARIABLE] = 300,
    [WORK_LONGER_NAME] = 45,
    [WORK_SUBSCRIPT] = 227,
    [WORK_TO_INTEGER] = 537,
    [WORK_TO_REAL] = 524,
    [WORK_INTEGER_SUM] = 423,
    [WORK_REAL_COMPARISON] = 606,
    [WORK_REAL_SUM] = 682,
    [WORK_ALIGNING_SHIFT] = 26,
    [WORK_INTEGER_PRODUCT] = 790,
    [WORK_REAL_PRODUCT] = 2563,
    [WORK_INTEGER_DIVISION] = 2013,
    [WORK_REAL_DIVISION] = 3159,
    [WORK_FUNCTION] = 116,
    [WORK_ROOT] = 17517,
    [WORK_SERIES] = 51796,
    [WORK_RANDOM] = 1477,
    [WORK_RANDOM_RANGE] = 4000,
    [WORK_STRING] = 38,
    [WORK_CHARACTER] = 28,
    [WORK_SYSTEM_CALL] = 159,
    [WORK_FOR] = 423,
    [WORK_INTEGER_NEXT] = 286,
    [WORK_REAL_NEXT] = 804,
    [WORK_LINE_PASSED] = 35,
    [WORK_CALL] = 969,
    [WORK_LOCAL] = 1097,
    [WORK_READ] = 490,
    [WORK_SOUND] = 737,
    [WORK_DRAWING] = 4000,
};

static void fail_as_endless(interpreter *in)
{
    if (in->key_poll)
        basic_fail_on_keyboard(in, in->key_poll);
    basic_fail(
        in, in->outermost_loop ? in->outermost_loop : in->statement,
        "this is still running after %d minutes or %d notes; end it here, or choose a procedure or "
        "lines with 'run'. To play a tune for ever, give one pass of it 'loop: true'",
        BASIC_MOST_MINUTES, MOST_NOTES);
}

static void tick(interpreter *in)
{
    basic_queues_tick(&in->queues);
    in->cycles += IDLE_CYCLES;
    for (unsigned i = 0; i < BASIC_CHANNELS; i++) {
        const basic_channel *channel = &in->queues.channels[i];
        if (channel->left)
            in->cycles += channel->amplitude > 0 ? ENVELOPE_CYCLES : STEADY_CYCLES;
    }
    // A loop that was over early on is not the one that never ends.
    if (in->queues.tick == MOST_TICKS / 2)
        in->outermost_loop = in->key_poll = NULL;
    if (in->queues.tick >= MOST_TICKS || in->queues.begun->len > MOST_NOTES)
        fail_as_endless(in);
}

void basic_spend(interpreter *in, work kind, size_t count)
{
    in->cycles += CYCLES[kind] * count;
    while (in->cycles >= TICK_CYCLES) {
        in->cycles -= TICK_CYCLES;
        tick(in);
    }
}

// BASIC shifts by whole bytes, and then by bits.
void basic_spend_on_aligning(interpreter *in, double left, double right)
{
    unsigned bits = left != 0 && right != 0 ? (unsigned)ABS(ilogb(left) - ilogb(right)) : 0;
    basic_spend(in, WORK_ALIGNING_SHIFT, bits / 8 + bits % 8);
}

void basic_wait_for_tick(interpreter *in)
{
    in->cycles = 0;
    tick(in);
}

// On the machine it drifts against the ticks. Here it comes with every second one.
void basic_wait_for_vsync(interpreter *in)
{
    in->has_waited = in->sounds->len > 0;
    do
        basic_wait_for_tick(in);
    while (in->queues.tick % 2);
}

void basic_note_loop(interpreter *in, code_pointer start)
{
    in->has_waited = in->sounds->len > 0;
    unsigned depth = in->for_count + in->repeat_count + in->gosub_count + in->call_count;
    if (!in->outermost_loop || depth < in->outermost_depth ||
        (depth == in->outermost_depth && start <= in->outermost_start)) {
        in->outermost_start = start;
        in->outermost_loop = in->statement;
        in->outermost_depth = depth;
    }
}
