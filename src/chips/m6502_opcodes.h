// The 151 documented NMOS 6502 instructions, shared by the core, the assembler and the cycle bound.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// clang-format off
#define M6502_OPERATIONS(X) \
    X(ADC) X(AND) X(ASL) X(BCC) X(BCS) X(BEQ) X(BIT) X(BMI) X(BNE) X(BPL) X(BRK) X(BVC) X(BVS) \
    X(CLC) X(CLD) X(CLI) X(CLV) X(CMP) X(CPX) X(CPY) X(DEC) X(DEX) X(DEY) X(EOR) X(INC) X(INX) \
    X(INY) X(JMP) X(JSR) X(LDA) X(LDX) X(LDY) X(LSR) X(NOP) X(ORA) X(PHA) X(PHP) X(PLA) X(PLP) \
    X(ROL) X(ROR) X(RTI) X(RTS) X(SBC) X(SEC) X(SED) X(SEI) X(STA) X(STX) X(STY) X(TAX) X(TAY) \
    X(TSX) X(TXA) X(TXS) X(TYA)

typedef enum m6502_operation {
    M6502_UNDOCUMENTED,
#define M6502_ENUMERATE(name) M6502_##name,
    M6502_OPERATIONS(M6502_ENUMERATE)
#undef M6502_ENUMERATE
    M6502_OPERATION_COUNT
} m6502_operation;
// clang-format on

typedef enum m6502_mode {
    M6502_IMPLIED, // also the accumulator forms of the shifts
    M6502_IMMEDIATE,
    M6502_RELATIVE,
    M6502_ZERO,
    M6502_ZERO_X,
    M6502_ZERO_Y,
    M6502_INDIRECT_X,
    M6502_INDIRECT_Y,
    M6502_ABSOLUTE,
    M6502_ABSOLUTE_X,
    M6502_ABSOLUTE_Y,
    M6502_INDIRECT,
} m6502_mode;

typedef struct m6502_opcode {
    uint8_t operation; // an m6502_operation
    uint8_t mode;      // an m6502_mode
    uint8_t cycles;    // with no page crossed and no branch taken
} m6502_opcode;

enum { M6502_OPCODE_COUNT = 256, M6502_PAGE_SIZE = 256 };

extern const m6502_opcode m6502_opcodes[M6502_OPCODE_COUNT];

// Upper case; empty for M6502_UNDOCUMENTED.
const char *m6502_mnemonic(m6502_operation operation);

// The opcode byte, or -1 where the operation has no such mode.
int m6502_find_opcode(m6502_operation operation, m6502_mode mode);

// Bytes in an instruction, its opcode included.
int m6502_length(m6502_mode mode);

// Stores and read-modify-writes. Indexed, these always take the page-crossing cycle.
bool m6502_writes_operand(m6502_operation operation);
