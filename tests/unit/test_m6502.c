// The 6502 core's timing, arithmetic and interrupts. tests/vcs compares its timing with MAME's.
#include "support/unit.h"

#include <string.h>

#include "chips/m6502.h"
#include "chips/m6502_opcodes.h"

enum { START = 0x0200, HANDLER = 0x0300 };

typedef struct computer {
    m6502 cpu;
    uint8_t memory[0x10000];
} computer;

static uint8_t read_memory(void *context, uint16_t address)
{
    return ((computer *)context)->memory[address];
}

static void write_memory(void *context, uint16_t address, uint8_t value)
{
    ((computer *)context)->memory[address] = value;
}

static m6502 *load(computer *machine, const uint8_t *program, size_t size)
{
    memset(machine->memory, 0, sizeof machine->memory);
    memcpy(machine->memory + START, program, size);
    machine->memory[M6502_IRQ_VECTOR + 1] = HANDLER >> 8;
    m6502_init(&machine->cpu, (m6502_bus){read_memory, write_memory, machine});
    machine->cpu.pc = START;
    return &machine->cpu;
}

#define LOAD(machine, ...) load(machine, (uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__})

TEST(bus_accesses_add_up_to_the_documented_cycles)
{
    computer machine;
    for (int code = 0; code < M6502_OPCODE_COUNT; code++) {
        m6502_opcode opcode = m6502_opcodes[code];
        for (int crossing = 0; crossing <= 1 && opcode.operation; crossing++) {
            m6502 *cpu = LOAD(&machine, (uint8_t)code, 0xF0, 0x10);
            machine.memory[0xF0] = 0xF0;
            cpu->x = cpu->y = crossing ? 0x20 : 0;
            bool branch = opcode.mode == M6502_RELATIVE;
            if (branch && m6502_branches_if_set((uint8_t)code) == crossing)
                cpu->p |= m6502_branch_flag((uint8_t)code);
            bool indexed = opcode.mode == M6502_ABSOLUTE_X || opcode.mode == M6502_ABSOLUTE_Y ||
                           opcode.mode == M6502_INDIRECT_Y;
            int extra = branch ? 2 : indexed && !m6502_writes_operand(opcode.operation);
            m6502_step(cpu);
            assert_int_equal(cpu->cycles, opcode.cycles + crossing * extra);
        }
    }
}

static uint8_t bcd(int number)
{
    return (uint8_t)(number / 10 << 4 | number % 10);
}

TEST(decimal_mode_adds_and_subtracts_every_pair)
{
    computer machine;
    m6502 *cpu = LOAD(&machine, 0x65, 0x00, 0xE5, 0x00); // ADC $00, SBC $00
    for (int i = 0; i < 100 * 100 * 2; i++) {
        int left = i % 100, right = i / 100 % 100, carry = i / 10000;
        int expected[] = {left + right + carry, 100 + left - right - !carry};
        machine.memory[0] = bcd(right);
        cpu->pc = START;
        for (int step = 0; step < 2; step++) {
            cpu->a = bcd(left);
            cpu->p = (uint8_t)(M6502_DECIMAL | carry);
            m6502_step(cpu);
            assert_int_equal(cpu->a, bcd(expected[step] % 100));
            assert_int_equal(cpu->p & M6502_CARRY, expected[step] / 100);
        }
    }
}

TEST(signed_overflow_sets_v)
{
    computer machine;
    m6502 *cpu = LOAD(&machine, 0xA9, 0x7F, 0x69, 0x01, 0x60); // LDA #$7F, ADC #1, RTS
    cpu->pc = 0;
    assert_true(m6502_call(cpu, START, 100));
    assert_int_equal(cpu->cycles, 16);
    assert_int_equal(cpu->p & (M6502_OVERFLOW | M6502_CARRY), M6502_OVERFLOW);
}

TEST(an_interrupt_waits_one_instruction_after_cli)
{
    computer machine;
    m6502 *cpu = LOAD(&machine, 0x58, 0xE8, 0xE8); // CLI, INX, INX
    machine.memory[HANDLER] = 0x40;                // RTI
    cpu->irq = true;
    for (int i = 0; i < 3; i++)
        m6502_step(cpu);
    assert_int_equal(cpu->pc, HANDLER);
    assert_int_equal(cpu->x, 1);
    assert_int_equal(cpu->cycles, 2 + 2 + 7);
    assert_int_equal(machine.memory[0x1FD] & M6502_BREAK, 0);
    m6502_step(cpu);
    assert_int_equal(cpu->pc, START + 2);
}

TEST(a_call_fails_on_a_jam_or_an_endless_loop)
{
    computer machine;
    assert_false(m6502_call(LOAD(&machine, 0x02), START, 100));
    assert_true(machine.cpu.jammed);
    assert_false(m6502_call(LOAD(&machine, 0x4C, 0x00, 0x02), START, 100));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bus_accesses_add_up_to_the_documented_cycles),
        cmocka_unit_test(decimal_mode_adds_and_subtracts_every_pair),
        cmocka_unit_test(signed_overflow_sets_v),
        cmocka_unit_test(an_interrupt_waits_one_instruction_after_cli),
        cmocka_unit_test(a_call_fails_on_a_jam_or_an_endless_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
