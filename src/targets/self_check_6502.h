// A list of checks as source for Keyon's assembler, for the machines whose self-check is 6502 code.
#pragma once

#include "asm6502/asm6502.h"
#include "soundtest/check/list.h"

// Adds "code.s", which is soundtest/check/code.s, with the constants and tables that it names.
void check_add_6502_code(asm6502 *assembler, const check_list *list);
