// Every combination of the 2600 driver's features, on the 6502 core.
#include "chips/m6502.h"
#include "preview/garbage6502.h"
#include "support/unit.h"
#include "targets/vcs/program.h"

enum { SHORT = 1, LOOPS = 2, BORROW = 4, ROUTINE = 8, MANY_SOUNDS = 16, COMBINATIONS = 32 };
enum { FEW = 12, MANY = 33, TUNE = 1, LOOPING = 2 };

typedef struct console {
    m6502 cpu;
    const vcs_program *program;
    uint8_t page_zero[256];
} console;

static uint8_t read_bus(void *context, uint16_t address)
{
    const console *vcs = context;
    const GByteArray *rom = asm6502_bytes(vcs->program->banks->assembled);
    unsigned offset = address - VCS_LOWEST_ROM;
    return offset < rom->len ? rom->data[offset] : vcs->page_zero[address & UINT8_MAX];
}

static void write_bus(void *context, uint16_t address, uint8_t value)
{
    ((console *)context)->page_zero[address & UINT8_MAX] = value;
}

// Makes frames that call for every kind of message.
static vcs_frame vary(vcs_frame frame, GRand *random)
{
    int kind = g_rand_int_range(random, 0, 5), fall = g_rand_int_range(random, 0, 3);
    uint32_t bits = g_rand_int(random);
    if (kind == 0)
        return (vcs_frame){bits & 15, bits >> 4 & 31, bits >> 9 & 15};
    if (kind == 1)
        return (vcs_frame){frame.audc, bits & 31, MAX(0, frame.audv - fall)};
    return kind == 2 ? (vcs_frame){frame.audc, frame.audf, bits & 15} : frame;
}

static void make_sounds(vcs_plan *plan, unsigned features, unsigned frames_each)
{
    static project_sound sources[MANY + 1];
    static char names[MANY + 1][8];
    g_autoptr(GRand) random = g_rand_new_with_seed(features);
    unsigned count = features & MANY_SOUNDS ? MANY : FEW;
    g_ptr_array_set_size(plan->sounds, 0);
    for (unsigned i = 0; i < count + !!(features & ROUTINE); i++) {
        g_snprintf(names[i], sizeof names[i], "S%u", i);
        sources[i] = (project_sound){.index = i, .name = names[i], .symbol = names[i]};
        vcs_sound *sound = g_new(vcs_sound, 1);
        *sound = (vcs_sound){
            .source = &sources[i],
            .tunings = g_array_new(false, false, 1),
            .loop_frame = features & LOOPS && i == LOOPING ? (int)frames_each / 2 : VCS_NO_LOOP,
            .channel = 1,
            .is_tune = i == TUNE,
            .routine = i == count ? VCS_RANDOM_ROUTINE : VCS_NO_ROUTINE,
        };
        g_ptr_array_add(plan->sounds, sound);
        GArray *frames = sound->routine ? NULL : vcs_sound_add_part(sound, frames_each);
        vcs_frame frame = {4, 9, 15};
        for (unsigned at = 0; frames && at < frames_each; at++)
            frame = *vcs_frame_at(frames, at) = vary(frame, random);
    }
}

static void lengthen_sounds(vcs_plan *plan, unsigned features, unsigned pages,
                            unsigned *frames_each)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    for (unsigned filled = 0; filled < pages; *frames_each += filled < pages ? 3 : 0) {
        make_sounds(plan, features, *frames_each);
        vcs_layout *layout = vcs_layout_new(plan->sounds, features & SHORT, diag);
        assert_nothing_reported(diag);
        filled = layout->page_count;
        vcs_layout_free(layout);
    }
}

static void assert_tick_plays(console *vcs, vcs_frame expected)
{
    uint64_t before = vcs->cpu.cycles;
    uint16_t tick = (uint16_t)asm6502_value(vcs->program->banks->assembled, "keyon_tick");
    assert_true(m6502_call(&vcs->cpu, tick, 1000));
    assert_in_range(vcs->cpu.cycles - before, 1, vcs->program->cycles);
    assert_int_equal(vcs->page_zero[TIA_AUDV0 + 1] & TIA_MOST_AUDV, expected.audv);
    if (vcs->program->plan.controls && !expected.audv)
        return; // a sound's end then zeroes only its volume
    assert_int_equal(vcs->page_zero[TIA_AUDC0 + 1] & TIA_MOST_AUDC, expected.audc);
    assert_int_equal(vcs->page_zero[TIA_AUDF0 + 1] & TIA_MOST_AUDF, expected.audf);
}

// From garbage in its RAM and the TIA, KEYON_STOP in every track is all that the driver needs.
static void restart(console *vcs, uint32_t seed)
{
    const vcs_plan *plan = &vcs->program->plan;
    m6502_init(&vcs->cpu, (m6502_bus){read_bus, write_bus, vcs});
    garbage_fill(vcs->page_zero, sizeof vcs->page_zero, &seed);
    if (plan->controls)
        memset(vcs->page_zero + plan->ram, 0, vcs->program->ram_bytes);
    memset(vcs->page_zero + plan->ram, VCS_ID_STOP, vcs_plan_tracks(plan));
    if (seed / 256 % 2) // or else the sound itself starts on the garbage
        assert_tick_plays(vcs, (vcs_frame){0});
}

// Channel 0 plays along, so that both take their dearest paths in the same frame.
static void assert_plays(const vcs_program *program, const vcs_sound *sound)
{
    console vcs = {.program = program};
    restart(&vcs, sound->source->index + program->banks->rom_bytes);
    uint8_t *tracks = vcs.page_zero + program->plan.ram;
    tracks[0] = tracks[vcs_plan_track(&program->plan, sound, 0)] =
        vcs_layout_id(program->banks->layout, sound, 0);
    unsigned count = vcs_sound_frames(sound);
    for (unsigned at = 0; at < count; at++)
        assert_tick_plays(&vcs, *vcs_frame_at(sound->parts[0], at));
    for (unsigned at = (unsigned)sound->loop_frame; at < count; at++)
        assert_tick_plays(&vcs, *vcs_frame_at(sound->parts[0], at));
    if (sound->loop_frame != VCS_NO_LOOP)
        tracks[0] = tracks[1] = VCS_ID_STOP;
    assert_tick_plays(&vcs, (vcs_frame){0});
    assert_int_equal(tracks[0] | tracks[1], 0);
}

static void check_build(const vcs_plan *plan, unsigned features)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    vcs_program *program = vcs_program_new(plan, diag);
    assert_nothing_reported(diag);
    for (unsigned i = 0; i < plan->sounds->len - !!vcs_plan_routine(plan); i++)
        assert_plays(program, plan->sounds->pdata[i]);
    bool is_largest = program->banks->layout->page_count == VCS_MOST_PAGES && features & SHORT &&
                      program->banks->layout->has_chains;
    if (!(features & BORROW) && !is_largest && !plan->controls)
        assert_in_range(program->cycles, 1, VCS_VSYNC_CYCLES);
    vcs_program_free(program);
}

TEST(every_build_plays_its_frames_within_its_bound)
{
    for (unsigned features = 0; features < COMBINATIONS; features++) {
        vcs_plan *plan = &(vcs_plan){
            .ram = VCS_RAM_START,
            .short_messages = features & SHORT ? AUTOMATIC_ON : AUTOMATIC_OFF,
            .borrows = features & BORROW,
            .has_play = features & BORROW,
            .sounds = g_ptr_array_new_with_free_func((GDestroyNotify)vcs_sound_free),
            .songs = g_ptr_array_new(),
            .most_rom = VCS_ROM_SIZE,
        };
        plan->effects = g_ptr_array_ref(plan->sounds);
        unsigned frames_each = 2;
        for (unsigned pages = features & MANY_SOUNDS ? 2 : 1; pages <= VCS_MOST_PAGES; pages++) {
            lengthen_sounds(plan, features, pages, &frames_each);
            check_build(plan, features);
            vcs_plan controlled = *plan; // at zero, controls change nothing
            controlled.controls = VCS_CONTROL_FADE - 1;
            if (!plan->borrows && pages == VCS_MOST_PAGES)
                check_build(&controlled, features);
        }
        vcs_plan_clear(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_build_plays_its_frames_within_its_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
