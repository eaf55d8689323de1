// The sound test: the driver and a menu or a scene, as the !BOOT file of a DFS disc.
#include "base/text.h"
#include "preview/bbc_machine.h"
#include "targets/bbc/disc.h"
#include "targets/bbc/overlays.h"
#include "targets/bbc/program.h"

enum { NAME_BYTES = 32, LAST_TICK = 0xFE00 };

static GString *write_names(const bbc_bank *bank)
{
    GString *text = g_string_new("");
    unsigned count = bank->sounds->len;
    for (unsigned i = 0; i <= count; i++) {
        g_autofree char *name =
            text_to_comment(i < count ? bbc_sound_at(bank, i)->source->name : "");
        g_autofree char *line = g_strdup_printf(" %-*s", NAME_BYTES, name);
        asm6502_append_bytes(text, ".byte", (const uint8_t *)line, NAME_BYTES);
    }
    return text;
}

static void write_event(GString *text, unsigned tick, bbc_call call)
{
    g_string_append_printf(text, ".word %u\n.byte %u, %u, %u, %u\n", tick, call.entry, call.a,
                           call.x, call.y);
}

static GString *write_events(const bbc_bank *bank, const scene *timeline, diagnostics *diag)
{
    GString *text = g_string_new("");
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++) {
        if (bbc_starts_loaded(bank, file))
            write_event(text, 0, (bbc_call){.entry = BBC_LOAD_BANK, .a = (uint8_t)file});
    }
    for (unsigned i = 0; i < timeline->events->len; i++) {
        const scene_event *event = &g_array_index(timeline->events, scene_event, i);
        unsigned id = event->sound < 0 ? 0 : bbc_bank_id(bank, &bank->proj->sounds[event->sound]);
        bbc_call call = bbc_event_call(event, (uint8_t)id);
        if (bbc_event_tick(event) > LAST_TICK) {
            report_error(
                diag, NOWHERE,
                "the scene has an event at %.2fs, and a BBC Micro disc plays %ds; shorten it",
                event->at_ms / 1000.0, LAST_TICK / BBC_TICK_HERTZ);
            break;
        }
        write_event(text, bbc_event_tick(event), call);
    }
    return text;
}

// Each overlay has an area after the program, as large as its largest file. Returns their total.
static unsigned place_overlays(const bbc_bank *bank, const bbc_bank_files *files, unsigned *offsets)
{
    unsigned end = 0;
    for (unsigned overlay = 1; overlay <= bank->overlay_count; overlay++) {
        offsets[overlay] = end;
        for (unsigned file = 0; file < bbc_listed_banks(bank); file++) {
            if (bank->overlay_of_bank[file] == overlay)
                end = MAX(end, offsets[overlay] + bbc_bank_file_at(files, file).size);
        }
    }
    return end;
}

// For soundtest/bbc/fetch.s.
static GString *write_bank_places(const bbc_bank *bank, const unsigned *offsets)
{
    GString *text = g_string_new("first_bank = * - 1\n");
    for (unsigned i = 0; i < bank->sounds->len; i++)
        g_string_append_printf(text, ".byte %u\n",
                               bbc_first_bank_of(bank, bbc_sound_at(bank, i)->source));
    asm6502_append_addresses(text, "area", bbc_listed_banks(bank));
    g_string_append(text, "areas:\n");
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++)
        g_string_append_printf(text, "area_%u = areas + %u\n", file,
                               offsets[bank->overlay_of_bank[file]]);
    return text;
}

static GBytes *make_disc(const bbc_bank *bank, const bbc_bank_files *files, const asm6502 *program)
{
    bbc_disc_file others[PROJECT_MOST_BANKS];
    unsigned count = 0;
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++) {
        g_autofree char *area = g_strdup_printf("area_%u", file);
        if (files->files[file])
            others[count++] = (bbc_disc_file){{'B', 'A' + file / 16, 'A' + file % 16},
                                              bbc_address_of(program, area),
                                              files->files[file]};
    }
    return bbc_boot_disc(bank->proj->name, program, others, count);
}

void bbc_write_soundtest(const target_build *build, const scene *timeline, const char *path,
                         GPtrArray *outputs, diagnostics *diag)
{
    const bbc_bank *bank = build->state;
    // It has the machine to itself, wherever the game puts the driver.
    bbc_settings settings = bank->settings;
    settings.origin = BBC_DEFAULT_ORIGIN;
    settings.memory = BBC_MODE_7_SCREEN - BBC_DEFAULT_ORIGIN;
    settings.zero_page = BBC_DEFAULT_ZERO_PAGE;
    settings.vgm_buffer = 0;
    g_autoptr(asm6502) assembler = bbc_assembler_new(bank, &settings);
    g_autoptr(GString) data = timeline ? write_events(bank, timeline, diag) : write_names(bank);
    asm6502_add_file(assembler, timeline ? "events.s" : "names.s", data->str);
    g_autoptr(bbc_bank_files) files = bbc_make_bank_files(bank, settings.uses_osword);
    unsigned offsets[1 + BBC_MOST_OVERLAYS] = {0},
                         area_bytes = place_overlays(bank, files, offsets);
    g_autoptr(GString) places = write_bank_places(bank, offsets);
    asm6502_add_file(assembler, "places.s", places->str);
    asm6502_define(assembler, "JUMP_TABLE_ENTRIES", BBC_JUMP_TABLE_ENTRIES);
    asm6502_define(assembler, "NAME_COUNT", (int32_t)bank->sounds->len);
    asm6502_define(assembler, "NAME_BYTES", NAME_BYTES);
    if (!bbc_assemble(assembler, timeline ? "scene.s" : "menu.s", &settings, diag))
        return;
    bool has_room = asm6502_bytes(assembler)->len + area_bytes <= (unsigned)settings.memory;
    GBytes *disc = has_room ? make_disc(bank, files, assembler) : NULL;
    if (disc)
        output_list_add(outputs, path, disc);
    else if (has_room)
        report_error(
            diag, bank->proj->keys.banks.from.at,
            "the sound test's disc holds %d banks and 100 KiB; test them in a smaller project",
            BBC_DISC_MOST_FILES);
    else
        report_error(diag, bank->proj->keys.banks.from.at,
                     "the sound test takes %u bytes, and the banks that load together %u more, but "
                     "it has %d; test them in a smaller project",
                     asm6502_bytes(assembler)->len, area_bytes, settings.memory);
}
