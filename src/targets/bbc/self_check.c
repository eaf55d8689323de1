// The self-check's disc: soundtest/check/bbc, its text, and the time that the driver should take.
#include "base/embedded.h"
#include "soundtest/check/bbc/list.h"
#include "targets/bbc/disc.h"
#include "targets/bbc/program.h"
#include "targets/self_check_6502.h"

#include <string.h>

DECLARE_EMBEDDED(bbc_check_project);

// Until the real figure is known, any that assembles will do.
enum { STAND_IN_CYCLES = 100000 };

static void write_table(GString *source, const char *label, bool of_heard)
{
    g_autoptr(GString) texts = g_string_new("");
    g_string_append_printf(source, "%s:\n", label);
    for (unsigned i = 0; i < BBC_CHECKS.count; i++) {
        const char *text = of_heard ? BBC_CHECKS.items[i].heard : BBC_CHECKS.items[i].title;
        if (!text)
            continue;
        g_string_append_printf(source, ".word @text%u\n", i);
        g_string_append_printf(texts, "@text%u:\n", i);
        asm6502_append_bytes(texts, ".byte", (const uint8_t *)text, strlen(text));
        g_string_append(texts, ".byte END_OF_TEXT\n");
    }
    g_string_append(source, texts->str);
}

static asm6502 *assemble(const bbc_bank *bank, int32_t preview_cycles)
{
    asm6502 *assembler = bbc_assembler_new(bank, &bank->settings);
    check_add_6502_code(assembler, &BBC_CHECKS);
    asm6502_define(assembler, "PREVIEW_CYCLES", preview_cycles);
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        g_autofree char *name = g_strconcat("SND_", sound->source->symbol, NULL);
        asm6502_define(assembler, name, (int32_t)sound->id);
    }
    g_autoptr(GString) texts = g_string_new("");
    write_table(texts, "titles", false);
    write_table(texts, "heard_texts", true);
    asm6502_add_file(assembler, "texts.s", texts->str);
    asm6502_must_assemble(assembler, "runner.s", (uint16_t)bank->settings.origin);
    return assembler;
}

// Does in the preview what check_driver_cycles does on the machine.
static int32_t time_in_preview(const asm6502 *assembled, const bbc_settings *settings)
{
    const GByteArray *bytes = asm6502_bytes(assembled);
    bbc_program program = {
        {bytes->data, bytes->len}, (uint16_t)settings->origin, .update = settings->update};
    g_autofree bbc_computer *computer = g_new0(bbc_computer, 1);
    bbc_computer_boot(computer, &program);
    bbc_computer_run(computer, (uint32_t)asm6502_value(assembled, "play_busy"));
    uint64_t before = computer->cpu.cycles;
    for (int i = 0; i < 2; i++)
        bbc_computer_run(computer, (uint32_t)asm6502_value(assembled, "run_ticks"));
    return (int32_t)(computer->cpu.cycles - before);
}

void bbc_write_self_check(const char *path, GPtrArray *outputs, diagnostics *diag)
{
    g_autoptr(project) proj = project_parse("keyon.yaml", EMBEDDED_TEXT(bbc_check_project), diag);
    g_autoptr(target_build) build = target_build_project(&BBC_TARGET, proj, diag);
    const bbc_bank *bank = build->state;
    g_autoptr(asm6502) draft = assemble(bank, STAND_IN_CYCLES);
    g_autoptr(asm6502) finished = assemble(bank, time_in_preview(draft, &bank->settings));
    output_list_add(outputs, path, bbc_boot_disc(proj->name, finished, NULL, 0));
}
