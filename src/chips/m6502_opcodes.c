#include "chips/m6502_opcodes.h"

#define OP(code, operation, mode, cycles) [code] = {M6502_##operation, M6502_##mode, cycles}

// clang-format off
const m6502_opcode m6502_opcodes[M6502_OPCODE_COUNT] = {
    OP(0x61, ADC, INDIRECT_X, 6),  OP(0x65, ADC, ZERO, 3),        OP(0x69, ADC, IMMEDIATE, 2),
    OP(0x6D, ADC, ABSOLUTE, 4),    OP(0x71, ADC, INDIRECT_Y, 5),  OP(0x75, ADC, ZERO_X, 4),
    OP(0x79, ADC, ABSOLUTE_Y, 4),  OP(0x7D, ADC, ABSOLUTE_X, 4),  OP(0x21, AND, INDIRECT_X, 6),
    OP(0x25, AND, ZERO, 3),        OP(0x29, AND, IMMEDIATE, 2),   OP(0x2D, AND, ABSOLUTE, 4),
    OP(0x31, AND, INDIRECT_Y, 5),  OP(0x35, AND, ZERO_X, 4),      OP(0x39, AND, ABSOLUTE_Y, 4),
    OP(0x3D, AND, ABSOLUTE_X, 4),  OP(0x06, ASL, ZERO, 5),        OP(0x0A, ASL, IMPLIED, 2),
    OP(0x0E, ASL, ABSOLUTE, 6),    OP(0x16, ASL, ZERO_X, 6),      OP(0x1E, ASL, ABSOLUTE_X, 7),
    OP(0x90, BCC, RELATIVE, 2),    OP(0xB0, BCS, RELATIVE, 2),    OP(0xF0, BEQ, RELATIVE, 2),
    OP(0x24, BIT, ZERO, 3),        OP(0x2C, BIT, ABSOLUTE, 4),    OP(0x30, BMI, RELATIVE, 2),
    OP(0xD0, BNE, RELATIVE, 2),    OP(0x10, BPL, RELATIVE, 2),    OP(0x00, BRK, IMPLIED, 7),
    OP(0x50, BVC, RELATIVE, 2),    OP(0x70, BVS, RELATIVE, 2),    OP(0x18, CLC, IMPLIED, 2),
    OP(0xD8, CLD, IMPLIED, 2),     OP(0x58, CLI, IMPLIED, 2),     OP(0xB8, CLV, IMPLIED, 2),
    OP(0xC1, CMP, INDIRECT_X, 6),  OP(0xC5, CMP, ZERO, 3),        OP(0xC9, CMP, IMMEDIATE, 2),
    OP(0xCD, CMP, ABSOLUTE, 4),    OP(0xD1, CMP, INDIRECT_Y, 5),  OP(0xD5, CMP, ZERO_X, 4),
    OP(0xD9, CMP, ABSOLUTE_Y, 4),  OP(0xDD, CMP, ABSOLUTE_X, 4),  OP(0xE0, CPX, IMMEDIATE, 2),
    OP(0xE4, CPX, ZERO, 3),        OP(0xEC, CPX, ABSOLUTE, 4),    OP(0xC0, CPY, IMMEDIATE, 2),
    OP(0xC4, CPY, ZERO, 3),        OP(0xCC, CPY, ABSOLUTE, 4),    OP(0xC6, DEC, ZERO, 5),
    OP(0xCE, DEC, ABSOLUTE, 6),    OP(0xD6, DEC, ZERO_X, 6),      OP(0xDE, DEC, ABSOLUTE_X, 7),
    OP(0xCA, DEX, IMPLIED, 2),     OP(0x88, DEY, IMPLIED, 2),     OP(0x41, EOR, INDIRECT_X, 6),
    OP(0x45, EOR, ZERO, 3),        OP(0x49, EOR, IMMEDIATE, 2),   OP(0x4D, EOR, ABSOLUTE, 4),
    OP(0x51, EOR, INDIRECT_Y, 5),  OP(0x55, EOR, ZERO_X, 4),      OP(0x59, EOR, ABSOLUTE_Y, 4),
    OP(0x5D, EOR, ABSOLUTE_X, 4),  OP(0xE6, INC, ZERO, 5),        OP(0xEE, INC, ABSOLUTE, 6),
    OP(0xF6, INC, ZERO_X, 6),      OP(0xFE, INC, ABSOLUTE_X, 7),  OP(0xE8, INX, IMPLIED, 2),
    OP(0xC8, INY, IMPLIED, 2),     OP(0x4C, JMP, ABSOLUTE, 3),    OP(0x6C, JMP, INDIRECT, 5),
    OP(0x20, JSR, ABSOLUTE, 6),    OP(0xA1, LDA, INDIRECT_X, 6),  OP(0xA5, LDA, ZERO, 3),
    OP(0xA9, LDA, IMMEDIATE, 2),   OP(0xAD, LDA, ABSOLUTE, 4),    OP(0xB1, LDA, INDIRECT_Y, 5),
    OP(0xB5, LDA, ZERO_X, 4),      OP(0xB9, LDA, ABSOLUTE_Y, 4),  OP(0xBD, LDA, ABSOLUTE_X, 4),
    OP(0xA2, LDX, IMMEDIATE, 2),   OP(0xA6, LDX, ZERO, 3),        OP(0xAE, LDX, ABSOLUTE, 4),
    OP(0xB6, LDX, ZERO_Y, 4),      OP(0xBE, LDX, ABSOLUTE_Y, 4),  OP(0xA0, LDY, IMMEDIATE, 2),
    OP(0xA4, LDY, ZERO, 3),        OP(0xAC, LDY, ABSOLUTE, 4),    OP(0xB4, LDY, ZERO_X, 4),
    OP(0xBC, LDY, ABSOLUTE_X, 4),  OP(0x46, LSR, ZERO, 5),        OP(0x4A, LSR, IMPLIED, 2),
    OP(0x4E, LSR, ABSOLUTE, 6),    OP(0x56, LSR, ZERO_X, 6),      OP(0x5E, LSR, ABSOLUTE_X, 7),
    OP(0xEA, NOP, IMPLIED, 2),     OP(0x01, ORA, INDIRECT_X, 6),  OP(0x05, ORA, ZERO, 3),
    OP(0x09, ORA, IMMEDIATE, 2),   OP(0x0D, ORA, ABSOLUTE, 4),    OP(0x11, ORA, INDIRECT_Y, 5),
    OP(0x15, ORA, ZERO_X, 4),      OP(0x19, ORA, ABSOLUTE_Y, 4),  OP(0x1D, ORA, ABSOLUTE_X, 4),
    OP(0x48, PHA, IMPLIED, 3),     OP(0x08, PHP, IMPLIED, 3),     OP(0x68, PLA, IMPLIED, 4),
    OP(0x28, PLP, IMPLIED, 4),     OP(0x26, ROL, ZERO, 5),        OP(0x2A, ROL, IMPLIED, 2),
    OP(0x2E, ROL, ABSOLUTE, 6),    OP(0x36, ROL, ZERO_X, 6),      OP(0x3E, ROL, ABSOLUTE_X, 7),
    OP(0x66, ROR, ZERO, 5),        OP(0x6A, ROR, IMPLIED, 2),     OP(0x6E, ROR, ABSOLUTE, 6),
    OP(0x76, ROR, ZERO_X, 6),      OP(0x7E, ROR, ABSOLUTE_X, 7),  OP(0x40, RTI, IMPLIED, 6),
    OP(0x60, RTS, IMPLIED, 6),     OP(0xE1, SBC, INDIRECT_X, 6),  OP(0xE5, SBC, ZERO, 3),
    OP(0xE9, SBC, IMMEDIATE, 2),   OP(0xED, SBC, ABSOLUTE, 4),    OP(0xF1, SBC, INDIRECT_Y, 5),
    OP(0xF5, SBC, ZERO_X, 4),      OP(0xF9, SBC, ABSOLUTE_Y, 4),  OP(0xFD, SBC, ABSOLUTE_X, 4),
    OP(0x38, SEC, IMPLIED, 2),     OP(0xF8, SED, IMPLIED, 2),     OP(0x78, SEI, IMPLIED, 2),
    OP(0x81, STA, INDIRECT_X, 6),  OP(0x85, STA, ZERO, 3),        OP(0x8D, STA, ABSOLUTE, 4),
    OP(0x91, STA, INDIRECT_Y, 6),  OP(0x95, STA, ZERO_X, 4),      OP(0x99, STA, ABSOLUTE_Y, 5),
    OP(0x9D, STA, ABSOLUTE_X, 5),  OP(0x86, STX, ZERO, 3),        OP(0x8E, STX, ABSOLUTE, 4),
    OP(0x96, STX, ZERO_Y, 4),      OP(0x84, STY, ZERO, 3),        OP(0x8C, STY, ABSOLUTE, 4),
    OP(0x94, STY, ZERO_X, 4),      OP(0xAA, TAX, IMPLIED, 2),     OP(0xA8, TAY, IMPLIED, 2),
    OP(0xBA, TSX, IMPLIED, 2),     OP(0x8A, TXA, IMPLIED, 2),     OP(0x9A, TXS, IMPLIED, 2),
    OP(0x98, TYA, IMPLIED, 2),
};
// clang-format on

const char *m6502_mnemonic(m6502_operation operation)
{
#define SPELL(name) #name,
    static const char mnemonics[][4] = {"", M6502_OPERATIONS(SPELL)};
    return mnemonics[operation];
}

int m6502_find_opcode(m6502_operation operation, m6502_mode mode)
{
    for (int code = 0; code < M6502_OPCODE_COUNT; code++) {
        if (m6502_opcodes[code].operation == operation && m6502_opcodes[code].mode == mode)
            return code;
    }
    return -1;
}

int m6502_length(m6502_mode mode)
{
    if (mode == M6502_IMPLIED)
        return 1;
    return mode < M6502_ABSOLUTE ? 2 : 3;
}

bool m6502_writes_operand(m6502_operation operation)
{
    switch (operation) {
    case M6502_STA:
    case M6502_STX:
    case M6502_STY:
    case M6502_ASL:
    case M6502_LSR:
    case M6502_ROL:
    case M6502_ROR:
    case M6502_INC:
    case M6502_DEC:
        return true;
    default:
        return false;
    }
}
