#include "targets/bbc/program.h"

#include "base/embedded.h"
#include "targets/bbc/memory.h"
#include "targets/bbc/slots.h"
#include "targets/bbc/tables.h"

DECLARE_EMBEDDED(bbc_channels);
DECLARE_EMBEDDED(bbc_chip);
DECLARE_EMBEDDED(bbc_control);
DECLARE_EMBEDDED(bbc_driver);
DECLARE_EMBEDDED(bbc_frames);
DECLARE_EMBEDDED(bbc_install);
DECLARE_EMBEDDED(bbc_machine);
DECLARE_EMBEDDED(bbc_notes);
DECLARE_EMBEDDED(bbc_osword);
DECLARE_EMBEDDED(bbc_play);
DECLARE_EMBEDDED(bbc_processor);
DECLARE_EMBEDDED(bbc_script);
DECLARE_EMBEDDED(bbc_tick);
DECLARE_EMBEDDED(bbc_tune);
DECLARE_EMBEDDED(bbc_variables);
DECLARE_EMBEDDED(bbc_vgm);

static const struct {
    const char *name, *text;
} FILES[] = {
    {"channels.s", EMBEDDED_TEXT(bbc_channels)},   {"chip.s", EMBEDDED_TEXT(bbc_chip)},
    {"control.s", EMBEDDED_TEXT(bbc_control)},     {"driver.s", EMBEDDED_TEXT(bbc_driver)},
    {"frames.s", EMBEDDED_TEXT(bbc_frames)},       {"install.s", EMBEDDED_TEXT(bbc_install)},
    {"machine.s", EMBEDDED_TEXT(bbc_machine)},     {"notes.s", EMBEDDED_TEXT(bbc_notes)},
    {"osword.s", EMBEDDED_TEXT(bbc_osword)},       {"play.s", EMBEDDED_TEXT(bbc_play)},
    {"processor.s", EMBEDDED_TEXT(bbc_processor)}, {"script.s", EMBEDDED_TEXT(bbc_script)},
    {"tick.s", EMBEDDED_TEXT(bbc_tick)},           {"tune.s", EMBEDDED_TEXT(bbc_tune)},
    {"variables.s", EMBEDDED_TEXT(bbc_variables)}, {"vgm.s", EMBEDDED_TEXT(bbc_vgm)},
};

// The ID that the first sound of this kind has, or would have.
static int first_of(const bbc_bank *bank, bbc_kind kind)
{
    unsigned index = 0;
    while (index < bank->sounds->len && bbc_sound_at(bank, index)->kind < kind)
        index++;
    return (int)index + 1;
}

static void define_features(asm6502 *assembler, const bbc_bank *bank)
{
    bool queues = false, syncs = false;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        for (unsigned note = 0; note < sound->notes->len; note++) {
            queues |= !bbc_note_at(sound, note)->flush;
            syncs |= bbc_note_at(sound, note)->sync != 0;
        }
    }
    int effects = first_of(bank, BBC_EFFECT), tunes = first_of(bank, BBC_TUNE);
    int vgms = first_of(bank, BBC_VGM), end = (int)bank->sounds->len + 1;
    asm6502_define(assembler, "FIRST_EFFECT", effects);
    asm6502_define(assembler, "FIRST_TUNE", tunes);
    asm6502_define(assembler, "FIRST_VGM", vgms);
    asm6502_define(assembler, "SOUND_END", end);
    asm6502_define(assembler, "USE_EFFECTS", tunes > effects);
    asm6502_define(assembler, "USE_TUNES", vgms > tunes);
    asm6502_define(assembler, "USE_VGM", end > vgms);
    asm6502_define(assembler, "USE_FRAMES", bank->frames->len > 0);
    asm6502_define(assembler, "USE_QUEUES", queues);
    asm6502_define(assembler, "USE_SYNC", syncs);
}

asm6502 *bbc_assembler_new(const bbc_bank *bank, const bbc_settings *settings)
{
    asm6502 *assembler = asm6502_new();
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++)
        asm6502_add_file(assembler, FILES[i].name, FILES[i].text, -1);
    g_autoptr(GString) tables = bbc_write_tables(bank, settings);
    asm6502_add_file(assembler, "tables.s", tables->str, -1);

    define_features(assembler, bank);
    asm6502_define(assembler, "ZERO_PAGE", settings->zero_page);
    asm6502_define(assembler, "BUFFER_ADDRESS", settings->vgm_buffer);
    asm6502_define(assembler, "UPDATE", settings->update);
    asm6502_define(assembler, "USE_OSWORD", settings->uses_osword);
    asm6502_define(assembler, "ENVELOPE_SLOTS", (int32_t)bbc_choose_slots(bank).count);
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

bbc_program bbc_program_of(const asm6502 *driver, const bbc_settings *settings)
{
    uint32_t size = (uint32_t)(asm6502_value(driver, "file_end") - settings->origin);
    return (bbc_program){
        {asm6502_bytes(driver)->data, size}, (uint16_t)settings->origin, settings->update};
}
