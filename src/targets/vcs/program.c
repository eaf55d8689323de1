#include "targets/vcs/program.h"

#include "base/embedded.h"
#include "base/text.h"

DECLARE_EMBEDDED(vcs_sources);

enum { LARGEST_ROM = 4000 }; // the most that the key allows
enum { TEST_RAM_BYTES = 41, RAM_END = VCS_RAM_START + VCS_RAM_SIZE, RETURN_ADDRESS_BYTES = 2 };

static const char PROGRAM[] = ".include \"constants.s\"\n"
                              ".include \"messages.s\"\n"
                              ".if EFFECTS\n.include \"driver.s\"\n.endif\n"
                              ".if SONGS\n.include \"music.s\"\n.endif\n"
                              ".if PLAY\n.include \"play.s\"\n.endif\n"
                              "code_end:\n"
                              ".if RANDOM_ROUTINE\n.include \"random.s\"\n.endif\n"
                              "routine_end:\n"
                              ".include \"tables.s\"\n"
                              "program_end:\n"
                              ".include \"perform.s\"\n";

void vcs_program_free(vcs_program *program)
{
    vcs_plan_clear(&program->plan);
    g_clear_pointer(&program->music, vcs_music_unref);
    vcs_layout_free(program->layout);
    if (program->assembled) {
        g_string_free(program->constants, true);
        g_string_free(program->tables, true);
        asm6502_free(program->assembled);
    }
    g_free(program);
}

bool vcs_program_runs_in_vsync(const vcs_program *program)
{
    return program->cycles <= VCS_VSYNC_CYCLES && program->plan.routine != VCS_GAME_ROUTINE;
}

unsigned vcs_program_driver_tracks(const vcs_program *program)
{
    return vcs_plan_tracks(&program->plan) - (program->music != NULL);
}

unsigned vcs_program_ram_bytes(const vcs_program *program)
{
    unsigned driver = vcs_program_driver_tracks(program) * VCS_RAM_PER_TRACK;
    if (!program->music)
        return driver + (program->plan.borrows ? VCS_BORROW_RAM : 0);
    const vcs_music_features *features = &program->music->features;
    return driver + 1 + vcs_music_own_ram(features) + vcs_music_channel_ram(features);
}

uint8_t vcs_program_id(const vcs_program *program, const vcs_sound *sound, unsigned part)
{
    unsigned index;
    if (g_ptr_array_find(program->plan.songs, sound, &index))
        return part ? 0 : (uint8_t)(VCS_FIRST_SONG + index);
    return vcs_layout_id(program->layout, sound, part);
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
    for (unsigned i = 0; i < plan->effects->len; i++) {
        if (vcs_plan_track(plan, plan->effects->pdata[i], 0) != VCS_ANY_CHANNEL)
            return true;
    }
    return false;
}

static void define_features(asm6502 *assembler, const vcs_program *program)
{
    const vcs_plan *plan = &program->plan;
    const vcs_layout *layout = program->layout;
    bool has_room_below = plan->ram >= VCS_RAM_START + TEST_RAM_BYTES;
    vcs_music_define(assembler,
                     program->music ? &program->music->features : &(vcs_music_features){0});
    asm6502_define(assembler, "EFFECTS", vcs_plan_has_driver(plan));
    asm6502_define(assembler, "GUARDS", plan->guards);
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
                   has_room_below ? VCS_RAM_START
                                  : plan->ram + (int)vcs_program_ram_bytes(program));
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

static unsigned stack_bytes(const vcs_program *program)
{
    const vcs_plan *plan = &program->plan;
    bool goes_deeper =
        plan->has_play || plan->routine || (program->music && program->music->features.has_pointer);
    return RETURN_ADDRESS_BYTES * (1U + goes_deeper);
}

static bool check_ram(const vcs_program *program, diagnostics *diag)
{
    int stack = (int)stack_bytes(program), bytes = (int)vcs_program_ram_bytes(program);
    int highest = RAM_END - stack - bytes;
    return program->plan.ram <= highest ||
           report_error(diag, program->plan.ram_at,
                        "the driver's %d bytes from $%02X leave no room for its %d of stack; "
                        "use $%02X or lower",
                        bytes, program->plan.ram, stack, highest);
}

static const vcs_sound *longest_sound(const vcs_plan *plan)
{
    const GPtrArray *sounds = plan->songs->len ? plan->songs : plan->effects;
    const vcs_sound *longest = sounds->pdata[0];
    for (unsigned i = 1; i < sounds->len; i++) {
        if (vcs_sound_frames(sounds->pdata[i]) > vcs_sound_frames(longest))
            longest = sounds->pdata[i];
    }
    return longest;
}

static bool check_rom(const vcs_plan *plan, unsigned bytes, diagnostics *diag)
{
    if (bytes <= plan->most_rom)
        return true;
    g_autofree char *needed = text_with_thousands(bytes),
                    *most = text_with_thousands(plan->most_rom);
    return report_error(diag, longest_sound(plan)->source->at,
                        "the driver and the sounds take %s bytes of ROM, and 'rom' allows %s; "
                        "shorten some, such as '%s'%s",
                        needed, most, longest_sound(plan)->source->name,
                        bytes <= LARGEST_ROM ? ", or raise it" : "");
}

static vcs_program *compile(const vcs_plan *plan, vcs_music *music, bool use_short,
                            diagnostics *diag)
{
    vcs_layout *layout = vcs_plan_has_driver(plan) ? vcs_layout_new(plan->effects, use_short, diag)
                                                   : vcs_layout_new_empty();
    if (!layout)
        return NULL;
    vcs_program *program = g_new(vcs_program, 1);
    *program = (vcs_program){.plan = *plan, .layout = layout};
    program->music = music ? g_rc_box_acquire(music) : NULL;
    g_ptr_array_ref(plan->sounds);
    g_ptr_array_ref(plan->songs);
    g_ptr_array_ref(plan->effects);
    for (unsigned i = 0; i < plan->sounds->len && plan->has_play; i++)
        program->pair_count += vcs_program_second_id(program, plan->sounds->pdata[i]) != 0;
    if (!check_ram(program, diag)) {
        vcs_program_free(program);
        return NULL;
    }
    program->constants = vcs_write_constants(program);
    program->tables = vcs_write_tables(program);

    asm6502 *assembled = program->assembled = vcs_program_assembler(program);
    asm6502_must_assemble(assembled, "program.s", VCS_LOWEST_ROM);
    program->code_bytes = (unsigned)asm6502_value(assembled, "code_end") - VCS_LOWEST_ROM;
    program->routine_bytes =
        (unsigned)(asm6502_value(assembled, "routine_end") - asm6502_value(assembled, "code_end"));
    program->rom_bytes = (unsigned)asm6502_value(assembled, "program_end") - VCS_LOWEST_ROM;
    program->cycles = asm6502_cycle_bound(asm6502_bytes(assembled), VCS_LOWEST_ROM,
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

static vcs_program *compile_best(const vcs_plan *plan, vcs_music *music, diagnostics *diag)
{
    vcs_program *program = compile(plan, music, plan->short_messages != AUTOMATIC_OFF, diag);
    if (!program || plan->short_messages != AUTOMATIC_AUTO || !program->layout->has_short_messages)
        return program;
    g_autoptr(diagnostics) ignored = diagnostics_new();
    vcs_program *plain = compile(plan, music, false, ignored);
    if (!plain)
        return program;
    bool prefers_plain = is_better(plain, program);
    vcs_program_free(prefers_plain ? program : plain);
    return prefers_plain ? plain : program;
}

static vcs_music *compile_songs(const vcs_plan *plan, diagnostics *diag)
{
    unsigned voices = 1;
    for (unsigned i = 0; i < plan->songs->len; i++) {
        const vcs_sound *sound = plan->songs->pdata[i];
        voices = MAX(voices, vcs_sound_first_channel(sound) + sound->part_count);
    }
    g_autoptr(GPtrArray) songs = g_ptr_array_new_with_free_func((GDestroyNotify)vcs_song_free);
    for (unsigned i = 0; i < plan->songs->len; i++) {
        const vcs_sound *sound = plan->songs->pdata[i];
        g_ptr_array_add(songs,
                        vcs_song_trimmed(sound->song, vcs_sound_first_channel(sound), voices));
    }
    vcs_music *music = vcs_music_new(songs, plan->most_rom);
    if (!music)
        report_error(diag, longest_sound(plan)->source->at,
                     "the tunes are too long or too varied for the music player's tables; shorten "
                     "some, such as '%s', or use fewer instruments and note lengths",
                     longest_sound(plan)->source->name);
    return music;
}

vcs_program *vcs_program_new(const vcs_plan *plan, diagnostics *diag)
{
    g_autoptr(vcs_music) music = plan->songs->len ? compile_songs(plan, diag) : NULL;
    vcs_program *program = music || !plan->songs->len ? compile_best(plan, music, diag) : NULL;
    if (program && !check_rom(plan, program->rom_bytes, diag))
        g_clear_pointer(&program, vcs_program_free);
    return program;
}
