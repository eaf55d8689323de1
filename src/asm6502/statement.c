// The first pass: parses one statement, chooses its addressing mode and gives it an address.
#include <string.h>

#include "asm6502/program.h"

enum { ADDRESS_SPACE = 0x10000 };

static const asm_expression *add_operand(asm_scanner *scanner, asm_statement *statement)
{
    const asm_expression *operand = asm_parse_expression(scanner);
    g_ptr_array_add(statement->operands, (gpointer)operand);
    return operand;
}

static bool has_mode(m6502_operation operation, m6502_mode mode)
{
    return m6502_find_opcode(operation, mode) >= 0;
}

// Parentheses around only the start of an operand are arithmetic, so this may find nothing.
static bool parse_indirect(asm_scanner *scanner, asm_statement *statement, m6502_mode *mode)
{
    asm_scanner trial = *scanner;
    if (!asm_scan_accept(&trial, "("))
        return false;
    const asm_expression *pointer = asm_parse_expression(&trial);
    if (asm_scan_accept(&trial, ",") && asm_scan_accept(&trial, "x") &&
        asm_scan_accept(&trial, ")"))
        *mode = M6502_INDIRECT_X;
    else if (asm_scan_accept(&trial, ")") && asm_scan_at_end(&trial))
        *mode = M6502_INDIRECT;
    else if (asm_scan_accept(&trial, ",") && asm_scan_accept(&trial, "y"))
        *mode = M6502_INDIRECT_Y;
    else if (!trial.failed)
        return false;
    g_ptr_array_add(statement->operands, (gpointer)pointer);
    *scanner = trial;
    return true;
}

static m6502_mode parse_address(asm_scanner *scanner, asm_statement *statement,
                                m6502_operation operation)
{
    const asm_expression *address = add_operand(scanner, statement);
    int index = 0;
    if (asm_scan_accept(scanner, ",")) {
        index = asm_scan_accept(scanner, "x") ? 1 : asm_scan_accept(scanner, "y") ? 2 : 0;
        if (index == 0)
            asm_scan_fail(scanner, "x or y");
    }
    m6502_mode zero = M6502_ZERO + index, absolute = M6502_ABSOLUTE + index;
    if (scanner->failed || !has_mode(operation, zero))
        return absolute;
    if (!has_mode(operation, absolute))
        return zero;
    statement->assumed_absolute = !asm_is_known(scanner->assembler, address);
    if (statement->assumed_absolute)
        return absolute;
    return asm_evaluate(scanner->assembler, address) < M6502_PAGE_SIZE ? zero : absolute;
}

static bool accept_accumulator(asm_scanner *scanner)
{
    asm_scanner trial = *scanner;
    if (!asm_scan_accept(&trial, "a") || !asm_scan_at_end(&trial))
        return false;
    *scanner = trial;
    return true;
}

static m6502_mode parse_mode(asm_scanner *scanner, asm_statement *statement,
                             m6502_operation operation)
{
    m6502_mode mode = M6502_IMPLIED;
    if (asm_scan_at_end(scanner) || accept_accumulator(scanner))
        return mode;
    bool immediate = asm_scan_accept(scanner, "#");
    if (immediate || has_mode(operation, M6502_RELATIVE)) {
        add_operand(scanner, statement);
        return immediate ? M6502_IMMEDIATE : M6502_RELATIVE;
    }
    if (parse_indirect(scanner, statement, &mode))
        return mode;
    return parse_address(scanner, statement, operation);
}

static void parse_instruction(asm_scanner *scanner, asm_statement *statement,
                              m6502_operation operation)
{
    m6502_mode mode = parse_mode(scanner, statement, operation);
    int opcode = m6502_find_opcode(operation, mode);
    if (opcode < 0 && !scanner->failed)
        asm_error(scanner->assembler, statement->position, "%s has no such addressing mode",
                  m6502_mnemonic(operation));
    statement->kind = ASM_INSTRUCTION;
    statement->opcode = (uint8_t)opcode;
    statement->size = m6502_length(mode);
}

static void parse_data(asm_scanner *scanner, asm_statement *statement)
{
    do {
        const asm_expression *item = add_operand(scanner, statement);
        scanner->past_first_item = true;
        if (statement->kind == ASM_WORDS)
            statement->size += 2;
        else
            statement->size += item->term == ASM_TEXT ? (int32_t)strlen(item->text) : 1;
    } while (asm_scan_accept(scanner, ","));
}

static void parse_reserve(asm_scanner *scanner, asm_statement *statement)
{
    const asm_expression *count = add_operand(scanner, statement);
    int32_t size = scanner->failed ? 0 : asm_evaluate(scanner->assembler, count);
    if (size < 0 || size > ADDRESS_SPACE)
        asm_error(scanner->assembler, count->position, "cannot reserve %d bytes", size);
    else
        statement->size = size;
}

// ca65 wants "error," before the message, so a file may serve both assemblers.
static void parse_assertion(asm_scanner *scanner, asm_statement *statement)
{
    add_operand(scanner, statement);
    bool has_more = asm_scan_accept(scanner, ", error,") || asm_scan_accept(scanner, ",");
    if (!has_more || add_operand(scanner, statement)->term != ASM_TEXT)
        asm_scan_fail(scanner, "',' and a message in quotes");
}

static const struct {
    const char *name;
    asm_kind kind;
    void (*parse)(asm_scanner *scanner, asm_statement *statement);
} DIRECTIVES[] = {
    {".byte", ASM_BYTES, parse_data},
    {".word", ASM_WORDS, parse_data},
    {".res", ASM_RESERVE, parse_reserve},
    {".assert", ASM_ASSERT, parse_assertion},
};

static void parse_operation(asm_scanner *scanner, asm_statement *statement, const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DIRECTIVES); i++) {
        if (g_ascii_strcasecmp(word, DIRECTIVES[i].name) == 0) {
            statement->kind = DIRECTIVES[i].kind;
            DIRECTIVES[i].parse(scanner, statement);
            return;
        }
    }
    for (m6502_operation operation = 1; operation < M6502_OPERATION_COUNT; operation++) {
        if (g_ascii_strcasecmp(word, m6502_mnemonic(operation)) == 0) {
            parse_instruction(scanner, statement, operation);
            return;
        }
    }
    asm_error(scanner->assembler, statement->position,
              "'%s' is not an instruction, a directive or a macro", word);
    scanner->failed = true;
}

static void parse_constant(asm_scanner *scanner, asm_statement *statement, const char *word)
{
    statement->kind = ASM_CONSTANT;
    statement->name = asm_qualify(scanner->assembler, word);
    const asm_expression *expression = add_operand(scanner, statement);
    int32_t value = scanner->failed ? 0 : asm_evaluate(scanner->assembler, expression);
    asm_add_symbol(scanner->assembler, statement->position,
                   (asm6502_symbol){.name = statement->name, .value = value});
}

static void define_label(asm6502 *assembler, asm_statement *statement, const char *word)
{
    statement->name = asm_qualify(assembler, word);
    if (word[0] != '@')
        assembler->scope = word;
    asm_add_symbol(assembler, statement->position,
                   (asm6502_symbol){statement->name, statement->address});
}

void asm_parse_statement(asm_scanner *scanner)
{
    asm6502 *assembler = scanner->assembler;
    if (asm_scan_accept(scanner, ";;"))
        return;
    asm_statement *statement = g_new0(asm_statement, 1);
    g_ptr_array_add(assembler->statements, statement);
    statement->operands = g_ptr_array_new();
    statement->position = asm_scan_position(scanner);
    statement->file = scanner->assembler->file;
    statement->indented = statement->position.column > 1;
    statement->address = assembler->address;

    const char *word = asm_scan_word(scanner);
    if (word && asm_scan_accept(scanner, ":")) {
        define_label(assembler, statement, word);
        statement->position = asm_scan_position(scanner);
        word = asm_scan_word(scanner);
    }
    if (word && !statement->name && asm_scan_accept(scanner, "="))
        parse_constant(scanner, statement, word);
    else if (word)
        parse_operation(scanner, statement, word);
    asm_scan_expect_end(scanner);
    if (*scanner->next == ';' && scanner->next[1] != ';')
        statement->comment = scanner->next;

    if (assembler->address + statement->size > ADDRESS_SPACE)
        asm_error(assembler, statement->position, "the program runs past $FFFF");
    else
        assembler->address += statement->size;
}
