// The Dreamcast's self-check on the preview's machine: each check passes, and fails with its fault.
#include "base/embedded.h"
#include "preview/dreamcast_board.h"
#include "preview/dreamcast_disc.h"
#include "preview/drive.h"
#include "soundtest/check/dreamcast/chip.h"
#include "soundtest/check/dreamcast/probe.h"
#include "soundtest/common/platform.h"
#include "support/aica_rig.h"
#include "support/unit.h"
#include "targets/dreamcast/dreamcast.h"

#include <string.h>

DECLARE_EMBEDDED(dreamcast_check);
DECLARE_EMBEDDED(dreamcast_probe);

enum { DISC_SECTORS = 4000, FRAME_US = 16667 };

static dreamcast_board board;
static dreamcast_checker checker;
static drive_model drive;
static GArray *heard; // pairs of int16_t, since the screen last announced a check
static screen shown;

// A fault in the chip's registers: what the SH-4 writes to one of every channel's is changed.
typedef struct miswiring {
    uint32_t index, clears, sets;
} miswiring;

static struct {
    miswiring miswired;
    uint32_t deaf_channel;              // its control register is never written, unless this is 0
    uint32_t hidden_state;              // bits of the monitor that read as 0
    uint32_t stuck_offset, stuck_value; // a common register, unless the offset is 0
    bool has_no_disc, has_dead_arm;
} faults;

// ---- The machine ----

uint32_t dreamcast_port_read(uint32_t address)
{
    uint32_t hidden = address == KEYON_G2_REGISTERS + AICA_MONITOR_STATE ? faults.hidden_state : 0;
    return dreamcast_board_read(&board, address) & ~hidden;
}

void dreamcast_port_write(uint32_t address, uint32_t value)
{
    uint32_t offset = address - KEYON_G2_REGISTERS;
    if (offset < AICA_RETURNS && offset % AICA_CHANNEL_STRIDE == 4 * faults.miswired.index)
        value = (value & ~faults.miswired.clears) | faults.miswired.sets;
    if (offset == AICA_ARM_CONTROL && faults.has_dead_arm)
        value |= AICA_ARM_RESET;
    if (!faults.deaf_channel || offset != faults.deaf_channel * AICA_CHANNEL_STRIDE)
        dreamcast_board_write(&board, address, value);
}

uint32_t dreamcast_port_clock(void)
{
    return (uint32_t)(board.system.clock * PORT_CLOCKS_PER_MS * 1000 / ARM7_CLOCKS_PER_SECOND);
}

void dreamcast_port_wait(uint32_t microseconds)
{
    enum { PIECE_US = 10000 };
    for (uint32_t piece; microseconds > 0; microseconds -= piece) {
        piece = MIN(microseconds, PIECE_US);
        if (faults.stuck_offset)
            arm7_system_write(&board.system, faults.stuck_offset, faults.stuck_value);
        dreamcast_board_wait(&board,
                             (uint32_t)((uint64_t)piece * ARM7_CLOCKS_PER_SECOND / 1000000));
        uint32_t frames = (uint32_t)(board.system.frame - board.heard), had = heard->len;
        g_array_set_size(heard, had + frames);
        dreamcast_board_render(&board, (int16_t *)heard->data + 2 * (size_t)had, frames);
    }
}

dreamcast_track dreamcast_port_find_track(void)
{
    dreamcast_track track = {.sectors = faults.has_no_disc ? 0 : DISC_SECTORS};
    assert_true(drive.calls.find(&drive, "DATA", &track.first_sector));
    return track;
}

bool dreamcast_port_read_sector(uint32_t sector)
{
    uint8_t buffer[KEYON_SECTOR_BYTES];
    drive.calls.read(&drive, sector, 1, buffer);
    while (drive.is_busy)
        dreamcast_board_wait(&board, drive_model_advance(&drive, 441) * AICA_CLOCKS_PER_FRAME);
    return !drive.has_failed;
}

static void insert_disc(void)
{
    static struct {
        preview_manifest manifest;
        char name[PREVIEW_NAME_BYTES];
    } index = {{.disc_file_count = 1}, "DATA"};
    static uint8_t data[DISC_SECTORS * KEYON_SECTOR_BYTES];
    static const machine_file files[] = {{(uint8_t *)&index, sizeof index}, {data, sizeof data}};
    static const machine_setup setup = {.files = files, .file_count = G_N_ELEMENTS(files)};
    static keyon no_driver;
    drive_model_init(&drive, &no_driver, &setup, DREAMCAST_DISC_SECTORS_PER_SECOND);
}

static int switch_on(void **state G_GNUC_UNUSED)
{
    memset(&faults, 0, sizeof faults);
    dreamcast_board_reset(&board, AICA_AS_CONSOLE);
    insert_disc();
    g_array_set_size(heard, 0);
    return 0;
}

// ---- The owner ----

const platform_labels PLATFORM_LABELS = {"A", "B", "X", "Y", "L R"};

static bool screen_says(const char *words)
{
    char text[SCREEN_ROWS * SCREEN_COLUMNS + 1] = "";
    for (size_t i = 0; i < sizeof text - 1; i++) {
        char character = (char)shown.cells[i / SCREEN_COLUMNS][i % SCREEN_COLUMNS].character;
        text[i] = (char)(character ? character : ' ');
    }
    return strstr(text, words);
}

// Within these milliseconds of the first sound.
static bool is_audible(int side, size_t from_ms, size_t to_ms)
{
    const int16_t *samples = (const int16_t *)heard->data;
    size_t onset = 0, end = to_ms * AICA_RATE / 1000;
    while (onset < heard->len && abs(samples[2 * onset]) + abs(samples[2 * onset + 1]) < 1000)
        onset++;
    return onset + end <= heard->len &&
           aica_rig_decibels(samples + 2 * onset, side, from_ms * AICA_RATE / 1000, end) > -55;
}

static bool heard_what_was_promised(void)
{
    enum { LEFT, RIGHT };
    if (screen_says("A beep on the left, then one on the right"))
        return is_audible(LEFT, 100, 400) && !is_audible(RIGHT, 100, 400) &&
               is_audible(RIGHT, 900, 1200) && !is_audible(LEFT, 900, 1200);
    assert_true(screen_says("A blip that echoes, then one in a large hall"));
    return !is_audible(LEFT, 150, 280) && is_audible(LEFT, 300, 400) &&
           is_audible(LEFT, 2220, 2380);
}

void platform_show(const screen *text)
{
    shown = *text;
    if (screen_says("I heard that"))
        return;
    g_array_set_size(heard, 0);
    board.heard = board.system.frame;
}

uint32_t platform_buttons(void)
{
    static bool is_pressing;
    is_pressing = !is_pressing && screen_says("I heard that");
    return !is_pressing ? 0 : heard_what_was_promised() ? BUTTON_PLAY : BUTTON_STOP;
}

// The chip is silent while the owner reads, so that takes none of its time.
uint32_t platform_next_frame(void)
{
    return FRAME_US;
}

void platform_print(const char *text G_GNUC_UNUSED)
{
}

// ---- Running checks ----

static const check_program PROGRAM = {"Dreamcast", &DREAMCAST_CHECKS, DREAMCAST_CHECK_FUNCTIONS,
                                      &checker};

static check_result run_one(dreamcast_check_id id)
{
    check_list up_to_it = DREAMCAST_CHECKS;
    up_to_it.count = id + 1;
    check_program program = PROGRAM;
    program.list = &up_to_it;
    check_result results[CHECK_MOST] = {0};
    checker.can_capture = true;
    check_run(&program, id, results);
    return results[id];
}

// Returns what it measured, and mends the machine.
static uint32_t failure_of(dreamcast_check_id id)
{
    check_result result = run_one(id);
    if (result.outcome != CHECK_FAIL)
        fail_msg("%s did not fail", DREAMCAST_CHECKS.items[id].name);
    switch_on(NULL);
    return result.value;
}

static void run_all(check_result results[CHECK_MOST])
{
    check_run(&PROGRAM, 0, results);
    for (uint32_t i = 0; i < DREAMCAST_CHECK_COUNT; i++) {
        if (results[i].outcome != CHECK_PASS)
            fail_msg("%s did not pass: %u", DREAMCAST_CHECKS.items[i].name, results[i].value);
    }
    assert_false(board.system.cpu.has_faulted);
}

TEST(every_check_passes_and_measures_what_the_model_does)
{
    check_result results[CHECK_MOST] = {0};
    run_all(results);
    assert_in_range(results[DREAMCAST_ARM_SPEED].value, 6879 - 10, 6879 + 10);
    assert_in_range(results[DREAMCAST_MONITOR_DELAY].value, AICA_MONITOR_CLOCKS - 16,
                    AICA_MONITOR_CLOCKS);
    assert_in_range(results[DREAMCAST_KEY_GAP].value, 1016 - 40, 1016 + 8); // as on a console
    assert_int_equal(results[DREAMCAST_TICK].value, KEYON_AICA_TICK_US);
    assert_in_range(results[DREAMCAST_LOAD].value, 10, 80);
    assert_in_range(results[DREAMCAST_SEEK].value, 350, 380);
}

TEST(every_check_passes_after_a_program_that_left_garbage)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    for (uint32_t i = 0; i < AICA_RAM_BYTES / 4; i++)
        board.system.cpu.bus.ram[i] = g_rand_int(random);
    for (uint32_t offset = 0; offset < AICA_DSP_WORDS_END; offset += 4) {
        if (offset != AICA_ARM_CONTROL)
            chip_write(offset, g_rand_int(random));
    }
    board.system.fiq_state = ARM7_FIQ_IN_SERVICE;
    check_result results[CHECK_MOST] = {0};
    run_all(results);
}

TEST(registers_that_read_back_fail)
{
    board.system.chip.faults.master_readable = true;
    failure_of(DREAMCAST_WRITE_ONLY);
    board.system.chip.faults.timers_readable = true;
    failure_of(DREAMCAST_WRITE_ONLY);
}

TEST(a_broken_handshake_fails_and_is_named)
{
    board.system.ignores_release = true;
    assert_int_equal(failure_of(DREAMCAST_INTERRUPT), HANDSHAKE_STALLS);
    faults.stuck_offset = AICA_ARM_INTERRUPT_ENABLE;
    assert_int_equal(failure_of(DREAMCAST_INTERRUPT), HANDSHAKE_NEVER_COMES);
}

TEST(an_arm_that_never_starts_fails_without_a_hang)
{
    for (dreamcast_check_id id = DREAMCAST_INTERRUPT; id <= DREAMCAST_KEY_GAP; id++) {
        faults.has_dead_arm = true;
        failure_of(id);
    }
    for (dreamcast_check_id id = DREAMCAST_TICK; id <= DREAMCAST_LOAD; id++) {
        faults.stuck_offset = AICA_ARM_CONTROL;
        faults.stuck_value = AICA_ARM_RESET;
        failure_of(id);
    }
}

TEST(a_slow_bus_fails_the_arms_share_and_the_load)
{
    board.system.slots.extra_steps = 1;
    arm7_slots_count_waits(&board.system.slots);
    assert_in_range(failure_of(DREAMCAST_ARM_SPEED), 4000, 5000);
    board.system.slots.extra_steps = 6;
    arm7_slots_count_waits(&board.system.slots);
    failure_of(DREAMCAST_LOAD);
}

TEST(waits_longer_than_the_drivers_fail_and_are_measured)
{
    board.system.chip.faults.monitor_clocks = 400;
    assert_in_range(failure_of(DREAMCAST_MONITOR_DELAY), 912 - 32, 912);
    board.system.chip.faults.key_off_clocks = 512;
    assert_in_range(failure_of(DREAMCAST_KEY_GAP), 1528 - 48, 1528 + 8);
    board.system.chip.faults.monitor_clocks = 100000;
    assert_int_equal(failure_of(DREAMCAST_MONITOR_DELAY), 8 * PROBE_LONGEST_WAIT);
}

TEST(a_wrong_decay_or_an_unflagged_end_fails)
{
    faults.miswired = (miswiring){AICA_ENVELOPE_RATES, .sets = 1 << AICA_DECAY1_SHIFT};
    failure_of(DREAMCAST_ENVELOPE);
    faults.hidden_state = AICA_MONITOR_LOOPED;
    failure_of(DREAMCAST_ENVELOPE);
}

TEST(without_the_dsp_its_check_fails_and_those_that_need_it_are_not_run)
{
    faults.miswired = (miswiring){AICA_SEND, .sets = 1};
    assert_int_equal(run_one(DREAMCAST_DSP).outcome, CHECK_FAIL);
    for (dreamcast_check_id id = DREAMCAST_KEY_ONS; id <= DREAMCAST_ADPCM_PITCH; id++)
        assert_int_equal(DREAMCAST_CHECK_FUNCTIONS[id](&checker).outcome, CHECK_NOT_RUN);
}

TEST(each_fault_in_the_samples_fails_its_check)
{
    faults.deaf_channel = 37;
    failure_of(DREAMCAST_KEY_ONS);
    faults.miswired = (miswiring){AICA_LEVEL, .clears = 1 << AICA_ATTENUATION_SHIFT};
    failure_of(DREAMCAST_LEVELS);
    faults.miswired = (miswiring){AICA_SEND, .sets = 1 << AICA_SEND_LEVEL_SHIFT};
    failure_of(DREAMCAST_LEVELS);
    board.system.chip.faults.buses_clamp = true;
    failure_of(DREAMCAST_BUS_WRAP);
    board.system.chip.faults.interpolator_wraps = true;
    failure_of(DREAMCAST_LOOP_SEAM);
}

TEST(each_fault_in_adpcm_fails_its_check)
{
    board.system.chip.faults.emulator_adpcm = true;
    assert_int_equal(run_one(DREAMCAST_ADPCM_LOOP).outcome, CHECK_PASS);
    assert_int_equal(run_one(DREAMCAST_ADPCM_PITCH).outcome, CHECK_PASS);
    assert_int_equal(failure_of(DREAMCAST_ADPCM_ROUNDING), ROUNDING_ONCE);
    faults.miswired = (miswiring){AICA_CONTROL, .clears = AICA_FORMAT_BITS};
    assert_int_equal(failure_of(DREAMCAST_ADPCM_ROUNDING), ROUNDING_UNKNOWN);
    // Ordinary ADPCM restores the decoder at a loop.
    faults.miswired = (miswiring){AICA_CONTROL, .clears = 1 << AICA_FORMAT_SHIFT};
    failure_of(DREAMCAST_ADPCM_LOOP);
    faults.miswired = (miswiring){AICA_PITCH, .sets = AICA_FRACTION_MASK};
    failure_of(DREAMCAST_ADPCM_PITCH);
}

TEST(a_timer_that_is_one_percent_out_fails)
{
    board.system.chip.faults.timer_percent = 1;
    assert_in_range(failure_of(DREAMCAST_TICK), 3958, 3962);
    board.system.chip.faults.timer_percent = -1;
    assert_in_range(failure_of(DREAMCAST_TICK), 4038, 4042);
}

TEST(a_slow_or_failing_drive_fails_and_an_empty_one_is_not_run)
{
    drive.extra_seek_ms = 200;
    assert_in_range(failure_of(DREAMCAST_SEEK), 515, 580);
    drive.faults[SCENE_SECTOR_FAILS] = 1;
    failure_of(DREAMCAST_SEEK);
    faults.has_no_disc = true;
    assert_int_equal(run_one(DREAMCAST_SEEK).outcome, CHECK_NOT_RUN);
}

TEST(the_owner_hears_mono_and_a_missing_effect)
{
    faults.stuck_offset = AICA_MASTER;
    faults.stuck_value = AICA_MASTER_MONO | AICA_MASTER_LEVEL_MASK;
    failure_of(DREAMCAST_SIDES);
    faults.stuck_offset = AICA_RETURNS;
    failure_of(DREAMCAST_EFFECTS);
}

// The sounds are those that follow the code in the program that the tool writes.
int main(void)
{
    static uint32_t tables[4096];
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(GPtrArray) outputs = output_list_new();
    DREAMCAST_TARGET.self_check("check.bin", outputs, diag);
    const uint8_t *program = g_bytes_get_data(((output_file *)outputs->pdata[0])->bytes, NULL);
    g_autofree uint32_t *probe =
        g_memdup2(EMBEDDED_BYTES(dreamcast_probe), EMBEDDED_SIZE(dreamcast_probe));
    checker.sounds = (const payload *)(program + EMBEDDED_SIZE(dreamcast_check));
    checker.probe = probe;
    checker.probe_words = EMBEDDED_SIZE(dreamcast_probe) / 4;
    checker.config = (keyon_config){tables, G_N_ELEMENTS(tables), .link = &KEYON_DREAMCAST_LINK,
                                    .link_context = &board};
    heard = g_array_new(false, false, 2 * sizeof(int16_t));

#define SWITCHED_ON(test) cmocka_unit_test_setup(test, switch_on)
    const struct CMUnitTest tests[] = {
        SWITCHED_ON(every_check_passes_and_measures_what_the_model_does),
        SWITCHED_ON(every_check_passes_after_a_program_that_left_garbage),
        SWITCHED_ON(registers_that_read_back_fail),
        SWITCHED_ON(a_broken_handshake_fails_and_is_named),
        SWITCHED_ON(an_arm_that_never_starts_fails_without_a_hang),
        SWITCHED_ON(a_slow_bus_fails_the_arms_share_and_the_load),
        SWITCHED_ON(waits_longer_than_the_drivers_fail_and_are_measured),
        SWITCHED_ON(a_wrong_decay_or_an_unflagged_end_fails),
        SWITCHED_ON(without_the_dsp_its_check_fails_and_those_that_need_it_are_not_run),
        SWITCHED_ON(each_fault_in_the_samples_fails_its_check),
        SWITCHED_ON(each_fault_in_adpcm_fails_its_check),
        SWITCHED_ON(a_timer_that_is_one_percent_out_fails),
        SWITCHED_ON(a_slow_or_failing_drive_fails_and_an_empty_one_is_not_run),
        SWITCHED_ON(the_owner_hears_mono_and_a_missing_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
