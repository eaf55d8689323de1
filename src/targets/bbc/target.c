// The BBC Micro as one of Keyon's targets.

#include "preview/bbc_machine.h"
#include "soundtest/check/bbc/list.h"
#include "targets/bbc/features.h"
#include "targets/bbc/overlays.h"
#include "targets/bbc/program.h"
#include "targets/bbc/rows.h"
#include "targets/bbc/sources.h"
#include "targets/studio.h"
#include "targets/tonal/fit.h"

// Sounds that would not even assemble below &FFFF are refused before the attempt.
enum { DRIVER_ALLOWANCE = 0x2000, ADDRESS_SPACE = 0x10000 };
enum { LOWEST_STAND_IN = 0x0900 };

static bool check_size(const bbc_bank *bank, diagnostics *diag)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        bytes += sound->overlay ? 0 : bbc_sound_bytes(bank, sound);
        if (bank->settings.origin + bytes + DRIVER_ALLOWANCE > ADDRESS_SPACE)
            return report_error(diag, sound->source->at,
                                "with '%s' the sounds take %zu bytes, and the BBC Micro has %d; "
                                "shorten or remove some",
                                sound->source->name, bytes, bank->settings.memory);
    }
    return true;
}

static void map_players(bbc_map *map, const asm6502 *driver, bbc_features uses)
{
    for (unsigned channel = 0; channel < BBC_CHANNELS && !uses.solo; channel++)
        map->players[channel] = (uint16_t)(bbc_address_of(driver, "owner") + channel);
    if (uses.solo == BBC_SOLO_NOTES)
        map->players[uses.solo_channel] = bbc_address_of(driver, "owner");
    map->players[BBC_EFFECT_PLAYER] = bbc_address_of(driver, "effect");
    map->players[BBC_MUSIC_PLAYER] = bbc_address_of(driver, "music");
    map->listings = bbc_address_of(driver, "listing") + bbc_address_of(driver, "FIRST_SLOT");
}

static GBytes *write_map(const bbc_bank *bank, const asm6502 *driver, const bbc_settings *settings)
{
    size_t size = sizeof(bbc_map) + bank->proj->sound_count * sizeof(struct bbc_map_sound);
    bbc_map *map = g_malloc0(size);
    bbc_program program = bbc_program_of(driver, settings);
    *map = (bbc_map){program.origin, program.update, program.extras,
                     .counter = bbc_address_of(driver, "keyon_counter"),
                     .sound_overlays =
                         bank->overlay_count ? bbc_address_of(driver, "sound_overlay") : 0};
    map->listing_count = (uint16_t)bank->slot_count;
    map_players(map, driver, bbc_find_features(bank, settings));
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++)
        map->banks[file] =
            (struct bbc_map_bank){bank->overlay_of_bank[file], bbc_starts_loaded(bank, file)};
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        map->sounds[sound->source->index] = (struct bbc_map_sound){
            sound->id, sound->priority, bbc_first_bank_of(bank, sound->source)};
    }
    return g_bytes_new_take(map, size);
}

// Keyon cannot ship the operating system, so a game that uses its channels is previewed on the
// driver's, which behave the same. The preview also wants sideways RAM to itself, for the banks.
static bool needs_stand_in(const bbc_bank *bank)
{
    bbc_features uses = bbc_find_features(bank, &bank->settings);
    return bank->settings.uses_osword || (uses.banks && !uses.paging);
}

static bbc_settings settings_for_preview(const bbc_bank *bank)
{
    bbc_settings settings = bank->settings;
    if (needs_stand_in(bank)) {
        settings.uses_osword = false;
        settings.origin = bank->overlay_count ? LOWEST_STAND_IN : BBC_DEFAULT_ORIGIN;
        settings.memory = bank->overlay_count ? BBC_SIDEWAYS - LOWEST_STAND_IN : ADDRESS_SPACE;
        settings.vgm_buffer = 0;
    }
    return settings;
}

// Returns the cycles of a silent update.
static unsigned add_preview(target_build *build, bbc_bank *bank, const asm6502 *driver,
                            const bbc_settings *settings)
{
    g_autoptr(bbc_bank_files) files = bbc_make_bank_files(bank, settings->uses_osword);
    bbc_program program = bbc_program_of(driver, settings);
    output_list_add(build->preview_files, "driver",
                    g_bytes_new(program.code.bytes, program.code.size));
    output_list_add(build->preview_files, "map", write_map(bank, driver, settings));
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++)
        output_list_add(build->preview_files, "bank",
                        files->files[file] ? g_bytes_ref(files->files[file]) : g_bytes_new("", 1));
    return bbc_measure(bank, &program, files);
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
    g_autoptr(bbc_bank_files) files = bbc_make_bank_files(bank, bank->settings.uses_osword);
    if (!bbc_check_bank_files(bank, files, diag))
        return;
    bbc_settings preview = settings_for_preview(bank);
    g_autoptr(asm6502) driver = assemble_driver(bank, &bank->settings, diag);
    g_autoptr(asm6502) stand_in =
        driver && needs_stand_in(bank) ? assemble_driver(bank, &preview, diag) : NULL;
    if (diagnostics_error_count(diag))
        return;
    bbc_add_driver_files(build, bank, driver, files);
    bbc_add_mos_files(build, bank);
    bbc_report(build, bank, driver, files,
               add_preview(build, bank, stand_in ? stand_in : driver, &preview));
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
    .scene_features = SCENE_6502 | SCENE_BBC | SCENE_CONTROLS,
    .add_scene_names = bbc_add_scene_names,
    .check_scene = bbc_check_scene,
    .machine = &BBC_MACHINE,
    .register_name = register_name,
    .describe_for_studio = describe_for_studio,
    .soundtest_extensions = WORDS(".ssd"),
    .soundtest = bbc_write_soundtest,
    .checks = &BBC_CHECKS,
    .self_check = bbc_write_self_check,
};
