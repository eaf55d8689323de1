#include "chips/m6502.h"

#include "chips/m6502_opcodes.h"

enum { PAGE_MASK = 0xFF00, JSR_FETCH_CYCLES = 4 };

static uint8_t read_byte(m6502 *cpu, uint16_t address)
{
    uint8_t value = cpu->bus.read(cpu->bus.context, address);
    cpu->cycles++;
    return value;
}

static void write_byte(m6502 *cpu, uint16_t address, uint8_t value)
{
    cpu->bus.write(cpu->bus.context, address, value);
    cpu->cycles++;
}

// The chip does not carry into the high byte of a pointer's address.
static uint16_t read_pointer(m6502 *cpu, uint16_t address)
{
    uint8_t low = read_byte(cpu, address);
    return (uint16_t)(low | read_byte(cpu, (address & PAGE_MASK) | (uint8_t)(address + 1)) << 8);
}

static uint8_t fetch(m6502 *cpu)
{
    return read_byte(cpu, cpu->pc++);
}

static uint16_t fetch_address(m6502 *cpu)
{
    uint8_t low = fetch(cpu);
    return (uint16_t)(low | fetch(cpu) << 8);
}

static void push(m6502 *cpu, uint8_t value)
{
    write_byte(cpu, M6502_STACK | cpu->s--, value);
}

static void push_address(m6502 *cpu, uint16_t address)
{
    push(cpu, (uint8_t)(address >> 8));
    push(cpu, (uint8_t)address);
}

static void touch_stack(m6502 *cpu)
{
    read_byte(cpu, M6502_STACK | cpu->s);
}

static uint8_t pull(m6502 *cpu)
{
    return read_byte(cpu, M6502_STACK | ++cpu->s);
}

static uint16_t pull_address(m6502 *cpu)
{
    uint8_t low = pull(cpu);
    return (uint16_t)(low | pull(cpu) << 8);
}

static void pull_flags(m6502 *cpu)
{
    touch_stack(cpu);
    cpu->p = (pull(cpu) & ~M6502_BREAK) | M6502_ALWAYS_SET;
}

static void set_flag(m6502 *cpu, uint8_t flag, bool on)
{
    cpu->p = on ? cpu->p | flag : cpu->p & ~flag;
}

// Sets N and Z from the value's low byte, and returns that byte.
static uint8_t result(m6502 *cpu, int value)
{
    set_flag(cpu, M6502_ZERO_FLAG, (uint8_t)value == 0);
    set_flag(cpu, M6502_NEGATIVE, value & M6502_NEGATIVE);
    return (uint8_t)value;
}

static uint16_t index_zero_page(m6502 *cpu, uint8_t index)
{
    uint8_t base = fetch(cpu);
    read_byte(cpu, base);
    return (uint8_t)(base + index);
}

static uint16_t index_absolute(m6502 *cpu, uint16_t base, uint8_t index, m6502_opcode opcode)
{
    uint16_t address = base + index;
    if ((address ^ base) & PAGE_MASK || m6502_writes_operand(opcode.operation))
        read_byte(cpu, (base & PAGE_MASK) | (uint8_t)address);
    return address;
}

static uint16_t operand_address(m6502 *cpu, m6502_opcode opcode)
{
    switch (opcode.mode) {
    case M6502_ZERO:
        return fetch(cpu);
    case M6502_ZERO_X:
        return index_zero_page(cpu, cpu->x);
    case M6502_ZERO_Y:
        return index_zero_page(cpu, cpu->y);
    case M6502_ABSOLUTE:
        return fetch_address(cpu);
    case M6502_ABSOLUTE_X:
        return index_absolute(cpu, fetch_address(cpu), cpu->x, opcode);
    case M6502_ABSOLUTE_Y:
        return index_absolute(cpu, fetch_address(cpu), cpu->y, opcode);
    case M6502_INDIRECT:
        return read_pointer(cpu, fetch_address(cpu));
    case M6502_INDIRECT_X:
        return read_pointer(cpu, index_zero_page(cpu, cpu->x));
    case M6502_INDIRECT_Y:
        return index_absolute(cpu, read_pointer(cpu, fetch(cpu)), cpu->y, opcode);
    default:
        return cpu->pc++;
    }
}

static void add_binary(m6502 *cpu, uint8_t value)
{
    int sum = cpu->a + value + (cpu->p & M6502_CARRY);
    set_flag(cpu, M6502_CARRY, sum > UINT8_MAX);
    set_flag(cpu, M6502_OVERFLOW, (cpu->a ^ sum) & (value ^ sum) & M6502_NEGATIVE);
    cpu->a = result(cpu, sum);
}

// Z comes from the binary sum, and N and V from the sum before its high digit is adjusted.
static void add_decimal(m6502 *cpu, uint8_t value)
{
    int carry = cpu->p & M6502_CARRY;
    int low = (cpu->a & 0x0F) + (value & 0x0F) + carry;
    if (low > 9)
        low = ((low + 6) & 0x0F) + 0x10;
    int sum = (cpu->a & 0xF0) + (value & 0xF0) + low;
    set_flag(cpu, M6502_ZERO_FLAG, (uint8_t)(cpu->a + value + carry) == 0);
    set_flag(cpu, M6502_NEGATIVE, sum & M6502_NEGATIVE);
    set_flag(cpu, M6502_OVERFLOW, (cpu->a ^ sum) & (value ^ sum) & M6502_NEGATIVE);
    if (sum >= 0xA0)
        sum += 0x60;
    set_flag(cpu, M6502_CARRY, sum > UINT8_MAX);
    cpu->a = (uint8_t)sum;
}

static void add(m6502 *cpu, uint8_t value)
{
    if (cpu->p & M6502_DECIMAL)
        add_decimal(cpu, value);
    else
        add_binary(cpu, value);
}

// The flags are those of the binary subtraction in both modes.
static void subtract(m6502 *cpu, uint8_t value)
{
    int low = (cpu->a & 0x0F) - (value & 0x0F) + (cpu->p & M6502_CARRY) - 1;
    if (low < 0)
        low = ((low - 6) & 0x0F) - 0x10;
    int decimal = (cpu->a & 0xF0) - (value & 0xF0) + low;
    add_binary(cpu, (uint8_t)~value);
    if (cpu->p & M6502_DECIMAL)
        cpu->a = (uint8_t)(decimal < 0 ? decimal - 0x60 : decimal);
}

static void compare(m6502 *cpu, uint8_t held, uint8_t value)
{
    set_flag(cpu, M6502_CARRY, held >= value);
    result(cpu, held - value);
}

static void test_bits(m6502 *cpu, uint8_t value)
{
    set_flag(cpu, M6502_ZERO_FLAG, !(cpu->a & value));
    set_flag(cpu, M6502_OVERFLOW, value & M6502_OVERFLOW);
    set_flag(cpu, M6502_NEGATIVE, value & M6502_NEGATIVE);
}

static uint8_t modify(m6502 *cpu, m6502_operation operation, uint8_t value)
{
    if (operation == M6502_INC || operation == M6502_DEC)
        return result(cpu, operation == M6502_INC ? value + 1 : value - 1);
    bool rotates = operation == M6502_ROL || operation == M6502_ROR;
    bool left = operation == M6502_ROL || operation == M6502_ASL;
    int incoming = rotates && cpu->p & M6502_CARRY;
    set_flag(cpu, M6502_CARRY, left ? value >> 7 : value & 1);
    return result(cpu, left ? value << 1 | incoming : value >> 1 | incoming << 7);
}

static void run_read(m6502 *cpu, m6502_operation operation, uint8_t value)
{
    switch (operation) {
    case M6502_LDA:
        cpu->a = result(cpu, value);
        break;
    case M6502_LDX:
        cpu->x = result(cpu, value);
        break;
    case M6502_LDY:
        cpu->y = result(cpu, value);
        break;
    case M6502_AND:
        cpu->a = result(cpu, cpu->a & value);
        break;
    case M6502_ORA:
        cpu->a = result(cpu, cpu->a | value);
        break;
    case M6502_EOR:
        cpu->a = result(cpu, cpu->a ^ value);
        break;
    case M6502_ADC:
        add(cpu, value);
        break;
    case M6502_SBC:
        subtract(cpu, value);
        break;
    case M6502_CMP:
        compare(cpu, cpu->a, value);
        break;
    case M6502_CPX:
        compare(cpu, cpu->x, value);
        break;
    case M6502_CPY:
        compare(cpu, cpu->y, value);
        break;
    default:
        test_bits(cpu, value);
        break;
    }
}

static void run_write(m6502 *cpu, m6502_operation operation, uint16_t address)
{
    switch (operation) {
    case M6502_STA:
        write_byte(cpu, address, cpu->a);
        break;
    case M6502_STX:
        write_byte(cpu, address, cpu->x);
        break;
    case M6502_STY:
        write_byte(cpu, address, cpu->y);
        break;
    default: {
        uint8_t value = read_byte(cpu, address);
        write_byte(cpu, address, value);
        write_byte(cpu, address, modify(cpu, operation, value));
    }
    }
}

static void interrupt(m6502 *cpu, uint8_t pushed_flags)
{
    push_address(cpu, cpu->pc);
    push(cpu, pushed_flags);
    cpu->p |= M6502_NO_IRQ;
    cpu->irq_masked = true;
    cpu->pc = read_pointer(cpu, M6502_IRQ_VECTOR);
}

static void run_stack(m6502 *cpu, m6502_operation operation)
{
    switch (operation) {
    case M6502_PHA:
        push(cpu, cpu->a);
        break;
    case M6502_PHP:
        push(cpu, cpu->p | M6502_BREAK);
        break;
    case M6502_PLP:
        pull_flags(cpu);
        break;
    case M6502_PLA:
        touch_stack(cpu);
        cpu->a = result(cpu, pull(cpu));
        break;
    case M6502_RTS:
        touch_stack(cpu);
        cpu->pc = pull_address(cpu);
        fetch(cpu);
        break;
    case M6502_RTI:
        pull_flags(cpu);
        cpu->irq_masked = cpu->p & M6502_NO_IRQ;
        cpu->pc = pull_address(cpu);
        break;
    default: // BRK
        cpu->pc++;
        interrupt(cpu, cpu->p | M6502_BREAK);
    }
}

static void run_implied(m6502 *cpu, m6502_operation operation)
{
    read_byte(cpu, cpu->pc);
    switch (operation) {
    case M6502_CLC:
        cpu->p &= ~M6502_CARRY;
        break;
    case M6502_CLD:
        cpu->p &= ~M6502_DECIMAL;
        break;
    case M6502_CLI:
        cpu->p &= ~M6502_NO_IRQ;
        break;
    case M6502_CLV:
        cpu->p &= ~M6502_OVERFLOW;
        break;
    case M6502_SEC:
        cpu->p |= M6502_CARRY;
        break;
    case M6502_SED:
        cpu->p |= M6502_DECIMAL;
        break;
    case M6502_SEI:
        cpu->p |= M6502_NO_IRQ;
        break;
    case M6502_DEX:
        cpu->x = result(cpu, cpu->x - 1);
        break;
    case M6502_DEY:
        cpu->y = result(cpu, cpu->y - 1);
        break;
    case M6502_INX:
        cpu->x = result(cpu, cpu->x + 1);
        break;
    case M6502_INY:
        cpu->y = result(cpu, cpu->y + 1);
        break;
    case M6502_TAX:
        cpu->x = result(cpu, cpu->a);
        break;
    case M6502_TAY:
        cpu->y = result(cpu, cpu->a);
        break;
    case M6502_TSX:
        cpu->x = result(cpu, cpu->s);
        break;
    case M6502_TXA:
        cpu->a = result(cpu, cpu->x);
        break;
    case M6502_TYA:
        cpu->a = result(cpu, cpu->y);
        break;
    case M6502_TXS:
        cpu->s = cpu->x;
        break;
    case M6502_NOP:
        break;
    case M6502_ASL:
    case M6502_LSR:
    case M6502_ROL:
    case M6502_ROR:
        cpu->a = modify(cpu, operation, cpu->a);
        break;
    default:
        run_stack(cpu, operation);
    }
}

static void run_branch(m6502 *cpu, uint8_t code)
{
    int8_t offset = (int8_t)fetch(cpu);
    if (((cpu->p & m6502_branch_flag(code)) != 0) != m6502_branches_if_set(code))
        return;
    uint16_t target = (uint16_t)(cpu->pc + offset);
    read_byte(cpu, cpu->pc);
    if ((target ^ cpu->pc) & PAGE_MASK)
        read_byte(cpu, (cpu->pc & PAGE_MASK) | (uint8_t)target);
    cpu->pc = target;
}

static void run_subroutine_call(m6502 *cpu)
{
    uint8_t low = fetch(cpu);
    touch_stack(cpu);
    push_address(cpu, cpu->pc);
    cpu->pc = (uint16_t)(low | read_byte(cpu, cpu->pc) << 8);
}

static void run_instruction(m6502 *cpu, uint8_t code)
{
    m6502_opcode opcode = m6502_opcodes[code];
    if (opcode.operation == M6502_UNDOCUMENTED) {
        cpu->pc--;
        cpu->jammed = true;
    } else if (opcode.mode == M6502_IMPLIED) {
        run_implied(cpu, opcode.operation);
    } else if (opcode.mode == M6502_RELATIVE) {
        run_branch(cpu, code);
    } else if (opcode.operation == M6502_JSR) {
        run_subroutine_call(cpu);
    } else if (opcode.operation == M6502_JMP) {
        cpu->pc = operand_address(cpu, opcode);
    } else if (m6502_writes_operand(opcode.operation)) {
        run_write(cpu, opcode.operation, operand_address(cpu, opcode));
    } else {
        run_read(cpu, opcode.operation, read_byte(cpu, operand_address(cpu, opcode)));
    }
}

void m6502_init(m6502 *cpu, m6502_bus bus)
{
    *cpu = (m6502){.bus = bus, .s = 0xFF, .p = M6502_ALWAYS_SET | M6502_NO_IRQ, .irq_masked = true};
}

void m6502_step(m6502 *cpu)
{
    if (cpu->jammed) {
        cpu->cycles++;
    } else if (cpu->irq && !cpu->irq_masked) {
        read_byte(cpu, cpu->pc);
        read_byte(cpu, cpu->pc);
        interrupt(cpu, cpu->p);
    } else {
        cpu->irq_masked = cpu->p & M6502_NO_IRQ;
        run_instruction(cpu, fetch(cpu));
    }
}

// Does what `JSR address` at pc would, in its 6 cycles, except that RTS comes back to pc itself.
static void enter(m6502 *cpu, uint16_t address)
{
    cpu->cycles += JSR_FETCH_CYCLES;
    push_address(cpu, cpu->pc - 1);
    cpu->pc = address;
}

bool m6502_call(m6502 *cpu, uint16_t address, uint32_t cycle_limit)
{
    uint16_t caller = cpu->pc;
    uint8_t depth = cpu->s;
    uint64_t deadline = cpu->cycles + cycle_limit;
    enter(cpu, address);
    while (cpu->pc != caller || cpu->s != depth) {
        if (cpu->jammed || cpu->cycles >= deadline)
            return false;
        m6502_step(cpu);
    }
    return true;
}
