// The sound test: the driver and a menu or a scene, as the !BOOT file of a DFS disc.
#include "base/bytes.h"
#include "base/text.h"
#include "preview/bbc_machine.h"
#include "targets/bbc/program.h"

enum { NAME_BYTES = 32, LAST_TICK = 0xFE00 };

enum {
    SECTOR_BYTES = 256,
    DISC_SECTORS = 400,
    CATALOGUE_SECTORS = 2,
    CATALOGUE_ENTRY_BYTES = 8,
    BOOT_BY_RUNNING = 2 << 4,
    HOST_ADDRESSES = 0xCC, // the top bits of both addresses, so that a second processor stays out
};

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

static GString *write_events(const bbc_bank *bank, const scene *timeline, diagnostics *diag)
{
    GString *text = g_string_new("");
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
        g_string_append_printf(text, ".word %u\n.byte %u, %u, %u\n", bbc_event_tick(event),
                               call.entry, call.a, call.y);
    }
    return text;
}

// A 40-track disc, which 80-track drives and every emulator also read as an image.
GBytes *bbc_boot_disc(const char *project_name, const asm6502 *assembled)
{
    const GByteArray *program = asm6502_bytes(assembled);
    g_autofree char *symbol = text_to_symbol(project_name);
    g_autofree char *title = g_strdup_printf("%-12.12s", symbol);
    GByteArray *disc = g_byte_array_new();
    append_data(disc, title, 8);
    append_data(disc, "!BOOT  $", CATALOGUE_ENTRY_BYTES);
    append_padding(disc, SECTOR_BYTES);

    append_data(disc, title + 8, 4);
    append_u8(disc, 0); // times written
    append_u8(disc, CATALOGUE_ENTRY_BYTES);
    append_u8(disc, BOOT_BY_RUNNING | DISC_SECTORS >> 8);
    append_u8(disc, DISC_SECTORS & 0xFF);
    append_le16(disc, BBC_DEFAULT_ORIGIN);
    append_le16(disc, (uint32_t)asm6502_value(assembled, "start"));
    append_le16(disc, program->len);
    append_u8(disc, HOST_ADDRESSES);
    append_u8(disc, CATALOGUE_SECTORS);
    append_padding(disc, SECTOR_BYTES);

    append_data(disc, program->data, program->len);
    append_padding(disc, (size_t)DISC_SECTORS * SECTOR_BYTES);
    return g_byte_array_free_to_bytes(disc);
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
    asm6502_define(assembler, "ENTRY_COUNT", BBC_ENTRY_COUNT);
    asm6502_define(assembler, "NAME_COUNT", (int32_t)bank->sounds->len);
    asm6502_define(assembler, "NAME_BYTES", NAME_BYTES);
    if (bbc_assemble(assembler, timeline ? "scene.s" : "menu.s", &settings, diag))
        output_list_add(outputs, path, bbc_boot_disc(bank->proj->name, assembler));
}
