// What the assembler's stages share: read.c expands lines, statement.c parses and places them,
// encode.c makes bytes and write.c makes source.
#pragma once

#include "asm6502/asm6502.h"
#include "chips/m6502_opcodes.h"

typedef struct asm_position {
    const char *file;
    int line, column;
} asm_position;

// A cursor in one line.
typedef struct asm_scanner {
    asm6502 *assembler;
    asm_position position;
    const char *line, *next;
    bool failed;
    bool past_first_item; // where dasm and ca65 give * different values
} asm_scanner;

typedef enum asm_term {
    ASM_NUMBER,
    ASM_SYMBOL,
    ASM_HERE,
    ASM_TEXT,
    ASM_UNARY,
    ASM_BINARY,
} asm_term;

typedef struct asm_expression {
    asm_term term;
    asm_position position;
    const char *text; // the number as typed, the symbol, the string or the operator
    int32_t value;    // of a number, or of *
    const struct asm_expression *left, *right;
} asm_expression;

typedef enum asm_kind {
    ASM_NOTHING,
    ASM_INSTRUCTION,
    ASM_CONSTANT,
    ASM_BYTES,
    ASM_WORDS,
    ASM_RESERVE,
    ASM_ASSERT,
} asm_kind;

typedef struct asm_statement {
    asm_kind kind;
    asm_position position;
    const char *file;    // that it is part of, which for a macro's is where that is used
    const char *name;    // the label or the constant, or NULL
    const char *comment; // from its semicolon on, or NULL
    bool indented;
    bool assumed_absolute; // the operand was not yet defined
    uint8_t opcode;
    int32_t address, size;
    GPtrArray *operands; // of asm_expression
} asm_statement;

struct asm6502 {
    GStringChunk *strings;
    GHashTable *files, *macros, *symbols_by_name;
    GPtrArray *symbols, *statements, *expressions;
    guint predefined_count;
    const char *file;  // that is being read
    const char *scope; // what @names are prefixed with
    int macro_uses, depth;
    int32_t address;
    GByteArray *bytes;
    GString *errors;
};

void asm_error(asm6502 *assembler, asm_position position, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void asm_add_symbol(asm6502 *assembler, asm_position position, asm6502_symbol symbol);

// expression.c
asm_position asm_scan_position(asm_scanner *scanner);
void asm_scan_fail(asm_scanner *scanner, const char *expected);
bool asm_scan_accept(asm_scanner *scanner, const char *text);
bool asm_scan_at_end(asm_scanner *scanner);
void asm_scan_expect_end(asm_scanner *scanner);
const char *asm_scan_word(asm_scanner *scanner); // NULL if none is next
const char *asm_qualify(asm6502 *assembler, const char *name);
const asm_expression *asm_parse_expression(asm_scanner *scanner);
bool asm_is_known(const asm6502 *assembler, const asm_expression *expression);
int32_t asm_evaluate(asm6502 *assembler, const asm_expression *expression);

void asm_read_file(asm6502 *assembler, asm_position from, const char *name);
void asm_parse_statement(asm_scanner *scanner);
void asm_encode(asm6502 *assembler);

static inline const asm_expression *asm_operand(const asm_statement *statement, guint index)
{
    return g_ptr_array_index(statement->operands, index);
}
