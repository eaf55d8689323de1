#include "targets/bbc/program.h"

// BASIC's lines end at 32767, and a project may name 4,096 sounds.
enum { FIRST_SYMBOL_LINE = 28000 };

// How one language says that a name has a value.
typedef enum dialect { CA65, BEEBASM, BASIC } dialect;

typedef struct symbol_file {
    GString *text;
    dialect language;
    unsigned line;
} symbol_file;

static void add_line(symbol_file *out, const char *text)
{
    if (out->language == BASIC)
        g_string_append_printf(out->text, "%u ", out->line++);
    g_string_append_printf(out->text, "%s\n", text);
}

// BASIC would take a capital name that starts like a keyword for that keyword.
static void add_symbol(symbol_file *out, const char *name, int value)
{
    g_autofree char *lower_case = g_ascii_strdown(name, -1);
    g_autofree char *line =
        out->language == BASIC
            ? g_strdup_printf("%s%%=&%02X", lower_case, value)
            : g_strdup_printf("%-24s = %c%02X", name, out->language == CA65 ? '$' : '&', value);
    add_line(out, line);
}

static GString *write_symbols(const bbc_bank *bank, const asm6502 *driver, dialect language)
{
    symbol_file out = {g_string_new(""), language, FIRST_SYMBOL_LINE};
    add_line(&out, language == BASIC ? "DEF PROCkeyon:REM Made by Keyon"
                                     : "; Made by Keyon. Load the .bin file at keyon_start.");
    add_symbol(&out, "keyon_start", bank->settings.origin);
    const GPtrArray *symbols = asm6502_symbols(driver);
    for (unsigned i = 0; i < symbols->len; i++) {
        const asm6502_symbol *symbol = symbols->pdata[i];
        if (g_str_has_prefix(symbol->name, "keyon_"))
            add_symbol(&out, symbol->name, symbol->value);
    }
    // Every sound has a name here, so that one game's source serves all machines. 0 plays nothing.
    for (unsigned i = 0; i < bank->proj->sound_count; i++) {
        const project_sound *sound = &bank->proj->sounds[i];
        g_autofree char *name = g_strconcat("SND_", sound->symbol, NULL);
        add_symbol(&out, name, (int)bbc_bank_id(bank, sound));
    }
    if (language == BASIC)
        add_line(&out, "ENDPROC");
    return out.text;
}

void bbc_add_driver_files(target_build *build, const bbc_bank *bank, const asm6502 *driver)
{
    machine_file code = bbc_program_of(driver, &bank->settings).code;
    g_autofree char *name = g_strconcat(build->proj->name, ".bin", NULL);
    output_list_add(build->files, name, g_bytes_new(code.bytes, code.size));

    GString *catalogue_entry = g_string_new("");
    g_string_printf(catalogue_entry, "$.KEYON FF%04X FF%04X %06X\n", bank->settings.origin,
                    bank->settings.origin, code.size);
    target_add_text_file(build, ".bin.inf", catalogue_entry);
    target_add_text_file(build, ".inc", write_symbols(bank, driver, CA65));
    target_add_text_file(build, ".asm", write_symbols(bank, driver, BEEBASM));
    target_add_text_file(build, ".bas", write_symbols(bank, driver, BASIC));

    g_autofree char *source = asm6502_source(driver, ASM6502_CA65);
    target_add_text_file(build, "-driver.s", g_string_new(source));
}
