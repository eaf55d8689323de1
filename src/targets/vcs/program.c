// Compiles a plan's songs and effects for each bank, and checks that they fit.
#include "targets/vcs/program.h"

#include "base/text.h"

enum { LARGEST_ROM = 4000 }; // the most that the key allows
enum { RAM_END = VCS_RAM_START + VCS_RAM_SIZE, RETURN_ADDRESS_BYTES = 2, POINTER_BYTES = 2 };

static void clear_bank(vcs_bank *bank)
{
    g_clear_pointer(&bank->music, vcs_music_unref);
    g_clear_pointer(&bank->layout, vcs_layout_free);
    if (bank->assembled) {
        g_string_free(bank->tables, true);
        asm6502_free(bank->assembled);
    }
}

void vcs_program_free(vcs_program *program)
{
    vcs_plan_clear(&program->plan);
    for (unsigned i = 0; i < program->bank_count; i++)
        clear_bank(&program->banks[i]);
    clear_bank(&program->test_bank);
    g_array_unref(program->variables);
    if (program->constants)
        g_string_free(program->constants, true);
    g_free(program);
}

const vcs_bank *vcs_program_main_bank(const vcs_program *program)
{
    return program->plan.banks ? &program->test_bank : program->banks;
}

// A game's routine, and its switching of banks, may take any time.
bool vcs_program_runs_in_vsync(const vcs_program *program)
{
    const vcs_sound *routine = vcs_plan_routine(&program->plan);
    return program->cycles <= VCS_VSYNC_CYCLES && !program->plan.banks &&
           !(routine && routine->routine == VCS_GAME_ROUTINE);
}

uint8_t vcs_program_id(const vcs_program *program, const vcs_sound *sound, unsigned part)
{
    unsigned index;
    if (g_ptr_array_find(program->plan.songs, sound, &index))
        return part ? 0 : (uint8_t)(VCS_FIRST_SONG + index);
    return vcs_layout_id(program->banks[sound->bank].layout, sound, part);
}

uint8_t vcs_program_second_id(const vcs_program *program, const vcs_sound *sound)
{
    // A tune of one voice must also silence the second voice of the tune that it replaces.
    bool is_solo = sound->is_tune && sound->part_count == 1 && sound->channel == VCS_ANY_CHANNEL;
    if (is_solo && program->plan.solos_end_duets)
        return VCS_ID_STOP;
    return vcs_layout_id(program->banks[sound->bank].layout, sound, 1);
}

static unsigned stack_bytes(const vcs_program *program)
{
    const vcs_plan *plan = &program->plan;
    unsigned deepest = plan->has_play || vcs_plan_routine(plan) ? RETURN_ADDRESS_BYTES : 0;
    bool saves_a = plan->controls & ~VCS_CONTROL_PAUSE;
    for (unsigned i = 0; i < program->bank_count; i++) {
        const vcs_music *music = program->banks[i].music;
        if (music)
            deepest = MAX(deepest, (music->features.has_pointer ? POINTER_BYTES : 0U) + saves_a);
    }
    return RETURN_ADDRESS_BYTES + deepest;
}

static bool check_ram(const vcs_program *program, diagnostics *diag)
{
    int stack = (int)stack_bytes(program), bytes = (int)program->ram_bytes;
    int highest = RAM_END - stack - bytes;
    return program->plan.ram <= highest ||
           report_error(diag, program->plan.ram_at,
                        "the driver's %d bytes from $%02X leave no room for its %d of stack; "
                        "use $%02X or lower",
                        bytes, program->plan.ram, stack, highest);
}

// Of a bank's songs, or else its effects, or else the project's sounds.
static const project_sound *longest_sound(const vcs_plan *plan, unsigned bank)
{
    g_autoptr(GPtrArray) songs = vcs_sounds_of_bank(plan->songs, bank);
    g_autoptr(GPtrArray) effects = vcs_sounds_of_bank(plan->effects, bank);
    const GPtrArray *sounds = songs->len ? songs : effects->len ? effects : plan->sounds;
    const vcs_sound *longest = sounds->pdata[0];
    for (unsigned i = 1; i < sounds->len; i++) {
        if (vcs_sound_frames(sounds->pdata[i]) > vcs_sound_frames(longest))
            longest = sounds->pdata[i];
    }
    return longest->source;
}

static bool check_rom(const vcs_plan *plan, const vcs_bank *bank, diagnostics *diag)
{
    if (bank->rom_bytes <= plan->most_rom || !plan->sounds->len)
        return true;
    g_autofree char *needed = text_with_thousands(bank->rom_bytes),
                    *most = text_with_thousands(plan->most_rom);
    g_autofree char *where =
        plan->banks ? g_strdup_printf(" of the bank '%s'", plan->banks->names[bank->index]) : NULL;
    const project_sound *longest = longest_sound(plan, bank->index);
    return report_error(diag, longest->at,
                        "the driver and the sounds%s take %s bytes of ROM, and 'rom' allows %s; "
                        "shorten some, such as '%s'%s",
                        where ? where : "", needed, most, longest->name,
                        bank->rom_bytes <= LARGEST_ROM ? ", or raise it" : "");
}

// `musics` has each bank's, or NULL.
static vcs_program *start_program(const vcs_plan *plan, vcs_music *const *musics)
{
    vcs_program *program = g_new0(vcs_program, 1);
    program->plan = *plan;
    program->plan.banks = plan->banks ? g_rc_box_acquire(plan->banks) : NULL;
    g_ptr_array_ref(plan->sounds);
    g_ptr_array_ref(plan->songs);
    g_ptr_array_ref(plan->effects);
    program->bank_count = vcs_plan_bank_count(plan);
    for (unsigned i = 0, first_song = 0; i < program->bank_count; i++) {
        program->banks[i] = (vcs_bank){i, .first_song = first_song};
        program->banks[i].music = musics[i] ? g_rc_box_acquire(musics[i]) : NULL;
        first_song += musics[i] ? musics[i]->features.songs : 0;
    }
    program->test_bank = (vcs_bank){program->bank_count, .layout = vcs_layout_new_empty()};
    vcs_place_variables(program);
    return program;
}

static bool lay_out_effects(vcs_program *program, bool use_short, diagnostics *diag)
{
    g_autoptr(GPtrArray) layouts = g_ptr_array_new();
    for (unsigned i = 0; i < program->bank_count; i++) {
        g_autoptr(GPtrArray) effects = vcs_sounds_of_bank(program->plan.effects, i);
        program->banks[i].layout = effects->len || !program->plan.songs->len
                                       ? vcs_layout_new_after(layouts, effects, use_short, diag)
                                       : vcs_layout_new_empty();
        if (!program->banks[i].layout)
            return false;
        g_ptr_array_add(layouts, program->banks[i].layout);
    }
    g_ptr_array_add(layouts, program->test_bank.layout);
    vcs_number_layouts(layouts);
    return true;
}

static vcs_program *compile(const vcs_plan *plan, vcs_music *const *musics, bool use_short,
                            diagnostics *diag)
{
    vcs_program *program = start_program(plan, musics);
    if (!lay_out_effects(program, use_short, diag) || !check_ram(program, diag)) {
        vcs_program_free(program);
        return NULL;
    }
    for (unsigned i = 0; i < plan->sounds->len && plan->has_play; i++)
        program->pair_count += vcs_program_second_id(program, plan->sounds->pdata[i]) != 0;
    program->constants = vcs_write_constants(program, NULL);
    for (unsigned i = 0; i < program->bank_count; i++)
        vcs_assemble_bank(program, &program->banks[i]);
    program->cycles = vcs_set_cycles(program, vcs_plan_first_set(plan));
    if (!plan->banks)
        return program;
    vcs_assemble_bank(program, &program->test_bank);
    for (unsigned i = 1; i < plan->banks->sets->len; i++) {
        int cycles = vcs_set_cycles(program, g_array_index(plan->banks->sets, vcs_bank_set, i));
        program->cycles = MAX(program->cycles, cycles);
    }
    return program;
}

unsigned vcs_program_rom_bytes(const vcs_program *program)
{
    unsigned bytes = 0;
    for (unsigned i = 0; i < program->bank_count; i++)
        bytes += program->banks[i].rom_bytes;
    return bytes;
}

static bool is_better(const vcs_program *first, const vcs_program *second)
{
    bool first_fits = first->cycles <= VCS_VSYNC_CYCLES;
    if (!first->plan.banks && first_fits != (second->cycles <= VCS_VSYNC_CYCLES))
        return first_fits;
    return vcs_program_rom_bytes(first) <= vcs_program_rom_bytes(second);
}

static bool has_short_messages(const vcs_program *program)
{
    bool has_any = false;
    for (unsigned i = 0; i < program->bank_count; i++)
        has_any |= program->banks[i].layout->has_short_messages;
    return has_any;
}

static vcs_program *compile_best(const vcs_plan *plan, vcs_music *const *musics, diagnostics *diag)
{
    vcs_program *program = compile(plan, musics, plan->short_messages != AUTOMATIC_OFF, diag);
    if (!program || plan->short_messages != AUTOMATIC_AUTO || !has_short_messages(program))
        return program;
    g_autoptr(diagnostics) ignored = diagnostics_new();
    vcs_program *plain = compile(plan, musics, false, ignored);
    if (!plain)
        return program;
    bool prefers_plain = is_better(plain, program);
    vcs_program_free(prefers_plain ? program : plain);
    return prefers_plain ? plain : program;
}

// Leaves `music` NULL for a bank that has no songs.
static bool compile_songs(const vcs_plan *plan, unsigned bank, vcs_music **music, diagnostics *diag)
{
    g_autoptr(GPtrArray) sounds = vcs_sounds_of_bank(plan->songs, bank);
    g_autoptr(GPtrArray) songs = g_ptr_array_new_with_free_func((GDestroyNotify)vcs_song_free);
    for (unsigned i = 0; i < sounds->len; i++) {
        const vcs_sound *sound = sounds->pdata[i];
        g_ptr_array_add(songs, vcs_song_trimmed(sound->song, vcs_sound_first_channel(sound),
                                                vcs_plan_voices(plan)));
    }
    *music = songs->len ? vcs_music_new(songs, plan->most_rom) : NULL;
    return *music || !songs->len ||
           report_error(
               diag, longest_sound(plan, bank)->at,
               "the tunes are too long or too varied for the music player's tables; shorten "
               "some, such as '%s', or use fewer instruments and note lengths",
               longest_sound(plan, bank)->name);
}

vcs_program *vcs_program_new(const vcs_plan *plan, diagnostics *diag)
{
    vcs_music *musics[VCS_MOST_BANKS] = {0};
    bool fits = true;
    for (unsigned i = 0; i < vcs_plan_bank_count(plan); i++)
        fits &= compile_songs(plan, i, &musics[i], diag);
    vcs_program *program = fits ? compile_best(plan, musics, diag) : NULL;
    for (unsigned i = 0; i < vcs_plan_bank_count(plan); i++) {
        g_clear_pointer(&musics[i], vcs_music_unref);
        fits &= program && check_rom(plan, &program->banks[i], diag);
    }
    if (!fits)
        g_clear_pointer(&program, vcs_program_free);
    return program;
}
