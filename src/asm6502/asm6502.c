#include "asm6502/program.h"

#include <string.h>

enum { STRING_CHUNK_SIZE = 4096 };

static void free_statement(gpointer data)
{
    asm_statement *statement = data;
    g_ptr_array_unref(statement->operands);
    g_free(statement);
}

asm6502 *asm6502_new(void)
{
    asm6502 *assembler = g_new(asm6502, 1);
    *assembler = (asm6502){
        .strings = g_string_chunk_new(STRING_CHUNK_SIZE),
        .files = g_hash_table_new(g_str_hash, g_str_equal),
        .macros = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .symbols_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .symbols = g_ptr_array_new_with_free_func(g_free),
        .statements = g_ptr_array_new_with_free_func(free_statement),
        .expressions = g_ptr_array_new_with_free_func(g_free),
        .scope = "",
        .bytes = g_byte_array_new(),
        .errors = g_string_new(NULL),
    };
    return assembler;
}

void asm6502_free(asm6502 *assembler)
{
    g_string_chunk_free(assembler->strings);
    g_hash_table_unref(assembler->files);
    g_hash_table_unref(assembler->macros);
    g_hash_table_unref(assembler->symbols_by_name);
    g_ptr_array_unref(assembler->symbols);
    g_ptr_array_unref(assembler->statements);
    g_ptr_array_unref(assembler->expressions);
    g_byte_array_unref(assembler->bytes);
    g_string_free(assembler->errors, TRUE);
    g_free(assembler);
}

void asm_error(asm6502 *assembler, asm_position position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(assembler->errors, "%s:%d:%d: error: %s\n", position.file, position.line,
                           position.column, message);
}

void asm_add_symbol(asm6502 *assembler, asm_position position, asm6502_symbol symbol)
{
    if (g_hash_table_contains(assembler->symbols_by_name, symbol.name)) {
        asm_error(assembler, position, "'%s' is already defined", symbol.name);
        return;
    }
    char *name = g_string_chunk_insert_const(assembler->strings, symbol.name);
    symbol.name = name;
    asm6502_symbol *kept = g_memdup2(&symbol, sizeof symbol);
    g_ptr_array_add(assembler->symbols, kept);
    g_hash_table_insert(assembler->symbols_by_name, name, kept);
}

void asm6502_define(asm6502 *assembler, const char *name, int32_t value)
{
    asm_position position = {"<predefined>", (int)assembler->symbols->len + 1, 1};
    asm_add_symbol(assembler, position, (asm6502_symbol){.name = name, .value = value});
}

void asm6502_add_file(asm6502 *assembler, const char *name, const char *text)
{
    g_hash_table_insert(assembler->files, g_string_chunk_insert(assembler->strings, name),
                        g_string_chunk_insert(assembler->strings, text));
}

void asm6502_add_files(asm6502 *assembler, const char *embedded)
{
    for (const char *name = embedded, *text; *name; name = text + strlen(text) + 1) {
        text = name + strlen(name) + 1;
        asm6502_add_file(assembler, name, text);
    }
}

bool asm6502_assemble(asm6502 *assembler, const char *file, uint16_t origin)
{
    assembler->predefined_count = assembler->symbols->len;
    assembler->address = origin;
    asm_read_file(assembler, (asm_position){file, 1, 1}, file);
    if (assembler->errors->len == 0)
        asm_encode(assembler);
    return assembler->errors->len == 0;
}

void asm6502_must_assemble(asm6502 *assembler, const char *file, uint16_t origin)
{
    if (!asm6502_assemble(assembler, file, origin))
        g_error("%s did not assemble:\n%s", file, assembler->errors->str);
}

const char *asm6502_errors(const asm6502 *assembler)
{
    return assembler->errors->str;
}

const GByteArray *asm6502_bytes(const asm6502 *assembler)
{
    return assembler->bytes;
}

int32_t asm6502_value(const asm6502 *assembler, const char *name)
{
    const asm6502_symbol *symbol = g_hash_table_lookup(assembler->symbols_by_name, name);
    if (!symbol)
        g_error("the 6502 source defines no '%s'", name);
    return symbol->value;
}

const GPtrArray *asm6502_symbols(const asm6502 *assembler)
{
    return assembler->symbols;
}
