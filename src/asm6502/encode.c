// The second pass: turns placed statements into bytes.
#include "asm6502/program.h"
#include "base/bytes.h"

static int32_t evaluate_up_to(asm6502 *assembler, const asm_expression *expression, int32_t most)
{
    int32_t value = asm_evaluate(assembler, expression);
    if (value < 0 || value > most)
        asm_error(assembler, expression->position, "%d is outside 0 to %d", value, most);
    return value;
}

static int32_t put_word(asm6502 *assembler, const asm_expression *expression)
{
    int32_t value = evaluate_up_to(assembler, expression, UINT16_MAX);
    append_le16(assembler->bytes, value);
    return value;
}

static void put_item(asm6502 *assembler, const asm_expression *item)
{
    if (item->term == ASM_TEXT)
        append_data(assembler->bytes, item->text, strlen(item->text));
    else
        append_u8(assembler->bytes, evaluate_up_to(assembler, item, UINT8_MAX));
}

static void put_branch_offset(asm6502 *assembler, const asm_statement *statement)
{
    const asm_expression *target = asm_operand(statement, 0);
    int32_t offset = evaluate_up_to(assembler, target, UINT16_MAX) & UINT16_MAX;
    offset -= statement->address + statement->size;
    if (asm_is_known(assembler, target) && (offset < INT8_MIN || offset > INT8_MAX))
        asm_error(assembler, target->position, "a branch cannot reach %d bytes", offset);
    append_u8(assembler->bytes, offset);
}

static void put_instruction(asm6502 *assembler, const asm_statement *statement)
{
    append_u8(assembler->bytes, statement->opcode);
    if (statement->size == 1)
        return;
    const asm_expression *operand = asm_operand(statement, 0);
    if (m6502_opcodes[statement->opcode].mode == M6502_RELATIVE)
        put_branch_offset(assembler, statement);
    else if (statement->size == 2)
        append_u8(assembler->bytes, evaluate_up_to(assembler, operand, UINT8_MAX));
    else if (put_word(assembler, operand) < M6502_PAGE_SIZE && statement->assumed_absolute &&
             asm_is_known(assembler, operand))
        asm_error(assembler, operand->position, "define this zero-page address before its use");
}

static void put_statement(asm6502 *assembler, const asm_statement *statement)
{
    switch (statement->kind) {
    case ASM_INSTRUCTION:
        put_instruction(assembler, statement);
        break;
    case ASM_BYTES:
        for (guint i = 0; i < statement->operands->len; i++)
            put_item(assembler, asm_operand(statement, i));
        break;
    case ASM_WORDS:
        for (guint i = 0; i < statement->operands->len; i++)
            put_word(assembler, asm_operand(statement, i));
        break;
    case ASM_RESERVE:
        append_zeros(assembler->bytes, statement->size);
        break;
    case ASM_ASSERT:
        if (!asm_evaluate(assembler, asm_operand(statement, 0)))
            asm_error(assembler, statement->position, "%s", asm_operand(statement, 1)->text);
        break;
    default:
        break;
    }
}

void asm_encode(asm6502 *assembler)
{
    for (guint i = 0; i < assembler->statements->len; i++)
        put_statement(assembler, g_ptr_array_index(assembler->statements, i));
}
