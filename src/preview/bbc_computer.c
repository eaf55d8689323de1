#include "preview/bbc_computer.h"

#include "base/endian.h"
#include "preview/garbage6502.h"

enum {
    ROM_SELECT_COPY = 0xF4,
    EVNTV = 0x0220,
    CENTISECONDS = 0x02A0,
    OSBYTE = 0xFFF4,
    EVENT_VSYNC = 4,
    EVENT_TIMER = 5,
    ROM_SELECT = 0xFE30,
    SYSTEM_VIA = 0xFE40,
    SYSTEM_VIA_END = 0xFE60,
    VIA_REGISTERS = 16,
    RTS = 0x60,
    ENTRY_BYTES = 3,
    LONGEST_CALL = 2 * BBC_CPU_HERTZ, // catching up on 255 ticks fits
};

// The VIA runs at 1 MHz, and holds the CPU until its own cycle is over.
static bool reach_via(bbc_computer *computer, uint16_t address)
{
    if (address < SYSTEM_VIA || address >= SYSTEM_VIA_END)
        return false;
    computer->cpu.cycles += 1 + computer->cpu.cycles % 2;
    return true;
}

static uint8_t read_bus(void *context, uint16_t address)
{
    bbc_computer *computer = context;
    const machine_file *paged = &computer->sideways[computer->rom];
    if ((uint32_t)(address - BBC_SIDEWAYS) < paged->size)
        return paged->bytes[address - BBC_SIDEWAYS];
    return reach_via(computer, address) ? bbc_bus_read(&computer->bus, address % VIA_REGISTERS)
                                        : computer->memory[address];
}

static void write_bus(void *context, uint16_t address, uint8_t value)
{
    bbc_computer *computer = context;
    if (reach_via(computer, address))
        bbc_bus_write(&computer->bus, computer->cpu.cycles, address % VIA_REGISTERS, value);
    else if (address == ROM_SELECT)
        computer->rom = value % BBC_SIDEWAYS_ROMS;
    else
        computer->memory[address] = value;
}

// Only a driver that works without the operating system can find the latch's pins as inputs.
static void leave_garbage(bbc_computer *computer, bool has_os)
{
    uint32_t seed = computer->seed;
    garbage_fill(computer->memory, sizeof computer->memory, &seed);
    garbage_in_registers(&computer->cpu, &seed);
    computer->memory[ROM_SELECT_COPY] = computer->rom = BBC_SIDEWAYS_ROMS - 1;
    computer->bus.port_a = garbage_byte(&seed);
    computer->bus.direction_a = garbage_byte(&seed);
    computer->bus.port_b = UINT8_MAX;
    computer->bus.direction_b = has_os ? BBC_LATCH_PINS : 0;
    computer->bus.latch = BBC_LATCH_SOUND_OFF;
}

void bbc_computer_run(bbc_computer *computer, uint32_t address)
{
    if (!computer->has_crashed)
        computer->has_crashed = !m6502_call(&computer->cpu, (uint16_t)address, LONGEST_CALL);
}

bool bbc_computer_boot(bbc_computer *computer, const bbc_program *program)
{
    if (program->code.size > sizeof computer->memory - program->origin)
        return false;
    computer->program = *program;
    m6502_init(&computer->cpu, (m6502_bus){read_bus, write_bus, computer});
    leave_garbage(computer, program->update != BBC_UPDATE_MANUAL);
    for (uint32_t i = 0; i < program->code.size; i++)
        computer->memory[program->origin + i] = program->code.bytes[i];
    computer->memory[OSBYTE] = RTS;
    write_le16(&computer->memory[EVNTV], OSBYTE);
    return bbc_computer_call(computer, (bbc_call){.entry = BBC_INSTALL});
}

bool bbc_computer_call(bbc_computer *computer, bbc_call call)
{
    const bbc_program *program = &computer->program;
    uint32_t address = call.entry < BBC_JUMP_TABLE_ENTRIES
                           ? program->origin + ENTRY_BYTES * call.entry
                           : program->extras.addresses[call.entry - BBC_JUMP_TABLE_ENTRIES];
    if (!address)
        return false;
    computer->cpu.a = call.a;
    computer->cpu.x = call.x;
    computer->cpu.y = call.y;
    bbc_computer_run(computer, address);
    return !computer->has_crashed && !(computer->cpu.p & M6502_CARRY);
}

bool bbc_computer_load_bank(bbc_computer *computer, machine_file file, unsigned rom)
{
    uint64_t cycles = computer->cpu.cycles;
    computer->sideways[rom] = file;
    bool is_loaded = bbc_computer_call(
        computer, (bbc_call){.entry = BBC_LOAD_BANK, .a = (uint8_t)rom, .y = BBC_SIDEWAYS >> 8});
    computer->cpu.cycles = cycles;
    return is_loaded;
}

void bbc_computer_update(bbc_computer *computer, bool polling)
{
    bbc_update update = computer->program.update;
    if (update == BBC_UPDATE_TIMER || update == BBC_UPDATE_VSYNC) {
        computer->cpu.a = update == BBC_UPDATE_TIMER ? EVENT_TIMER : EVENT_VSYNC;
        bbc_computer_run(computer, read_le16(&computer->memory[EVNTV]));
        return;
    }
    computer->memory[CENTISECONDS]++;
    if (polling || update == BBC_UPDATE_MANUAL)
        bbc_computer_call(computer, (bbc_call){.entry = BBC_UPDATE});
}
