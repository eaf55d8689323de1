// The checks that need the ARM's own timing, through probe.S.
#include "dreamcast/format.h"
#include "soundtest/check/dreamcast/chip.h"
#include "soundtest/check/dreamcast/probe.h"

enum {
    CLOCKS_PER_CYCLE = 8,
    JOB_US = 150, // the longest; a look at sound RAM before its end would slow the ARM
    JOB_LOOKS = 200,
};

static bool await_probe(void)
{
    for (uint32_t look = 0; look < JOB_LOOKS; look++) {
        dreamcast_port_wait(JOB_US);
        if (ram_read(PROBE_JOB) == 0)
            return true;
    }
    return false;
}

static bool start_probe(const dreamcast_checker *checker)
{
    dreamcast_chip_stop();
    for (uint32_t i = 0; i < checker->probe_words; i++)
        ram_write(4 * i, checker->probe[i]);
    dreamcast_chip_hold_arm(false);
    return await_probe();
}

static bool run_job(uint32_t job, uint32_t value, uint32_t wait)
{
    ram_write(PROBE_VALUE, value);
    ram_write(PROBE_WAIT, wait);
    ram_write(PROBE_JOB, job);
    return await_probe();
}

// ---- The interrupt ----

// Has timer A overflow once, and returns how often that entered the handler.
static uint32_t entries_for_interrupt(uint32_t neglects)
{
    enum { SAMPLES = 16, WATCH_US = 2000 }; // the next overflow is 5.8 ms later
    ram_write(PROBE_ENTRIES, 0);
    ram_write(PROBE_NEGLECTS, neglects);
    chip_write(AICA_TIMER_A, AICA_TIMER_COUNT_MASK + 1 - SAMPLES);
    chip_write(AICA_ARM_INTERRUPT_CLEAR, AICA_INTERRUPT_ALL);
    chip_write(AICA_ARM_INTERRUPT_ENABLE, AICA_INTERRUPT_TIMER_A);
    dreamcast_port_wait(WATCH_US);
    chip_write(AICA_ARM_INTERRUPT_ENABLE, 0);
    return ram_read(PROBE_ENTRIES);
}

static dreamcast_handshake find_handshake(void)
{
    enum { INTERRUPTS = 8, NEGLECTS = 3 };
    for (uint32_t bit = 0; bit < 3; bit++) // level 2, as in the driver
        chip_write(AICA_ARM_INTERRUPT_LEVELS + 4 * bit, bit == 1 ? AICA_INTERRUPT_TIMER_A : 0);
    for (uint32_t i = 0; i < INTERRUPTS; i++) {
        uint32_t entries = entries_for_interrupt(0);
        if (entries != 1)
            return entries ? HANDSHAKE_REPEATS : i ? HANDSHAKE_STALLS : HANDSHAKE_NEVER_COMES;
    }
    return entries_for_interrupt(NEGLECTS) == NEGLECTS + 1 ? HANDSHAKE_STRICT : HANDSHAKE_LENIENT;
}

check_result dreamcast_check_interrupt(void *checker)
{
    if (!start_probe(checker))
        return check_verdict(false);
    dreamcast_handshake found = find_handshake();
    return check_measured(found == HANDSHAKE_STRICT, found);
}

// ---- The ARM's share of sound RAM ----

// The channels take the even steps and the DSP the odd ones, so that for the first 48 steps of the
// 128 the ARM gets nothing. In the rest it has room for 39 cycles.
check_result dreamcast_check_arm_speed(void *checker)
{
    enum { CHANNELS = 48, BUSY_STEPS = 48, TICKS = 25, PERCENT = 100, LEAST_PERCENT = 97 };
    enum { EXPECTED_CYCLES = 39 * AICA_RATE / (1000000 / KEYON_AICA_TICK_US) };
    if (!start_probe(checker))
        return check_verdict(false);
    for (uint32_t channel = 0; channel < CHANNELS; channel++)
        dreamcast_chip_ready(channel, (check_channel){AICA_LOOP, .end = AICA_MAX_SAMPLES});
    dreamcast_chip_commit();
    for (uint32_t step = 1; step < BUSY_STEPS; step += 2)
        chip_write_dsp(step, 2, AICA_DSP_RING_READ);
    if (!run_job(PROBE_COUNT, 0, 0))
        return check_verdict(false);

    dreamcast_port_wait(KEYON_AICA_TICK_US);
    uint32_t before = ram_read(PROBE_RESULT);
    dreamcast_port_wait(TICKS * KEYON_AICA_TICK_US);
    uint32_t cycles = (ram_read(PROBE_RESULT) - before) * PROBE_CYCLES_A_COUNT / TICKS;
    return check_measured(cycles >= EXPECTED_CYCLES * LEAST_PERCENT / PERCENT, cycles);
}

// ---- The driver's two waits ----

// Whether the chip did what was asked, with so many cycles between the probe's two accesses.
typedef bool trial(uint32_t number, uint32_t wait);

// The need depends on where in a sample the first access falls. So the wait grows at each failure,
// until it has been enough many times running, at scattered moments.
static check_result measure_wait(trial *is_enough, uint32_t allowed_clocks)
{
    enum { SUCCESSES = 128, SAMPLE_US = 23, STRIDE_US = 7 };
    uint32_t wait = PROBE_LEAST_WAIT;
    for (uint32_t number = 0, run = 0; run < SUCCESSES && wait < PROBE_LONGEST_WAIT; number++) {
        dreamcast_port_wait(number * STRIDE_US % SAMPLE_US);
        run = is_enough(number, wait) ? run + 1 : 0;
        wait += run == 0;
    }
    return check_measured(wait * CLOCKS_PER_CYCLE <= allowed_clocks, wait * CLOCKS_PER_CYCLE);
}

// A few channels, spread over the sample, each loop in a stretch of positions that is its own.
enum { WATCHED = 4, WATCHED_STRIDE = (AICA_CHANNELS - 1) / (WATCHED - 1), STRETCH = 256 };

static bool monitor_turns(uint32_t number, uint32_t wait)
{
    uint32_t which = number % WATCHED;
    return run_job(PROBE_MONITOR, which * WATCHED_STRIDE, wait) &&
           (ram_read(PROBE_RESULT) & 0xFFFF) / STRETCH == which;
}

check_result dreamcast_check_monitor_delay(void *checker)
{
    enum { REACH_LOOPS_US = 25000 };
    if (!start_probe(checker))
        return check_verdict(false);
    for (uint32_t which = 0; which < WATCHED; which++)
        dreamcast_chip_ready(which * WATCHED_STRIDE,
                             (check_channel){AICA_LOOP, .loop_start = which * STRETCH + STRETCH / 4,
                                             .end = which * STRETCH + STRETCH / 2});
    dreamcast_chip_commit();
    dreamcast_chip_monitor(AICA_CHANNELS - 1);
    dreamcast_port_wait(REACH_LOOPS_US);
    return measure_wait(monitor_turns, KEYON_AICA_MONITOR_CLOCKS);
}

// The channel is in its loop before the trial, so only a key-on can put it ahead of the loop.
enum { LEAD_IN = 32, LEAD_IN_US = 900 };

static bool key_restarts(uint32_t number, uint32_t wait)
{
    enum { START_US = 100 };
    (void)number;
    dreamcast_port_wait(LEAD_IN_US);
    if (!run_job(PROBE_REKEY, AICA_KEY_COMMIT | AICA_LOOP | CHECK_SAMPLES >> 16, wait))
        return false;
    dreamcast_port_wait(START_US);
    uint32_t position = chip_read(AICA_MONITOR_POSITION);
    return position > 0 && position < LEAD_IN;
}

check_result dreamcast_check_key_gap(void *checker)
{
    if (!start_probe(checker))
        return check_verdict(false);
    dreamcast_chip_ready(PROBE_CHANNEL,
                         (check_channel){AICA_LOOP, .loop_start = LEAD_IN, .end = 2 * LEAD_IN});
    dreamcast_chip_commit();
    dreamcast_chip_monitor(PROBE_CHANNEL);
    return measure_wait(key_restarts, KEYON_AICA_KEY_CLOCKS);
}
