// The BBC Micro as one of Keyon's targets.

#include "preview/bbc_machine.h"
#include "soundtest/check/bbc/list.h"
#include "targets/bbc/program.h"
#include "targets/bbc/rows.h"
#include "targets/bbc/sources.h"
#include "targets/studio.h"
#include "targets/tonal/fit.h"

// Sounds that would not even assemble below &FFFF are refused before the attempt.
enum { DRIVER_ALLOWANCE = 0x2000, ADDRESS_SPACE = 0x10000 };

static bool check_size(const bbc_bank *bank, diagnostics *diag)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        bytes += bbc_sound_bytes(bank, sound);
        if (bank->settings.origin + bytes + DRIVER_ALLOWANCE > ADDRESS_SPACE)
            return report_error(diag, sound->source->at,
                                "with '%s' the sounds take %zu bytes, and the BBC Micro has %d; "
                                "shorten or remove some",
                                sound->source->name, bytes, bank->settings.memory);
    }
    return true;
}

static GBytes *write_map(const bbc_bank *bank, const asm6502 *driver, const bbc_program *program)
{
    size_t size = sizeof(bbc_map) + bank->proj->sound_count * sizeof(struct bbc_map_sound);
    bbc_map *map = g_malloc0(size);
    *map = (bbc_map){program->origin, program->update, asm6502_value(driver, "keyon_counter"),
                     asm6502_value(driver, "owner")};
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        map->sounds[sound->source->index] = (struct bbc_map_sound){sound->id, sound->priority};
    }
    return g_bytes_new_take(map, size);
}

// Keyon cannot ship the operating system, so a game that uses its channels is previewed on the
// driver's, which behave the same.
static bbc_settings settings_for_preview(bbc_settings settings)
{
    if (settings.uses_osword) {
        settings.uses_osword = false;
        settings.origin = BBC_DEFAULT_ORIGIN;
        settings.memory = ADDRESS_SPACE;
        settings.vgm_buffer = 0;
    }
    return settings;
}

static asm6502 *assemble_driver(const bbc_bank *bank, const bbc_settings *settings,
                                diagnostics *diag)
{
    g_autoptr(asm6502) driver = bbc_assembler_new(bank, settings);
    return bbc_assemble(driver, "driver.s", settings, diag) ? g_steal_pointer(&driver) : NULL;
}

static void compile_project(target_build *build, diagnostics *diag)
{
    bbc_bank *bank = build->state = bbc_read_project(build, diag);
    build->free_state = (GDestroyNotify)bbc_bank_free;
    if (diagnostics_error_count(diag) || !check_size(bank, diag))
        return;
    bbc_number_envelopes(bank);
    bbc_settings preview = settings_for_preview(bank->settings);
    g_autoptr(asm6502) driver = assemble_driver(bank, &bank->settings, diag);
    g_autoptr(asm6502) stand_in =
        driver && bank->settings.uses_osword ? assemble_driver(bank, &preview, diag) : NULL;
    if (diagnostics_error_count(diag))
        return;
    const asm6502 *previewed = stand_in ? stand_in : driver;

    bbc_program program = bbc_program_of(previewed, &preview);
    output_list_add(build->preview_files, "driver",
                    g_bytes_new(program.code.bytes, program.code.size));
    output_list_add(build->preview_files, "map", write_map(bank, previewed, &program));
    bbc_add_driver_files(build, bank, driver);
    bbc_add_mos_files(build, bank);
    bbc_report(build, bank, driver, bbc_measure(bank, &program));
}

static void build_project(target_build *build, diagnostics *diag)
{
    compile_with_recordings(build, bbc_describe_chip, compile_project, diag);
}

static const char *register_name(uint32_t address G_GNUC_UNUSED)
{
    return "SN76489";
}

static void describe_for_studio(const target_build *build, studio_description *description)
{
    const bbc_bank *bank = build->state;
    description->memory_name = "Memory";
    description->memory_origin = bank->settings.origin;
    description->tone_frame_rate =
        (double)BBC_TICK_HERTZ / bbc_ticks_per_update(bank->settings.update);
    description->tone_most_volume = BBC_LOUDEST;
}

const target BBC_TARGET = {
    .id = MACHINE_BBC,
    .build = build_project,
    .scene_features = SCENE_6502 | SCENE_BBC,
    .machine = &BBC_MACHINE,
    .register_name = register_name,
    .describe_for_studio = describe_for_studio,
    .soundtest_extensions = WORDS(".ssd"),
    .soundtest = bbc_write_soundtest,
    .checks = &BBC_CHECKS,
    .self_check = bbc_write_self_check,
};
