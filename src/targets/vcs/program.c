#include "targets/vcs/program.h"

#include "base/embedded.h"

DECLARE_EMBEDDED(vcs_sources);

enum { TEST_RAM_BYTES = 41 };

static const char PROGRAM[] = ".include \"constants.s\"\n"
                              ".include \"messages.s\"\n"
                              ".include \"driver.s\"\n"
                              ".if PLAY\n.include \"play.s\"\n.endif\n"
                              "code_end:\n"
                              ".if RANDOM_ROUTINE\n.include \"random.s\"\n.endif\n"
                              "routine_end:\n"
                              ".include \"tables.s\"\n"
                              "program_end:\n"
                              ".include \"perform.s\"\n";

void vcs_program_free(vcs_program *program)
{
    g_ptr_array_unref(program->plan.sounds);
    vcs_layout_free(program->layout);
    g_string_free(program->constants, true);
    g_string_free(program->tables, true);
    asm6502_free(program->assembled);
    g_free(program);
}

bool vcs_program_runs_in_vsync(const vcs_program *program)
{
    return program->cycles <= VCS_VSYNC_CYCLES && program->plan.routine != VCS_GAME_ROUTINE;
}

uint8_t vcs_program_second_id(const vcs_program *program, const vcs_sound *sound)
{
    // A tune of one voice must also silence the second voice of the tune that it replaces.
    bool is_solo = sound->is_tune && sound->part_count == 1 && sound->channel == VCS_ANY_CHANNEL;
    if (is_solo && program->plan.solos_end_duets)
        return VCS_ID_STOP;
    return vcs_layout_id(program->layout, sound, 1);
}

static bool has_fixed_track(const vcs_plan *plan)
{
    for (unsigned i = 0; i < plan->sounds->len; i++) {
        if (vcs_plan_track(plan, plan->sounds->pdata[i], 0) != VCS_ANY_CHANNEL)
            return true;
    }
    return false;
}

static void define_features(asm6502 *assembler, const vcs_program *program)
{
    const vcs_plan *plan = &program->plan;
    const vcs_layout *layout = program->layout;
    bool has_room_below = plan->ram >= VCS_RAM_START + TEST_RAM_BYTES;
    asm6502_define(assembler, "PAGES", (int32_t)layout->page_count);
    asm6502_define(assembler, "SHARED_NUMBERS", layout->shares_numbers);
    asm6502_define(assembler, "SHORT", layout->has_short_messages);
    asm6502_define(assembler, "CHAIN", layout->has_chains);
    asm6502_define(assembler, "ROUTINE", plan->routine != VCS_NO_ROUTINE);
    asm6502_define(assembler, "RANDOM_ROUTINE", plan->routine == VCS_RANDOM_ROUTINE);
    asm6502_define(assembler, "GAME_ROUTINE", plan->routine == VCS_GAME_ROUTINE);
    asm6502_define(assembler, "BORROW", plan->borrows);
    asm6502_define(assembler, "PLAY", plan->has_play);
    asm6502_define(assembler, "FIXED", has_fixed_track(plan));
    asm6502_define(assembler, "SOLOS_END_DUETS", plan->solos_end_duets);
    asm6502_define(assembler, "PAIRS", (int32_t)program->pair_count);
    asm6502_define(assembler, "CALL_PLAY", VCS_CALL_PLAY);
    asm6502_define(assembler, "CALL_STOP", VCS_CALL_STOP);
    asm6502_define(assembler, "TEST_RAM",
                   has_room_below ? VCS_RAM_START : plan->ram + (int)vcs_plan_ram_bytes(plan));
}

asm6502 *vcs_program_assembler(const vcs_program *program)
{
    asm6502 *assembler = asm6502_new();
    define_features(assembler, program);
    asm6502_add_files(assembler, EMBEDDED_TEXT(vcs_sources));
    asm6502_add_file(assembler, "program.s", PROGRAM);
    asm6502_add_file(assembler, "constants.s", program->constants->str);
    asm6502_add_file(assembler, "tables.s", program->tables->str);
    return assembler;
}

static vcs_program *compile(const vcs_plan *plan, bool use_short, diagnostics *diag)
{
    vcs_layout *layout = vcs_layout_new(plan->sounds, use_short, diag);
    if (!layout)
        return NULL;
    vcs_program *program = g_new(vcs_program, 1);
    *program = (vcs_program){.plan = *plan, .layout = layout};
    g_ptr_array_ref(plan->sounds);
    for (unsigned i = 0; i < plan->sounds->len && plan->has_play; i++)
        program->pair_count += vcs_program_second_id(program, plan->sounds->pdata[i]) != 0;
    program->constants = vcs_write_constants(program);
    program->tables = vcs_write_tables(program);

    asm6502 *assembled = program->assembled = vcs_program_assembler(program);
    asm6502_must_assemble(assembled, "program.s", VCS_ROM_START);
    program->code_bytes = (unsigned)asm6502_value(assembled, "code_end") - VCS_ROM_START;
    program->routine_bytes =
        (unsigned)(asm6502_value(assembled, "routine_end") - asm6502_value(assembled, "code_end"));
    program->rom_bytes = (unsigned)asm6502_value(assembled, "program_end") - VCS_ROM_START;
    program->cycles = asm6502_cycle_bound(asm6502_bytes(assembled), VCS_ROM_START,
                                          (uint16_t)asm6502_value(assembled, "keyon_tick"));
    return program;
}

static bool is_better(const vcs_program *first, const vcs_program *second)
{
    bool first_fits = first->cycles <= VCS_VSYNC_CYCLES;
    if (first_fits != (second->cycles <= VCS_VSYNC_CYCLES))
        return first_fits;
    return first->rom_bytes <= second->rom_bytes;
}

vcs_program *vcs_program_new(const vcs_plan *plan, diagnostics *diag)
{
    vcs_program *program = compile(plan, plan->short_messages != AUTOMATIC_OFF, diag);
    if (!program || plan->short_messages != AUTOMATIC_AUTO || !program->layout->has_short_messages)
        return program;
    g_autoptr(diagnostics) ignored = diagnostics_new();
    vcs_program *plain = compile(plan, false, ignored);
    if (!plain)
        return program;
    bool prefers_plain = is_better(plain, program);
    vcs_program_free(prefers_plain ? program : plain);
    return prefers_plain ? plain : program;
}
