// The files that a game includes: one for each bank, and one of constants.
#include "targets/vcs/program.h"

#include "base/embedded.h"
#include "base/text.h"

#include <string.h>

DECLARE_EMBEDDED(vcs_messages);
DECLARE_EMBEDDED(vcs_dasm_messages);

#define INDENT "        "

typedef struct dialect {
    const char *extension, *if_undefined, *if_true, *equals, *endif;
} dialect;

static const dialect DIALECTS[] = {
    [ASM6502_DASM] = {".asm", "ifnconst", "if", "==", "endif"},
    [ASM6502_CA65] = {".s", ".ifndef", ".if", "=", ".endif"},
};

static const dialect *dialect_of(const vcs_program *program)
{
    return &DIALECTS[program->plan.dialect];
}

static void put_assertion(GString *text, const vcs_program *program, const char *condition,
                          const char *message)
{
    if (program->plan.dialect == ASM6502_DASM)
        g_string_append_printf(
            text, INDENT "if ![%s]\n" INDENT "echo \"%s\"\n" INDENT "err\n" INDENT "endif\n",
            condition, message);
    else
        g_string_append_printf(text, INDENT ".assert %s, error, \"%s\"\n", condition, message);
}

// Keyon cannot know a symbol's value, so the game's assembler checks it.
static void put_ram_checks(GString *text, const vcs_program *program)
{
    put_assertion(text, program, "keyon_sound >= $80 && keyon_sound+KEYON_RAM_SIZE <= $FE",
                  "Keyon: 'ram' must be in $80-$FF, with room for KEYON_RAM_SIZE and the stack");
    if (program->plan.dialect != ASM6502_DASM)
        return;
    g_string_append(text, INDENT "ifconst scorecolor ; batari Basic\n" INDENT "ifconst z\n");
    put_assertion(text, program, "keyon_sound > z || keyon_sound+KEYON_RAM_SIZE <= z+1",
                  "Keyon: the driver's RAM runs past z; use 'ram: z+1-KEYON_RAM_SIZE'");
    put_assertion(text, program, "keyon_sound >= z-25 || keyon_sound+KEYON_RAM_SIZE <= z-25",
                  "Keyon: the driver's RAM starts before a; list fewer 'controls'");
    g_string_append(text, INDENT "endif\n" INDENT "endif\n");
}

// Every file holds the constants, so that any may be included first, or alone. dasm allows the
// repeats, and must see them on each pass in case `ram` is a symbol that comes later.
static void put_constants(GString *text, const vcs_program *program)
{
    bool is_guarded = program->plan.dialect == ASM6502_CA65;
    g_autoptr(GString) constants = vcs_write_constants(program, program->plan.ram_symbol);
    vcs_put_frame_constants(constants, program);
    g_string_append_printf(text, "%s%s%s", is_guarded ? INDENT ".ifndef KEYON_STOP\n" : "",
                           constants->str, is_guarded ? INDENT ".endif\n" : "");
}

char *vcs_bank_symbol(const vcs_program *program, const vcs_bank *bank)
{
    g_autofree char *symbol = text_to_symbol(program->plan.banks->names[bank->index]);
    return g_ascii_strdown(symbol, -1);
}

typedef struct renamer {
    GHashTable *own; // the names that the text defines
    const char *suffix;
} renamer;

// The game's two entries get one underscore and the rest two, so no bank's name makes a clash.
static gboolean rename_word(const GMatchInfo *match, GString *result, void *data)
{
    const renamer *names = data;
    g_autofree char *word = g_match_info_fetch(match, 0);
    bool is_entry = g_str_equal(word, "keyon_tick") || g_str_equal(word, "keyon_play");
    g_string_append(result, word);
    if (g_hash_table_contains(names->own, word))
        g_string_append_printf(result, "%s%s", is_entry ? "_" : "__", names->suffix);
    return false;
}

static char *with_own_names(const char *text, const char *suffix)
{
    g_autoptr(GRegex) definition = g_regex_new("^\\w+(?=:| =)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) word = g_regex_new("\\w+", 0, 0, NULL);
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(definition, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_add(own, g_match_info_fetch(match, 0));
    return g_regex_replace_eval(word, text, -1, 0, 0, rename_word, &(renamer){own, suffix}, NULL);
}

static void put_bank(GString *text, const vcs_program *program, const vcs_bank *bank)
{
    if (program->plan.ram_symbol)
        put_ram_checks(text, program);
    g_autoptr(GString) body = g_string_new("");
    for (const char *const *file = VCS_CODE_FILES; *file; file++) {
        g_autofree char *code = asm6502_source(bank->assembled, program->plan.dialect, *file);
        if (*code)
            g_string_append_printf(body, "\n%s", code);
    }
    g_string_append(body, bank->tables->str);
    g_autofree char *suffix = program->plan.banks ? vcs_bank_symbol(program, bank) : NULL;
    g_autofree char *renamed = suffix ? with_own_names(body->str, suffix) : NULL;
    g_string_append(text, renamed ? renamed : body->str);
}

// Each bank's file has them, and an assembler takes a macro only once.
static void put_macros(GString *text, const vcs_program *program)
{
    g_string_append_printf(text, INDENT "%s KEYON_MACROS\nKEYON_MACROS = 1\n%s" INDENT "%s\n\n",
                           dialect_of(program)->if_undefined,
                           program->plan.dialect == ASM6502_DASM ? EMBEDDED_TEXT(vcs_dasm_messages)
                                                                 : EMBEDDED_TEXT(vcs_messages),
                           dialect_of(program)->endif);
}

static void put_region_choice(GString *text, const GPtrArray *programs)
{
    const vcs_program *first = programs->pdata[0];
    const dialect *words = dialect_of(first);
    g_string_append_printf(text,
                           "; Define KEYON_REGION above this: 0 for NTSC, 1 for PAL or 2 for "
                           "PAL60.\n" INDENT "%s KEYON_REGION\nKEYON_REGION = %d\n" INDENT "%s\n",
                           words->if_undefined, first->plan.region, words->endif);
    g_autoptr(GString) condition = g_string_new("");
    for (unsigned i = 0; i < programs->len; i++)
        g_string_append_printf(condition, "%sKEYON_REGION %s %d", i ? " || " : "", words->equals,
                               ((const vcs_program *)programs->pdata[i])->plan.region);
    put_assertion(text, first, condition->str,
                  "Keyon: the project's 'region' does not list this KEYON_REGION");
}

// With no `bank`, only the constants.
static GString *write_file(const GPtrArray *programs, const vcs_bank *bank)
{
    const vcs_program *first = programs->pdata[0];
    const dialect *words = dialect_of(first);
    GString *text = g_string_new("");
    g_string_printf(text, "; %s\n; Written by Keyon. Change the project, not this file.\n\n",
                    bank ? "The sound driver and its data, for any address in ROM."
                         : "Sound IDs and the driver's RAM. This takes no ROM.");
    if (bank)
        put_macros(text, first);
    if (programs->len > 1)
        put_region_choice(text, programs);
    for (unsigned i = 0; i < programs->len; i++) {
        const vcs_program *program = programs->pdata[i];
        if (programs->len > 1)
            g_string_append_printf(text, "\n" INDENT "%s KEYON_REGION %s %d\n", words->if_true,
                                   words->equals, program->plan.region);
        put_constants(text, program);
        if (bank)
            put_bank(text, program, &program->banks[bank->index]);
        if (programs->len > 1)
            g_string_append_printf(text, INDENT "%s\n", words->endif);
    }
    return text;
}

char *vcs_bank_file_name(const project *proj, const vcs_program *program, const vcs_bank *bank)
{
    const vcs_banks *banks = program->plan.banks;
    bool is_projects = !banks || g_str_equal(banks->names[bank->index], proj->name);
    g_autofree char *stem = is_projects ? g_strdup(proj->name) : vcs_bank_symbol(program, bank);
    return g_strconcat(stem, dialect_of(program)->extension, NULL);
}

void vcs_add_source_files(target_build *build, const GPtrArray *programs)
{
    const vcs_program *first = programs->pdata[0];
    for (unsigned i = 0; i < first->bank_count; i++) {
        g_autofree char *name = vcs_bank_file_name(build->proj, first, &first->banks[i]);
        output_list_add_text(build->files, name, write_file(programs, &first->banks[i]));
    }
    target_add_text_file(build, ".inc", write_file(programs, NULL));
}
