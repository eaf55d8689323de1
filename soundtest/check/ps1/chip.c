// Checks of the SPU's registers, memory and interrupt. They are silent.
#include "soundtest/check/ps1/probe.h"

enum {
    PIECE_BYTES = 8192,
    MIDDLE_BLOCK = LAP_BLOCKS / 2,
    MIDDLE_REGISTER = (LAP_ADDRESS + MIDDLE_BLOCK * KEYON_SPU_BLOCK_BYTES) / KEYON_SPU_ADDRESS_UNIT,
    RUN_OUT_REGISTER = KEYON_PS1_RUN_OUT / KEYON_SPU_ADDRESS_UNIT,
    SLOW_PITCH = 0x400,
    SLOW_LAP_US = 40635,
};

static uint32_t piece[PIECE_BYTES / 4];

static uint32_t read_probe(const keyon_ps1 *ps1, uint32_t offset)
{
    return keyon_spu_read(ps1, keyon_spu_voice_register(PROBE_VOICE, offset));
}

// ---- Sound RAM ----

static uint32_t pattern_at(uint32_t address)
{
    return address * 0x9E3779B1u;
}

// Up to the top of sound RAM, in pieces of every size in turn.
static bool write_pattern(const ps1_check_game *game, uint32_t address)
{
    bool has_arrived = true;
    for (uint32_t bytes = 0; address < KEYON_SPU_RAM_BYTES && has_arrived; address += bytes) {
        bytes = keyon_min(bytes % PIECE_BYTES + KEYON_BANK_UNIT, KEYON_SPU_RAM_BYTES - address);
        for (uint32_t i = 0; i < bytes / 4; i++)
            piece[i] = pattern_at(address + 4 * i);
        has_arrived = keyon_ps1_upload(keyon_client_of(game->audio), address, piece, bytes);
    }
    return has_arrived;
}

static bool has_pattern(keyon_ps1 *ps1, uint32_t address)
{
    bool is_same = true;
    for (; address < KEYON_SPU_RAM_BYTES && is_same; address += PIECE_BYTES) {
        uint32_t bytes = keyon_min(PIECE_BYTES, KEYON_SPU_RAM_BYTES - address);
        is_same = ps1_probe_read(ps1, address, piece, bytes);
        for (uint32_t i = 0; i < bytes / 4; i++)
            is_same &= piece[i] == pattern_at(address + 4 * i);
    }
    return is_same;
}

// The upload stops the reverb, as that of a bank would.
check_result ps1_check_reverb_off(void *game)
{
    enum { OFF, LEFT_BY_BIOS, OTHER };
    enum { TOP_BYTES = 64 * 1024 }; // a little more than the BIOS's reverb takes
    keyon_ps1 *ps1 = ps1_probe_quiet_chip(game);
    uint32_t found = OFF;
    if (keyon_spu_read(ps1, KEYON_SPU_CONTROL) & KEYON_SPU_CONTROL_REVERB)
        found = keyon_spu_read(ps1, KEYON_SPU_REVERB_LEFT) == KEYON_PS1_BIOS_REVERB_VOLUME
                    ? LEFT_BY_BIOS
                    : OTHER;
    bool has_arrived = write_pattern(game, KEYON_SPU_RAM_BYTES - TOP_BYTES);
    ps1_check_wait(100000);
    return check_measured(has_arrived && has_pattern(ps1, KEYON_SPU_RAM_BYTES - TOP_BYTES), found);
}

check_result ps1_check_sound_ram(void *game)
{
    keyon_ps1 *ps1 = ps1_probe_quiet_chip(game);
    keyon_counters before = ps1_probe_counters(game);
    bool has_arrived = write_pattern(game, KEYON_PS1_FIRST_FREE);
    keyon_counters after = ps1_probe_counters(game);
    return check_measured(has_arrived && after.hardware_timeouts == before.hardware_timeouts &&
                              has_pattern(ps1, KEYON_PS1_FIRST_FREE),
                          after.hardware_delays - before.hardware_delays);
}

// ---- Voices ----

check_result ps1_check_registers(void *game)
{
    enum { ROUNDS = 50 };
    keyon_ps1 *ps1 = ps1_probe_quiet_chip(game);
    keyon_counters before = ps1_probe_counters(game);
    for (uint32_t turn = 0; turn < ROUNDS * KEYON_SPU_VOICES; turn++) {
        for (uint32_t offset = 0; offset < KEYON_SPU_ENVELOPE; offset += 2)
            keyon_spu_write_voice(ps1, turn % KEYON_SPU_VOICES, offset,
                                  pattern_at(turn * KEYON_SPU_VOICE_STRIDE + offset) >> 19);
    }
    keyon_counters after = ps1_probe_counters(game);
    ps1_probe_quiet_chip(game);
    return check_measured(after.hardware_timeouts == before.hardware_timeouts,
                          after.hardware_retries - before.hardware_retries);
}

// A lap whose loop starts half way through.
static keyon_ps1 *play_with_late_loop(const ps1_check_game *game, uint32_t last_flags)
{
    ps1_lap lap = ps1_probe_make_lap(0);
    lap.blocks[0][1] = 0;
    lap.blocks[MIDDLE_BLOCK][1] = KEYON_SPU_FLAG_LOOP_START;
    lap.blocks[LAP_BLOCKS - 1][1] = last_flags;
    return ps1_probe_play_lap(game, &lap, SLOW_PITCH);
}

static bool has_ended(const keyon_ps1 *ps1)
{
    return keyon_spu_read(ps1, KEYON_SPU_ENDED) >> PROBE_VOICE & 1;
}

// The driver copes with end bits that are never set, but not with wrong ones.
check_result ps1_check_end_flag(void *game)
{
    bool has_end_bits = has_ended(ps1_probe_quiet_chip(game));
    keyon_ps1 *ps1 = play_with_late_loop(game, KEYON_SPU_FLAG_END);
    ps1_check_wait(SLOW_LAP_US / 4);
    bool plays = !has_ended(ps1) && read_probe(ps1, KEYON_SPU_ENVELOPE) &&
                 read_probe(ps1, KEYON_SPU_REPEAT) != MIDDLE_REGISTER;
    ps1_check_wait(SLOW_LAP_US);
    return check_measured(plays && has_ended(ps1) == has_end_bits &&
                              !read_probe(ps1, KEYON_SPU_ENVELOPE) &&
                              read_probe(ps1, KEYON_SPU_REPEAT) == MIDDLE_REGISTER,
                          has_end_bits);
}

// The driver copes whether or not a flag replaces the address that it wrote.
check_result ps1_check_repeat(void *game)
{
    keyon_ps1 *ps1 = play_with_late_loop(game, KEYON_SPU_FLAG_END | KEYON_SPU_FLAG_REPEAT);
    ps1_check_wait(SLOW_LAP_US / 4);
    keyon_spu_write_voice(ps1, PROBE_VOICE, KEYON_SPU_REPEAT, RUN_OUT_REGISTER);
    ps1_check_wait(SLOW_LAP_US / 2);
    bool flag_wins = read_probe(ps1, KEYON_SPU_REPEAT) != RUN_OUT_REGISTER;
    bool was_playing = read_probe(ps1, KEYON_SPU_ENVELOPE);
    keyon_spu_write_voice(ps1, PROBE_VOICE, KEYON_SPU_REPEAT, RUN_OUT_REGISTER);
    ps1_check_wait(SLOW_LAP_US);
    return check_measured(was_playing && !read_probe(ps1, KEYON_SPU_ENVELOPE), flag_wins);
}

static bool stands_still(keyon_ps1 *ps1)
{
    ps1_capture capture;
    ps1_check_wait(20000); // for the capture to fill
    bool is_still = ps1_probe_read(ps1, CAPTURE_OF_PROBE, capture.words, sizeof capture);
    for (uint32_t i = 1; i < CAPTURE_FRAMES; i++)
        is_still &= capture.frames[i] == capture.frames[0];
    return is_still;
}

check_result ps1_check_pause(void *game)
{
    ps1_lap lap = ps1_probe_make_lap(0);
    keyon_ps1 *ps1 = ps1_probe_play_lap(game, &lap, LAP_PITCH);
    bool moves = !stands_still(ps1);
    keyon_spu_write_voice(ps1, PROBE_VOICE, KEYON_SPU_PITCH, 0);
    bool holds = stands_still(ps1);
    keyon_spu_write_keys(ps1, KEYON_SPU_KEY_OFF, 1 << PROBE_VOICE);
    ps1_check_wait(2000);
    bool lingers = read_probe(ps1, KEYON_SPU_ENVELOPE);
    ps1_check_wait(6000);
    return check_verdict(moves && holds && lingers && !read_probe(ps1, KEYON_SPU_ENVELOPE));
}

// The driver's handler turns the IRQ off, which shows that the CPU took the interrupt.
check_result ps1_check_irq(void *game)
{
    enum { PITCH = 0x100, SAMPLE_US = 363, STEP_US = 100, MOST_STEPS = 2000, MOST_LATE_US = 20000 };
    enum { DUE_US = MIDDLE_BLOCK * KEYON_SPU_BLOCK_FRAMES * SAMPLE_US };
    ps1_lap lap = ps1_probe_make_lap(0);
    keyon_ps1 *ps1 = ps1_probe_play_lap(game, &lap, PITCH);
    uint32_t start = ps1_check_clock();
    keyon_spu_write_checked(ps1, KEYON_SPU_IRQ_ADDRESS, MIDDLE_REGISTER);
    keyon_spu_change_control(ps1, 0, KEYON_SPU_CONTROL_IRQ);
    uint32_t steps = 0;
    while (keyon_spu_read(ps1, KEYON_SPU_CONTROL) & KEYON_SPU_CONTROL_IRQ && ++steps < MOST_STEPS)
        ps1_check_wait(STEP_US);
    int32_t early = (DUE_US - (int32_t)ps1_probe_us_since(start)) / SAMPLE_US;
    keyon_spu_change_control(ps1, KEYON_SPU_CONTROL_IRQ, 0);
    if (early < -MOST_LATE_US / SAMPLE_US)
        return check_verdict(false);
    return check_measured(early <= 2 * KEYON_SPU_BLOCK_FRAMES, early < 0 ? 0 : early);
}

// ---- Time ----

// Waits for the captures to pass into their other half, as they do every 5,805 us.
static bool await_capture_half(const keyon_ps1 *ps1, uint32_t first_wait_us)
{
    enum { STEP_US = 20, MOST_STEPS = 500 };
    uint32_t before = keyon_spu_read(ps1, KEYON_SPU_STATUS);
    ps1_check_wait(first_wait_us);
    for (uint32_t step = 0; step < MOST_STEPS; step++) {
        if ((keyon_spu_read(ps1, KEYON_SPU_STATUS) ^ before) & KEYON_SPU_STATUS_CAPTURE_HALF)
            return true;
        ps1_check_wait(STEP_US);
    }
    return false;
}

check_result ps1_check_sample_rate(void *game)
{
    enum { HALVES = 128, FRAMES = HALVES * CAPTURE_FRAMES / 2, RATE = 44100 };
    const keyon_ps1 *ps1 = ps1_probe_driver(game);
    bool is_running = await_capture_half(ps1, 0);
    uint32_t start = ps1_check_clock();
    for (uint32_t half = 0; half < HALVES && is_running; half++)
        is_running = await_capture_half(ps1, 5000);
    uint32_t tens_of_us = ps1_probe_us_since(start) / 10;
    if (!is_running || !tens_of_us)
        return CHECK_SKIPPED; // there is nothing to time it by
    uint32_t rate = (FRAMES * 100000u + tens_of_us / 2) / tens_of_us;
    return check_measured(ps1_probe_distance((int32_t)rate, RATE) <= RATE / 1000, rate);
}
