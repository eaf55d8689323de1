// An NMOS 6502. Every cycle is one bus access, dummy reads and writes included, so a device sees
// each access at its true time.
//
// Left out: undocumented opcodes (they jam the core), NMI, RDY and the SO pin. IRQ is sampled
// between instructions, where the chip samples it one cycle earlier.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    M6502_CARRY = 0x01,
    M6502_ZERO_FLAG = 0x02,
    M6502_NO_IRQ = 0x04,
    M6502_DECIMAL = 0x08,
    M6502_BREAK = 0x10,
    M6502_ALWAYS_SET = 0x20,
    M6502_OVERFLOW = 0x40,
    M6502_NEGATIVE = 0x80,
};

enum { M6502_STACK = 0x0100, M6502_IRQ_VECTOR = 0xFFFE };

// Inside a callback `cycles` counts the cycles before this access. A slow device may add to it.
typedef struct m6502_bus {
    uint8_t (*read)(void *context, uint16_t address);
    void (*write)(void *context, uint16_t address, uint8_t value);
    void *context;
} m6502_bus;

typedef struct m6502 {
    m6502_bus bus;
    uint64_t cycles;
    uint16_t pc;
    uint8_t a, x, y, s, p;
    bool irq;        // the IRQ line, true while a device holds it low; the owner sets it
    bool irq_masked; // the I flag as last polled: CLI, SEI and PLP act one instruction late
    bool jammed;     // met an undocumented opcode, at pc
} m6502;

// Clears the registers, with S at $FF and interrupts disabled. Makes no bus access.
void m6502_init(m6502 *cpu, m6502_bus bus);

// Runs one instruction or one interrupt entry. A jammed core spends one cycle.
void m6502_step(m6502 *cpu);

// Runs a routine as a JSR would, with its 6 cycles, and leaves pc as it was. False if the routine
// jams or outlasts `cycle_limit`.
bool m6502_call(m6502 *cpu, uint16_t address, uint32_t cycle_limit);

// The flag that a branch opcode tests, and which way.
static inline uint8_t m6502_branch_flag(uint8_t opcode)
{
    static const uint8_t flags[] = {M6502_NEGATIVE, M6502_OVERFLOW, M6502_CARRY, M6502_ZERO_FLAG};
    return flags[opcode >> 6];
}

static inline bool m6502_branches_if_set(uint8_t opcode)
{
    return opcode >> 5 & 1;
}
