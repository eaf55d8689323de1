// Writes the assembled statements as dasm or ca65 source.
#include <string.h>

#include "asm6502/program.h"

#define INDENT "        "
enum { COMMENT_COLUMN = 40, BYTES_PER_LINE = 16 };

typedef struct writer {
    bool dasm;
    GString *text;
    gsize line_start;
    GHashTable *used_symbols;
    GHashTable *inlined; // asm6502_symbol, by name: those that are written as their values
} writer;

static void put(writer *out, const char *text)
{
    g_string_append(out->text, text);
}

static void end_line(writer *out)
{
    put(out, "\n");
    out->line_start = out->text->len;
}

static const char *operator_spelling(const writer *out, const char *sign)
{
    static const char *const in_ca65[][2] = {{"==", "="}, {"!=", "<>"}, {"%", " .mod "}};
    for (size_t i = 0; !out->dasm && i < G_N_ELEMENTS(in_ca65); i++) {
        if (g_str_equal(sign, in_ca65[i][0]))
            return in_ca65[i][1];
    }
    return sign;
}

static void put_symbol(writer *out, const char *name)
{
    const asm6502_symbol *inlined = g_hash_table_lookup(out->inlined, name);
    g_hash_table_add(out->used_symbols, (char *)name);
    if (inlined)
        g_string_append_printf(out->text, "%d", inlined->value);
    else
        put(out, name);
}

static void put_expression(writer *out, const asm_expression *expression);

// The two assemblers disagree on precedence, so nothing is left to it.
static void put_grouped(writer *out, const asm_expression *expression)
{
    bool compound = expression->left != NULL;
    put(out, !compound ? "" : out->dasm ? "[" : "(");
    put_expression(out, expression);
    put(out, !compound ? "" : out->dasm ? "]" : ")");
}

static void put_expression(writer *out, const asm_expression *expression)
{
    switch (expression->term) {
    case ASM_NUMBER:
        if (expression->text)
            put(out, expression->text);
        else
            g_string_append_printf(out->text, "%d", expression->value);
        break;
    case ASM_SYMBOL:
        put_symbol(out, expression->text);
        break;
    case ASM_HERE:
        put(out, "*");
        break;
    case ASM_TEXT:
        g_string_append_printf(out->text, "\"%s\"", expression->text);
        break;
    case ASM_UNARY:
        put(out, expression->text);
        put_grouped(out, expression->left);
        break;
    case ASM_BINARY:
        put_grouped(out, expression->left);
        put(out, operator_spelling(out, expression->text));
        put_grouped(out, expression->right);
        break;
    }
}

static void put_operands(writer *out, const char *before, const asm_statement *statement)
{
    put(out, before);
    for (guint i = 0; i < statement->operands->len; i++) {
        put(out, i > 0 ? ", " : "");
        put_expression(out, asm_operand(statement, i));
    }
}

static void put_instruction(writer *out, const asm_statement *statement)
{
    static const char *const around[][2] = {
        [M6502_IMPLIED] = {"", ""},         [M6502_IMMEDIATE] = {" #", ""},
        [M6502_RELATIVE] = {" ", ""},       [M6502_ZERO] = {" ", ""},
        [M6502_ZERO_X] = {" ", ",x"},       [M6502_ZERO_Y] = {" ", ",y"},
        [M6502_INDIRECT_X] = {" (", ",x)"}, [M6502_INDIRECT_Y] = {" (", "),y"},
        [M6502_ABSOLUTE] = {" ", ""},       [M6502_ABSOLUTE_X] = {" ", ",x"},
        [M6502_ABSOLUTE_Y] = {" ", ",y"},   [M6502_INDIRECT] = {" (", ")"},
    };
    m6502_opcode opcode = m6502_opcodes[statement->opcode];
    g_autofree char *mnemonic = g_ascii_strdown(m6502_mnemonic(opcode.operation), -1);
    put(out, mnemonic);
    put(out, around[opcode.mode][0]);
    gsize start = out->text->len;
    put_operands(out, "", statement);
    // ca65 would take an opening parenthesis for an indirect mode.
    if (out->text->str[start] == '(' && opcode.mode != M6502_IMMEDIATE)
        g_string_insert(out->text, (gssize)start, "0+");
    put(out, around[opcode.mode][1]);
}

static void put_assertion(writer *out, const asm_statement *statement)
{
    const char *message = asm_operand(statement, 1)->text;
    put(out, out->dasm ? "if !" : ".assert ");
    put_grouped(out, asm_operand(statement, 0));
    if (out->dasm)
        g_string_append_printf(out->text, "\n" INDENT "echo \"%s\"\n" INDENT "err\n" INDENT "endif",
                               message);
    else
        g_string_append_printf(out->text, ", error, \"%s\"", message);
}

static void put_operation(writer *out, const asm_statement *statement)
{
    if (statement->kind == ASM_INSTRUCTION) {
        put_instruction(out, statement);
    } else if (statement->kind == ASM_ASSERT) {
        put_assertion(out, statement);
    } else if (statement->kind == ASM_RESERVE) {
        put_operands(out, out->dasm ? "ds " : ".res ", statement);
        put(out, ", 0");
    } else {
        put_operands(out, statement->kind == ASM_WORDS ? ".word " : ".byte ", statement);
    }
}

static void put_comment(writer *out, const asm_statement *statement)
{
    int column = (int)(out->text->len - out->line_start);
    if (column > 0)
        g_string_append_printf(out->text, "%*s", MAX(1, COMMENT_COLUMN - column), "");
    else if (statement->indented)
        put(out, INDENT);
    put(out, statement->comment);
}

static void put_statement(writer *out, const asm_statement *statement)
{
    if (statement->kind == ASM_CONSTANT) {
        put(out, statement->name);
        put_operands(out, " = ", statement);
    } else if (statement->name) {
        g_string_append_printf(out->text, "%s:", statement->name);
    }
    if (statement->kind != ASM_CONSTANT && statement->kind != ASM_NOTHING) {
        if (statement->name)
            end_line(out);
        put(out, INDENT);
        put_operation(out, statement);
    }
    if (statement->comment)
        put_comment(out, statement);
    bool blank = out->text->len == out->line_start;
    bool after_blank = out->text->len < 2 || out->text->str[out->text->len - 2] == '\n';
    if (!blank || !after_blank)
        end_line(out);
}

char *asm6502_source(const asm6502 *assembler, asm6502_dialect dialect, const char *file)
{
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GHashTable) inlined = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; file && i < assembler->predefined_count; i++) {
        asm6502_symbol *symbol = g_ptr_array_index(assembler->symbols, i);
        g_hash_table_insert(inlined, (char *)symbol->name, symbol);
    }
    writer out = {dialect == ASM6502_DASM, body, .used_symbols = used, .inlined = inlined};
    for (guint i = 0; i < assembler->statements->len; i++) {
        const asm_statement *statement = g_ptr_array_index(assembler->statements, i);
        if (!file || g_str_equal(statement->file, file))
            put_statement(&out, statement);
    }

    GString *source = g_string_new(NULL);
    for (guint i = 0; !file && i < assembler->predefined_count; i++) {
        const asm6502_symbol *symbol = g_ptr_array_index(assembler->symbols, i);
        if (g_hash_table_contains(used, symbol->name))
            g_string_append_printf(source, "%s = %s$%02X\n", symbol->name,
                                   symbol->value < 0 ? "-" : "", ABS(symbol->value));
    }
    g_string_append_printf(source, "%s%s", source->len > 0 ? "\n" : "", body->str);
    return g_string_free(source, FALSE);
}

void asm6502_append_bytes(GString *text, const char *directive, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i % BYTES_PER_LINE == 0)
            g_string_append_printf(text, INDENT "%s %u", directive, bytes[i]);
        else
            g_string_append_printf(text, ", %u", bytes[i]);
        if (i + 1 == count || (i + 1) % BYTES_PER_LINE == 0)
            g_string_append_c(text, '\n');
    }
}

void asm6502_append_addresses(GString *text, const char *name, unsigned count)
{
    g_string_append_printf(text, "%s_low:\n", name);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(text, INDENT ".byte <%s_%u\n", name, i);
    g_string_append_printf(text, "%s_high:\n", name);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(text, INDENT ".byte >%s_%u\n", name, i);
}
