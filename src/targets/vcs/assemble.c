// Assembles one bank of a program, with the features that it uses.
#include "targets/vcs/program.h"

#include "base/embedded.h"

DECLARE_EMBEDDED(vcs_sources);

enum { TEST_RAM_BYTES = 41 };

// A project with several banks has `perform` in a further one, which has no sounds.
static const char PROGRAM[] = ".include \"constants.s\"\n"
                              ".include \"messages.s\"\n"
                              ".include \"common.s\"\n"
                              ".if DRIVER\n.include \"driver.s\"\n.endif\n"
                              ".if DRIVER && OUTPUT\n.include \"output.s\"\n.endif\n"
                              ".if SONGS\n.include \"music.s\"\n.endif\n"
                              ".if SONGS && GATE\n.include \"music_gate.s\"\n.endif\n"
                              ".if !TEST_BANK\n.include \"other_banks.s\"\n.endif\n"
                              ".if PLAY\n.include \"play.s\"\n.endif\n"
                              "code_end:\n"
                              ".if RANDOM_ROUTINE\n.include \"random.s\"\n.endif\n"
                              "routine_end:\n"
                              ".include \"tables.s\"\n"
                              "program_end:\n"
                              ".if GAME_ROUTINE\nkeyon_routine: rts\n.endif\n"
                              ".if TEST_BANK || !BANKS\n.include \"perform.s\"\n.endif\n";

const char *const VCS_CODE_FILES[] = {"common.s", "driver.s",     "output.s",
                                      "music.s",  "music_gate.s", "other_banks.s",
                                      "play.s",   "random.s",     NULL};

static bool has_fixed_track(const vcs_plan *plan)
{
    for (unsigned i = 0; i < plan->effects->len; i++) {
        if (vcs_plan_track(plan, plan->effects->pdata[i], 0) != VCS_ANY_CHANNEL)
            return true;
    }
    return false;
}

static void define_routine(asm6502 *assembler, const vcs_program *program, const vcs_bank *bank)
{
    const vcs_sound *routine = vcs_plan_routine(&program->plan);
    bool is_here = routine && routine->bank == bank->index;
    asm6502_define(assembler, "ROUTINE", is_here);
    asm6502_define(assembler, "ROUTINE_ID", routine ? vcs_program_id(program, routine, 0) : 0);
    asm6502_define(assembler, "RANDOM_ROUTINE", is_here && routine->routine == VCS_RANDOM_ROUTINE);
    asm6502_define(assembler, "GAME_ROUTINE", routine && routine->routine == VCS_GAME_ROUTINE);
}

static void define_driver(asm6502 *assembler, const vcs_plan *plan, const vcs_bank *bank)
{
    const vcs_layout *layout = bank->layout;
    vcs_copies copies = vcs_plan_copies(plan);
    g_autoptr(GPtrArray) effects = vcs_sounds_of_bank(plan->effects, bank->index);
    asm6502_define(assembler, "EFFECTS", vcs_plan_has_effect_tracks(plan));
    asm6502_define(assembler, "DRIVER", layout->page_count > 0);
    asm6502_define(assembler, "SHARES_TRACKS", effects->len < plan->effects->len);
    asm6502_define(assembler, "PAGES", (int32_t)layout->page_count);
    asm6502_define(assembler, "SHARED_NUMBERS", layout->shares_numbers);
    asm6502_define(assembler, "SHORT", layout->has_short_messages);
    asm6502_define(assembler, "CHAIN", layout->has_chains);
    asm6502_define(assembler, "BORROW", plan->borrows);
    asm6502_define(assembler, "COPIES_AUDC", copies.audc);
    asm6502_define(assembler, "COPIES_AUDF", copies.audf);
    asm6502_define(assembler, "COPIES_AUDV", copies.audv);
    asm6502_define(assembler, "OUTPUT", copies.audf || copies.audv);
}

static void define_player(asm6502 *assembler, const vcs_plan *plan, const vcs_bank *bank)
{
    vcs_music_features features =
        bank->music ? bank->music->features : (vcs_music_features){.voices = vcs_plan_voices(plan)};
    bool shares_music = features.songs < plan->songs->len;
    vcs_music_define(assembler, &features, VCS_FIRST_SONG + bank->first_song);
    asm6502_define(assembler, "PLAYER", plan->songs->len > 0);
    asm6502_define(assembler, "SHARES_MUSIC", shares_music);
    asm6502_define(assembler, "GATE",
                   shares_music || plan->controls & (VCS_CONTROL_PAUSE | VCS_CONTROL_FADE));
}

static void define_play(asm6502 *assembler, const vcs_program *program)
{
    const vcs_plan *plan = &program->plan;
    asm6502_define(assembler, "PLAY", plan->has_play);
    asm6502_define(assembler, "GUARDS", plan->guards);
    asm6502_define(assembler, "FIXED", has_fixed_track(plan));
    asm6502_define(assembler, "SOLOS_END_DUETS", plan->solos_end_duets);
    asm6502_define(assembler, "PAIRS", (int32_t)program->pair_count);
}

static void define_calls(asm6502 *assembler, const vcs_program *program, const vcs_bank *bank)
{
    const vcs_plan *plan = &program->plan;
    bool has_room_below = plan->ram >= VCS_RAM_START + TEST_RAM_BYTES;
    asm6502_define(assembler, "BANKS", plan->banks != NULL);
    asm6502_define(assembler, "TEST_BANK", bank == &program->test_bank);
    asm6502_define(assembler, "CONTROLS", plan->controls != 0);
    asm6502_define(assembler, "CALL_PLAY", VCS_CALL_PLAY);
    asm6502_define(assembler, "CALL_STOP", VCS_CALL_STOP);
    asm6502_define(assembler, "CALL_STOP_IDS", VCS_CALL_STOP_IDS);
    asm6502_define(assembler, "CALL_STORE", VCS_CALL_STORE);
    asm6502_define(assembler, "CALL_SET_NEW", VCS_CALL_SET_NEW);
    asm6502_define(assembler, "TEST_RAM",
                   has_room_below ? VCS_RAM_START : plan->ram + (int)program->ram_bytes);
}

// Effects come before music, so that a tune has its channel back in the frame that one ends.
static char *write_bank_ticks(const vcs_program *program)
{
    enum { ONLY_EFFECTS, BOTH, ONLY_MUSIC };
    GString *text = g_string_new("");
    for (int turn = ONLY_EFFECTS; turn <= ONLY_MUSIC; turn++) {
        for (unsigned i = 0; i < program->bank_count; i++) {
            const vcs_bank *bank = &program->banks[i];
            if (turn == (!bank->music               ? ONLY_EFFECTS
                         : bank->layout->page_count ? BOTH
                                                    : ONLY_MUSIC))
                g_string_append_printf(text, " ldx #%u\n jsr %d\n", i + 1, VCS_SWITCH_ADDRESS);
        }
    }
    return g_string_free(text, false);
}

asm6502 *vcs_bank_assembler(const vcs_program *program, const vcs_bank *bank)
{
    asm6502 *assembler = asm6502_new();
    vcs_define_controls(assembler, program->plan.controls);
    define_driver(assembler, &program->plan, bank);
    define_routine(assembler, program, bank);
    define_player(assembler, &program->plan, bank);
    define_play(assembler, program);
    define_calls(assembler, program, bank);
    g_autofree char *ticks = write_bank_ticks(program);
    asm6502_add_files(assembler, EMBEDDED_TEXT(vcs_sources));
    asm6502_add_file(assembler, "program.s", PROGRAM);
    asm6502_add_file(assembler, "constants.s", program->constants->str);
    asm6502_add_file(assembler, "tables.s", bank->tables->str);
    asm6502_add_file(assembler, "tick_banks.s", ticks);
    return assembler;
}

void vcs_assemble_bank(const vcs_program *program, vcs_bank *bank)
{
    bank->tables = vcs_write_tables(program, bank);
    asm6502 *assembled = bank->assembled = vcs_bank_assembler(program, bank);
    asm6502_must_assemble(assembled, "program.s", VCS_LOWEST_ROM);
    bank->code_bytes = (unsigned)asm6502_value(assembled, "code_end") - VCS_LOWEST_ROM;
    bank->routine_bytes =
        (unsigned)(asm6502_value(assembled, "routine_end") - asm6502_value(assembled, "code_end"));
    bank->rom_bytes = (unsigned)asm6502_value(assembled, "program_end") - VCS_LOWEST_ROM;
    bank->cycles = asm6502_cycle_bound(asm6502_bytes(assembled), VCS_LOWEST_ROM,
                                       (uint16_t)asm6502_value(assembled, "keyon_tick"));
}
