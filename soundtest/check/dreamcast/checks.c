// The table of checks, and those that need only registers or the drive.
#include "common/stream_format.h"
#include "soundtest/check/dreamcast/chip.h"

static check_result check_write_only(void *unused)
{
    enum { ANY_COUNT = 0x55, SETTINGS = AICA_MASTER_MONO | AICA_MASTER_LEVEL_MASK };
    (void)unused;
    dreamcast_chip_stop();
    chip_write(AICA_MASTER, SETTINGS);
    uint32_t seen = chip_read(AICA_MASTER) & SETTINGS;
    chip_write(AICA_MASTER, AICA_MASTER_LEVEL_MASK);
    for (uint32_t timer = 0; timer < AICA_TIMERS; timer++) {
        chip_write(AICA_TIMER_A + 4 * timer, ANY_COUNT);
        seen |= chip_read(AICA_TIMER_A + 4 * timer);
    }
    return check_verdict(seen == 0);
}

// One channel decays by a step every 8 samples, until its sample ends.
static check_result check_envelope(void *unused)
{
    enum { CHANNEL = 5, DECAY_RATE = 20, SAMPLES = 2646, LOOK_US = 50000, END_US = 20000 };
    enum { LEVEL = LOOK_US / 1000 * AICA_RATE / 1000 / 8, TOLERANCE = LEVEL / 20 };
    enum { DECAYING = AICA_DECAY1 << AICA_MONITOR_PHASE_SHIFT };
    (void)unused;
    dreamcast_chip_stop();
    dreamcast_chip_monitor(CHANNEL);
    chip_read(AICA_MONITOR_STATE); // which clears AICA_MONITOR_LOOPED
    dreamcast_chip_ready(CHANNEL, (check_channel){.end = SAMPLES, .decay_rate = DECAY_RATE});
    dreamcast_chip_commit();
    dreamcast_port_wait(LOOK_US);
    uint32_t state = chip_read(AICA_MONITOR_STATE);
    dreamcast_port_wait(END_US);
    return check_verdict(state >= DECAYING + LEVEL - TOLERANCE &&
                         state <= DECAYING + LEVEL + TOLERANCE &&
                         chip_read(AICA_MONITOR_STATE) & AICA_MONITOR_LOOPED);
}

// From end to end of the track, and never to a sector that the drive may have kept. The first read
// is not timed, since the disc may have stopped.
static check_result check_seek(void *unused)
{
    enum { SEEKS = 6, APART = 128, LEAST_SECTORS = 2 * SEEKS * APART };
    (void)unused;
    dreamcast_track track = dreamcast_port_find_track();
    if (track.sectors < LEAST_SECTORS)
        return CHECK_SKIPPED;
    uint32_t longest_ms = 0;
    for (uint32_t i = 0; i <= SEEKS; i++) {
        uint32_t inset = i / 2 * APART, start = dreamcast_port_clock();
        if (!dreamcast_port_read_sector(track.first_sector +
                                        (i % 2 ? track.sectors - 1 - inset : inset)))
            return check_verdict(false);
        uint32_t ms = microseconds_since(start) / 1000;
        if (i > 0 && ms > longest_ms)
            longest_ms = ms;
    }
    return check_measured(longest_ms <= KEYON_DEFAULT_SEEK_MS, longest_ms);
}

check_function *const DREAMCAST_CHECK_FUNCTIONS[DREAMCAST_CHECK_COUNT] = {
    [DREAMCAST_WRITE_ONLY] = check_write_only,
    [DREAMCAST_INTERRUPT] = dreamcast_check_interrupt,
    [DREAMCAST_ARM_SPEED] = dreamcast_check_arm_speed,
    [DREAMCAST_MONITOR_DELAY] = dreamcast_check_monitor_delay,
    [DREAMCAST_KEY_GAP] = dreamcast_check_key_gap,
    [DREAMCAST_ENVELOPE] = check_envelope,
    [DREAMCAST_DSP] = dreamcast_check_dsp,
    [DREAMCAST_KEY_ONS] = dreamcast_check_key_ons,
    [DREAMCAST_LEVELS] = dreamcast_check_levels,
    [DREAMCAST_BUS_WRAP] = dreamcast_check_bus_wrap,
    [DREAMCAST_LOOP_SEAM] = dreamcast_check_loop_seam,
    [DREAMCAST_ADPCM_ROUNDING] = dreamcast_check_adpcm_rounding,
    [DREAMCAST_ADPCM_LOOP] = dreamcast_check_adpcm_loop,
    [DREAMCAST_ADPCM_PITCH] = dreamcast_check_adpcm_pitch,
    [DREAMCAST_TICK] = dreamcast_check_tick,
    [DREAMCAST_LOAD] = dreamcast_check_load,
    [DREAMCAST_SEEK] = check_seek,
    [DREAMCAST_SIDES] = dreamcast_check_sides,
    [DREAMCAST_EFFECTS] = dreamcast_check_effects,
};
