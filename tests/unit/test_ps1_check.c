// The PlayStation's self-check on the preview's SPU and drive: each check passes there, and fails
// with its fault. Time passes as the checks wait and as they use registers.
#include "desktop/spu_board.h"
#include "preview/cd_input.h"
#include "preview/game.h"
#include "ps1/ps1.h"
#include "soundtest/check/ps1/checks.h"
#include "soundtest/common/platform.h"
#include "support/unit.h"
#include "targets/ps1/ps1.h"

#include <keyon/disc.h>

enum { CYCLES_PER_SAMPLE = 768, CYCLES_PER_FRAME = 735 * CYCLES_PER_SAMPLE, FRAME_US = 16667 };

// Writes to the register at `offset`, which stands for every voice's, have these bits changed.
typedef struct wiring_fault {
    uint32_t offset, cleared, set;
} wiring_fault;

static struct console {
    spu_board board;
    keyon_spu_bus bus; // the board's, with time and the faults below
    preview_game game;
    keyon_disc_player disc_player;
    cd_input cd;
    uint64_t cycles;
    GArray *heard; // pairs of int16_t

    uint32_t access_cycles, clock_percent;
    wiring_fault wiring;
    bool has_sides_swapped, has_no_interrupt, has_stuck_reverb;
} * console;

static struct {
    project *proj;
    target_build *build;
    machine_file files[8];
    machine_setup setup;
} built;

// ---- The machine ----

static void render_to_now(void)
{
    spu_chip *chip = &console->board.chip;
    int16_t samples[CD_INPUT_MOST_FRAMES][2];
    while (chip->frame < console->cycles / CYCLES_PER_SAMPLE) {
        uint32_t step =
            MIN(console->cycles / CYCLES_PER_SAMPLE - chip->frame, CD_INPUT_MOST_FRAMES);
        const int16_t *cd = cd_input_read(&console->cd, step);
        for (size_t done = 0; done < step;)
            done += spu_chip_render(chip, cd ? cd + 2 * done : NULL, samples[done], step - done);
        g_array_append_vals(console->heard, samples, step);
    }
}

// Interrupts are taken only here, so there is nothing to hold off.
static void pass_samples(uint32_t samples)
{
    enum { MOST_AT_ONCE = 64 };
    for (uint32_t step; samples; samples -= step) {
        step = drive_model_advance(&console->game.drive, MIN(samples, MOST_AT_ONCE));
        console->cycles += (uint64_t)step * CYCLES_PER_SAMPLE;
        render_to_now();
        if (console->board.chip.irq && !console->has_no_interrupt)
            keyon_spu_interrupt(&console->game.audio);
    }
}

static uint32_t lock(void *context G_GNUC_UNUSED)
{
    return 0;
}

static uint32_t read_register(keyon_spu_bus *bus G_GNUC_UNUSED, uint32_t offset)
{
    console->cycles += console->access_cycles;
    render_to_now();
    return console->bus.read(&console->board.bus, offset);
}

static void write_register(keyon_spu_bus *bus G_GNUC_UNUSED, uint32_t offset, uint32_t value)
{
    console->cycles += console->access_cycles / 4;
    uint32_t kind = offset < KEYON_SPU_MAIN_LEFT ? offset % KEYON_SPU_VOICE_STRIDE : offset;
    if (kind == console->wiring.offset)
        value = (value & ~console->wiring.cleared) | console->wiring.set;
    if (console->has_stuck_reverb && offset == KEYON_SPU_CONTROL)
        value |= KEYON_SPU_CONTROL_REVERB;
    if (console->has_stuck_reverb && offset == KEYON_SPU_REVERB_BASE)
        return;
    console->bus.write(&console->board.bus, offset, value);
}

uint32_t ps1_check_clock(void)
{
    return console->cycles * console->clock_percent / 100 / 8;
}

void ps1_check_wait(uint32_t us)
{
    pass_samples(((uint64_t)us * MACHINE_RATE + 500000) / 1000000);
}

void ps1_check_start_read(uint32_t *to, uint32_t bytes)
{
    spu_chip_dma_read(&console->board.chip, to, bytes);
}

uint32_t platform_next_frame(void)
{
    pass_samples((CYCLES_PER_FRAME - 1 - console->cycles % CYCLES_PER_FRAME) / CYCLES_PER_SAMPLE +
                 1);
    return FRAME_US;
}

static void switch_on(spu_rounding rounding)
{
    if (console)
        g_array_unref(console->heard);
    g_free(console);
    console = g_new0(struct console, 1);
    console->heard = g_array_new(false, false, sizeof(int16_t[2]));
    console->access_cycles = 20;
    console->clock_percent = 100;
    spu_board_reset(&console->board, rounding);
    spu_chip_leave_as_bios(&console->board.chip);
    console->bus = console->board.bus;
    console->board.bus.read = read_register;
    console->board.bus.write = write_register;

    preview_game *game = &console->game;
    cd_input_connect(&console->cd, &game->drive); // for the samples that pass as the driver starts
    keyon_config config = {.link = &KEYON_PS1_LINK, .link_context = &console->board, .lock = lock};
    assert_true(preview_game_init(game, &built.setup, config));
    assert_true(preview_game_add_disc(game, 150, (keyon_stream_config){.uses_interrupts = true}));
    cd_input_connect(&console->cd, &game->drive);
    assert_int_equal(keyon_enable_disc_audio(&game->audio, &console->disc_player), KEYON_OK);
}

// ---- The owner's ears ----

enum { LEFT, RIGHT, AUDIBLE = 100 };

static int sample_heard(uint32_t frame, int side)
{
    return ((int16_t(*)[2])console->heard->data)[frame][side ^ console->has_sides_swapped];
}

static uint32_t first_sound(void)
{
    uint32_t frame = 0;
    while (abs(sample_heard(frame, LEFT)) + abs(sample_heard(frame, RIGHT)) < AUDIBLE)
        assert_true(++frame < console->heard->len);
    return frame;
}

// In the 50 ms from `ms` after the first sound.
static bool sounds_at(uint32_t ms, int side)
{
    uint32_t start = first_sound() + ms * MACHINE_RATE / 1000;
    bool sounds = false;
    for (uint32_t frame = start; frame < start + MACHINE_RATE / 20; frame++)
        sounds |= abs(sample_heard(frame, side)) > AUDIBLE;
    return sounds;
}

static bool hears_sides(void)
{
    return sounds_at(50, LEFT) && !sounds_at(50, RIGHT) && sounds_at(900, RIGHT) &&
           !sounds_at(900, LEFT);
}

static bool hears_reverb(void)
{
    return !sounds_at(400, LEFT) && sounds_at(1400, LEFT);
}

static bool hears_no_clicks(void)
{
    int peak = 0, steepest = 0;
    for (uint32_t frame = first_sound() + MACHINE_RATE / 10; frame < console->heard->len; frame++) {
        peak = MAX(peak, abs(sample_heard(frame, LEFT)));
        steepest = MAX(steepest, abs(sample_heard(frame, LEFT) - sample_heard(frame - 1, LEFT)));
    }
    // A sine of 440 Hz moves by a sixteenth of its peak at most.
    return steepest < peak / 10 && !sounds_at(500, LEFT) && sounds_at(800, LEFT);
}

// ---- The checks ----

static uint32_t index_of(const char *name)
{
    uint32_t index = 0;
    while (!g_str_equal(PS1_CHECKS.items[index].name, name))
        assert_true(++index < PS1_CHECKS.count);
    return index;
}

static check_result run(const char *name)
{
    ps1_check_game game = {&console->game.audio, built.files[1].bytes, built.files[1].size};
    g_array_set_size(console->heard, 0);
    check_result result = PS1_CHECK_FUNCTIONS[index_of(name)](&game);
    if (!PS1_CHECKS.items[index_of(name)].heard || result.outcome != CHECK_PASS)
        return result;
    return check_verdict(g_str_equal(name, "sides")    ? hears_sides()
                         : g_str_equal(name, "reverb") ? hears_reverb()
                                                       : hears_no_clicks());
}

static uint32_t value_of_pass(const char *name)
{
    check_result result = run(name);
    if (result.outcome != CHECK_PASS)
        fail_msg("%s did not pass; its value is %u", name, result.value);
    assert_int_equal(result.has_value, PS1_CHECKS.items[index_of(name)].measure.what != NULL);
    return result.value;
}

TEST(every_check_passes_in_turn)
{
    switch_on(SPU_ROUND_CONSOLE);
    for (uint32_t i = 0; i < PS1_CHECKS.count; i++) {
        value_of_pass(PS1_CHECKS.items[i].name);
        if (PS1_CHECKS.items[i].heard)
            ps1_check_wait(2000000); // while the owner reads
    }
}

static void inject_fault(const char *name)
{
    spu_chip *chip = &console->board.chip;
    drive_model *drive = &console->game.drive;
    static const struct {
        const char *check;
        wiring_fault fault;
    } WIRING[] = {
        {"end-flag", {KEYON_SPU_KEY_ON, .cleared = 0xFFFF}},
        {"repeat", {KEYON_SPU_REPEAT, .cleared = 0xFFFF, .set = KEYON_PS1_FIRST_FREE / 8}},
        {"pause", {KEYON_SPU_PITCH, .set = 0x10}},
        {"reverb", {KEYON_SPU_REVERBERANT, .cleared = 0xFFFF}},
        {"clicks", {KEYON_SPU_ADSR_HIGH, .cleared = 0x1FDF}}, // every step is the whole range
    };
    for (size_t i = 0; i < G_N_ELEMENTS(WIRING); i++) {
        if (g_str_equal(name, WIRING[i].check))
            console->wiring = WIRING[i].fault;
    }
    chip->faults = (spu_faults){
        .lost_voice_writes = g_str_equal(name, "registers") ? 4 : 0,
        .kept_voice_writes = 500,
        .busy_stuck = g_str_equal(name, "sound-ram"),
        .jump_loses_history = g_str_equal(name, "loop-seam"),
        .lost_key_ons = g_str_equal(name, "key-on") ? UINT32_MAX : 0,
    };
    for (int i = 0; g_str_equal(name, "adpcm") && i < 16 * 16; i++)
        chip->residuals[i / 16][i % 16] += 32; // which rounds to the nearest
    console->has_stuck_reverb = g_str_equal(name, "reverb-off");
    console->has_no_interrupt = g_str_equal(name, "irq");
    console->has_sides_swapped = g_str_equal(name, "sides");
    console->clock_percent += g_str_equal(name, "clock");
    console->access_cycles *= g_str_equal(name, "ticks") ? 100 : 1;
    drive->extra_seek_ms = g_str_equal(name, "seek") ? 200 : 0;
    drive->sector_time *= g_str_equal(name, "stream") ? 10 : 1;
    if (g_str_equal(name, "xa") || g_str_equal(name, "cd-audio"))
        drive->hear = NULL;
}

TEST(every_check_fails_with_its_fault)
{
    for (uint32_t i = 0; i < PS1_CHECKS.count; i++) {
        const char *name = PS1_CHECKS.items[i].name;
        switch_on(SPU_ROUND_CONSOLE);
        inject_fault(name);
        if (run(name).outcome != CHECK_FAIL)
            fail_msg("%s did not fail", name);
    }
}

static void assert_finds(const char *name, const char *choice)
{
    const check_measure *measure = &PS1_CHECKS.items[index_of(name)].measure;
    assert_string_equal(check_choice_name(measure, value_of_pass(name)), choice);
}

TEST(the_values_are_those_of_the_machine)
{
    switch_on(SPU_ROUND_CONSOLE);
    assert_finds("reverb-off", "the BIOS's");
    assert_finds("reverb-off", "off");
    assert_finds("adpcm", "console");
    assert_finds("repeat", "the write");
    assert_finds("end-flag", "end bits");
    assert_in_range(value_of_pass("clock"), MACHINE_RATE - 2, MACHINE_RATE + 2);
    assert_in_range(value_of_pass("irq"), 8, 12);     // the model decodes eleven samples ahead
    assert_in_range(value_of_pass("seek"), 330, 345); // its long seek, and a sector

    switch_on(SPU_ROUND_MEDNAFEN);
    assert_finds("adpcm", "Mednafen");
}

TEST(faults_that_the_driver_makes_good_pass_and_are_counted)
{
    switch_on(SPU_ROUND_CONSOLE);
    spu_faults *faults = &console->board.chip.faults;
    *faults = (spu_faults){.lost_voice_writes = 3, .kept_voice_writes = 500};
    assert_int_equal(value_of_pass("registers"), 3);
    *faults = (spu_faults){.busy_late_reads = 3};
    assert_true(value_of_pass("sound-ram") > 50);
    *faults = (spu_faults){.repeat_never_locks = true, .has_no_end_bits = true};
    assert_finds("end-flag", "no end bits");
    assert_finds("repeat", "the flag");
    assert_int_equal(value_of_pass("key-on"), 0);
    faults->lost_key_ons = 1;
    assert_int_equal(value_of_pass("key-on"), 16); // the voices of one write
}

TEST(an_upload_that_arrives_wrong_fails_though_no_counter_moves)
{
    switch_on(SPU_ROUND_CONSOLE);
    spu_chip_write(&console->board.chip, KEYON_SPU_TRANSFER_TYPE, 3 << 1); // each word twice
    assert_int_equal(run("sound-ram").outcome, CHECK_FAIL);
}

static int build_project(void **state G_GNUC_UNUSED)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    built.proj = ps1_self_check_project(diag);
    built.build = target_build_project(&PS1_TARGET, built.proj, diag);
    assert_nothing_reported(diag);
    const GPtrArray *files = built.build->preview_files;
    for (guint i = 0; i < files->len; i++) {
        GBytes *bytes = ((output_file *)files->pdata[i])->bytes;
        built.files[i] = (machine_file){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    }
    built.setup = (machine_setup){.files = built.files, .file_count = files->len};
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_check_passes_in_turn),
        cmocka_unit_test(every_check_fails_with_its_fault),
        cmocka_unit_test(the_values_are_those_of_the_machine),
        cmocka_unit_test(faults_that_the_driver_makes_good_pass_and_are_counted),
        cmocka_unit_test(an_upload_that_arrives_wrong_fails_though_no_counter_moves),
    };
    return cmocka_run_group_tests(tests, build_project, NULL);
}
