#include "targets/self_check_6502.h"

#include "base/embedded.h"
#include "base/text.h"
#include "soundtest/check/code.h"

DECLARE_EMBEDDED(check_code_6502);

static void define_layout(asm6502 *assembler, const check_list *list)
{
    int32_t first_heard = 0;
    while (!list->items[first_heard].heard)
        first_heard++;
    asm6502_define(assembler, "CHECK_COUNT", (int32_t)list->count);
    asm6502_define(assembler, "FIRST_HEARD", first_heard);
    asm6502_define(assembler, "CODE_BYTES", (int32_t)check_code_size(list));
    asm6502_define(assembler, "CODE_HEAD", (int32_t)(list->machine << 4 | list->version));
    asm6502_define(assembler, "FIRST_VALUE", (int32_t)check_values_offset(list));
    asm6502_define(assembler, "OUTCOME_BYTES",
                   (int32_t)(check_values_offset(list) - 1) * CHECK_OUTCOMES_A_BYTE);
    asm6502_define(assembler, "OUTCOME_NOT_RUN", CHECK_NOT_RUN);
    asm6502_define(assembler, "OUTCOME_PASS", CHECK_PASS);
    asm6502_define(assembler, "OUTCOME_FAIL", CHECK_FAIL);
    asm6502_define(assembler, "OR_MORE", CHECK_BYTE_OR_MORE);
    asm6502_define(assembler, "NO_VALUE", CHECK_BYTE_NO_VALUE);
    asm6502_define(assembler, "CRC_START", CHECK_CRC_START);
    asm6502_define(assembler, "CRC_POLYNOMIAL", CHECK_CRC_POLYNOMIAL);
}

void check_add_6502_code(asm6502 *assembler, const check_list *list)
{
    define_layout(assembler, list);
    g_autoptr(GString) text = g_string_new(EMBEDDED_TEXT(check_code_6502));
    g_autoptr(GString) places = g_string_new("value_places:\n");
    g_string_append(text, "check_routines:\n");
    for (uint32_t i = 0, place = check_values_offset(list); i < list->count; i++) {
        const check_measure *measure = &list->items[i].measure;
        g_autofree char *symbol = text_to_symbol(list->items[i].name);
        g_autofree char *routine = g_ascii_strdown(symbol, -1);
        g_autofree char *least = g_strconcat("LEAST_", symbol, NULL);
        g_string_append_printf(text, ".word check_%s-1\n", routine);
        g_string_append_printf(places, ".byte %u\n", measure->what ? place++ : 0);
        asm6502_define(assembler, least, (int32_t)(measure->least / MAX(measure->step, 1)));
    }
    g_string_append(text, places->str);
    asm6502_add_file(assembler, "code.s", text->str);
}
