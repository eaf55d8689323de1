#include "targets/bbc/program.h"

#include "base/embedded.h"
#include "targets/bbc/features.h"

DECLARE_EMBEDDED(bbc_sources);

asm6502 *bbc_assembler_new(const bbc_bank *bank, const bbc_settings *settings)
{
    asm6502 *assembler = asm6502_new();
    asm6502_add_files(assembler, EMBEDDED_TEXT(bbc_sources));
    g_autoptr(GString) tables = bbc_write_tables(bank, settings);
    asm6502_add_file(assembler, "tables.s", tables->str);

    bbc_define_features(assembler, bank, settings);
    asm6502_define(assembler, "ZERO_PAGE", settings->zero_page);
    asm6502_define(assembler, "BUFFER_ADDRESS", settings->vgm_buffer);
    asm6502_define(assembler, "UPDATE", settings->update);
    asm6502_define(assembler, "USE_OSWORD", settings->uses_osword);
    asm6502_define(assembler, "ENVELOPE_SLOTS", (int32_t)bank->number_count);
    asm6502_define(assembler, "PING_SOUND", (int32_t)bbc_bank_id(bank, settings->ping));
    asm6502_define(assembler, "PING_COUNTS", (int32_t)settings->ping_counts);
    return assembler;
}

bool bbc_assemble(asm6502 *assembler, const char *file, const bbc_settings *settings,
                  diagnostics *diag)
{
    if (!asm6502_assemble(assembler, file, (uint16_t)settings->origin))
        return report_error(diag, NOWHERE,
                            "the BBC Micro's driver did not assemble; please report this bug:\n%s",
                            asm6502_errors(assembler));
    return bbc_check_memory(settings, (int)asm6502_bytes(assembler)->len, diag);
}

uint16_t bbc_address_of(const asm6502 *driver, const char *name)
{
    const GPtrArray *symbols = asm6502_symbols(driver);
    for (unsigned i = 0; i < symbols->len; i++) {
        const asm6502_symbol *symbol = symbols->pdata[i];
        if (g_str_equal(symbol->name, name))
            return (uint16_t)symbol->value;
    }
    return 0;
}

bbc_program bbc_program_of(const asm6502 *driver, const bbc_settings *settings)
{
    static const char *const EXTRAS[BBC_ENTRY_COUNT - BBC_JUMP_TABLE_ENTRIES] = {
        "keyon_play_volume",
        "keyon_play_pitch_volume",
        "keyon_play_after_volume",
        "keyon_set_bus_volume",
        "keyon_fade",
        "keyon_fade_out",
        "keyon_load_bank",
        "keyon_unload_bank",
    };
    uint32_t size = (uint32_t)(asm6502_value(driver, "file_end") - settings->origin);
    bbc_program program = {{asm6502_bytes(driver)->data, size},
                           (uint16_t)settings->origin,
                           .update = settings->update};
    for (size_t i = 0; i < G_N_ELEMENTS(EXTRAS); i++)
        program.extras.addresses[i] = bbc_address_of(driver, EXTRAS[i]);
    return program;
}
