// The self-check's cartridge: soundtest/check/vcs, and the text of its screens.
#include "base/embedded.h"
#include "soundtest/check/code.h"
#include "soundtest/check/vcs/list.h"
#include "targets/self_check_6502.h"
#include "targets/vcs/program.h"

#include <string.h>

DECLARE_EMBEDDED(vcs_check_project);

enum { ROW_LETTERS = 2 * VCS_MOST_COLUMNS, CODE_ROWS = 2, HEARD_ROWS = 4 };
enum { PAGE_CHECKS = VCS_ROWS - 1 - CODE_ROWS };

#define CELL '#'

typedef struct screens {
    GString *text;
    unsigned count, next_cell;
} screens;

// Each CELL in `letters` stands for the next cell of RAM.
static void put_letters(screens *out, const char *letters, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char letter = letters[MIN(i, strlen(letters))];
        if (letter == CELL)
            g_string_append_printf(out->text, ".byte cells+%u\n", out->next_cell++);
        else
            g_string_append_printf(out->text, ".byte %d\n", vcs_glyph(g_ascii_toupper(letter)));
    }
}

static void put_row(screens *out, const char *letters)
{
    g_assert(strlen(letters) <= ROW_LETTERS);
    put_letters(out, letters, ROW_LETTERS);
}

static void start_screen(screens *out, const char *heading)
{
    g_string_append_printf(out->text, "screens_%u:\n", out->count++);
    out->next_cell = 0;
    put_row(out, heading);
}

static void put_page(screens *out, unsigned page, unsigned page_count)
{
    g_autofree char *heading = g_strdup_printf("Keyon %u of %u", page + 1, page_count);
    start_screen(out, heading);
    for (unsigned i = page * PAGE_CHECKS; i < (page + 1) * PAGE_CHECKS; i++) {
        g_autofree char *row = g_strdup_printf("%-7s ####", VCS_CHECKS.items[i].name);
        put_row(out, row);
    }
    put_row(out, "#### ####");
    put_row(out, "#### ####");
}

static void put_question(screens *out, const char *heard)
{
    start_screen(out, "Listen for");
    for (unsigned i = 0; i < HEARD_ROWS; i++) {
        size_t length = MIN(strlen(heard), ROW_LETTERS);
        while (heard[length] && heard[length] != ' ')
            length--;
        g_autofree char *row = g_strndup(heard, length);
        put_row(out, row);
        heard += length + (heard[length] == ' ');
    }
    g_assert(!*heard);
    put_row(out, "Up   yes");
    put_row(out, "Down no");
    put_row(out, "Fire again");
}

static GString *write_screens(unsigned page_count)
{
    screens out = {.text = g_string_new("outcome_words:\n")};
    put_letters(&out, "SKIPPASSFAIL", sizeof "SKIPPASSFAIL" - 1);
    for (unsigned page = 0; page < page_count; page++)
        put_page(&out, page, page_count);
    for (unsigned i = 0; i < VCS_CHECKS.count; i++) {
        if (VCS_CHECKS.items[i].heard)
            put_question(&out, VCS_CHECKS.items[i].heard);
    }
    asm6502_append_addresses(out.text, "screens", out.count);
    return out.text;
}

void vcs_write_self_check(const char *path, GPtrArray *outputs, diagnostics *diag)
{
    g_autoptr(project) proj = project_parse("keyon.yaml", EMBEDDED_TEXT(vcs_check_project), diag);
    g_autoptr(target_build) build = target_build_project(&VCS_TARGET, proj, diag);
    const vcs_program *program = build->state;
    // The pages are full, and so are the code's rows.
    g_assert(VCS_CHECKS.count % PAGE_CHECKS == 0 && check_code_size(&VCS_CHECKS) == 4 * CODE_ROWS);
    unsigned page_count = VCS_CHECKS.count / PAGE_CHECKS;
    g_autoptr(GString) text = write_screens(page_count);
    g_autoptr(asm6502) assembler = vcs_cartridge_assembler(program, "runner.s", VCS_MOST_COLUMNS);
    check_add_6502_code(assembler, &VCS_CHECKS);
    asm6502_define(assembler, "PAGE_CHECKS", PAGE_CHECKS);
    asm6502_define(assembler, "PAGE_COUNT", (int32_t)page_count);
    asm6502_define(assembler, "DRIVER_BOUND", program->cycles);
    asm6502_add_file(assembler, "screens.s", text->str);
    asm6502_must_assemble(assembler, "main.s", VCS_ROM_START);
    output_list_add(outputs, path, vcs_cartridge_image(assembler, "reset", NULL));
}
