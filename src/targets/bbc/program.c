#include "targets/bbc/program.h"

#include "base/embedded.h"

DECLARE_EMBEDDED(bbc_sources);

// The ID that the first sound of this kind has, or would have.
static int first_of(const bbc_bank *bank, bbc_kind kind)
{
    unsigned index = 0;
    while (index < bank->sounds->len && bbc_sound_at(bank, index)->kind < kind)
        index++;
    return (int)index + 1;
}

static bool has_high_levels(const bbc_bank *bank)
{
    bool found = false;
    for (unsigned i = 0; i < bank->envelopes->len; i++) {
        const uint8_t *targets = bbc_envelope_at(bank, i)->target;
        found |= MAX(targets[0], targets[1]) > INT8_MAX;
    }
    return found;
}

static void define_features(asm6502 *assembler, const bbc_bank *bank)
{
    bool queues = false, syncs = false;
    unsigned needs = 0;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        needs |= sound->needs;
        for (unsigned note = 0; note < sound->notes->len; note++) {
            queues |= !bbc_note_at(sound, note)->flush;
            syncs |= bbc_note_at(sound, note)->sync != 0;
        }
    }
    int effects = first_of(bank, BBC_EFFECT), tunes = first_of(bank, BBC_TUNE);
    int sequences = first_of(bank, BBC_SEQUENCE);
    int vgms = first_of(bank, BBC_VGM), end = (int)bank->sounds->len + 1;
    asm6502_define(assembler, "FIRST_EFFECT", effects);
    asm6502_define(assembler, "FIRST_TUNE", tunes);
    asm6502_define(assembler, "FIRST_SEQUENCE", sequences);
    asm6502_define(assembler, "FIRST_VGM", vgms);
    asm6502_define(assembler, "SOUND_END", end);
    asm6502_define(assembler, "USE_EFFECTS", tunes > effects);
    asm6502_define(assembler, "USE_TUNES", sequences > tunes);
    asm6502_define(assembler, "USE_ODD_WAITS", !!(needs & BBC_NEEDS_ODD_WAITS));
    asm6502_define(assembler, "USE_LONG_NOTES", !!(needs & BBC_NEEDS_LONG_NOTES));
    asm6502_define(assembler, "USE_TUNE_CALLS", !!(needs & BBC_NEEDS_TUNE_CALLS));
    asm6502_define(assembler, "USE_SEQUENCES", vgms > sequences);
    asm6502_define(assembler, "USE_CLOCKED_NOISE", !!(needs & BBC_NEEDS_CLOCKED_NOISE));
    asm6502_define(assembler, "CALL_DEPTH", BBC_CALL_DEPTH);
    asm6502_define(assembler, "USE_VGM", end > vgms);
    asm6502_define(assembler, "MANY_FRAMES", bank->frames->len > BBC_FRAMES_IN_VOICE);
    asm6502_define(assembler, "USE_FRAMES", bank->frames->len > 0);
    asm6502_define(assembler, "USE_QUEUES", queues);
    asm6502_define(assembler, "USE_SYNC", syncs);
    asm6502_define(assembler, "USE_HIGH_LEVELS", has_high_levels(bank));
    asm6502_define(assembler, "USE_ODD_STEPS", bbc_has_odd_steps(bank));
    asm6502_define(assembler, "LISTING_SLOTS", (int32_t)bank->slot_count);
}

asm6502 *bbc_assembler_new(const bbc_bank *bank, const bbc_settings *settings)
{
    asm6502 *assembler = asm6502_new();
    asm6502_add_files(assembler, EMBEDDED_TEXT(bbc_sources));
    g_autoptr(GString) tables = bbc_write_tables(bank, settings);
    asm6502_add_file(assembler, "tables.s", tables->str);

    define_features(assembler, bank);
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

bbc_program bbc_program_of(const asm6502 *driver, const bbc_settings *settings)
{
    uint32_t size = (uint32_t)(asm6502_value(driver, "file_end") - settings->origin);
    return (bbc_program){
        {asm6502_bytes(driver)->data, size}, (uint16_t)settings->origin, settings->update};
}
