#include "preview/bbc_computer.h"

#include "base/endian.h"

enum {
    EVNTV = 0x0220,
    CENTISECONDS = 0x02A0,
    OSBYTE = 0xFFF4,
    EVENT_VSYNC = 4,
    EVENT_TIMER = 5,
    VIA_LATCH = 0xFE40,
    VIA_DIRECTION = 0xFE43,
    VIA_END = 0xFE60,
    SOUND_WRITE_ON = 0,
    RTS = 0x60,
    ENTRY_BYTES = 3,
    LONGEST_CALL = 2 * BBC_CPU_HERTZ, // catching up on 255 ticks fits
};

// The VIA runs at 1 MHz, and holds the CPU until its own cycle is over.
static void wait_for_device(bbc_computer *computer, uint16_t address)
{
    if (address >= VIA_LATCH && address < VIA_END)
        computer->cpu.cycles += 1 + computer->cpu.cycles % 2;
}

static uint8_t read_bus(void *context, uint16_t address)
{
    bbc_computer *computer = context;
    wait_for_device(computer, address);
    return computer->memory[address];
}

static void write_bus(void *context, uint16_t address, uint8_t value)
{
    bbc_computer *computer = context;
    wait_for_device(computer, address);
    computer->memory[address] = value;
    if (address != VIA_LATCH || value != SOUND_WRITE_ON || !computer->hear)
        return;
    uint8_t floating_high = (uint8_t)~computer->memory[VIA_DIRECTION];
    computer->hear(computer->listener, computer->cpu.cycles,
                   computer->memory[BBC_SOUND_PORT] | floating_high);
}

static void run(bbc_computer *computer, uint32_t address)
{
    if (!computer->has_crashed)
        computer->has_crashed = !m6502_call(&computer->cpu, (uint16_t)address, LONGEST_CALL);
}

bool bbc_computer_boot(bbc_computer *computer, const bbc_program *program)
{
    if (program->code.size > sizeof computer->memory - program->origin)
        return false;
    computer->program = *program;
    for (uint32_t i = 0; i < program->code.size; i++)
        computer->memory[program->origin + i] = program->code.bytes[i];
    computer->memory[OSBYTE] = RTS;
    write_le16(&computer->memory[EVNTV], OSBYTE);
    m6502_init(&computer->cpu, (m6502_bus){read_bus, write_bus, computer});
    return bbc_computer_call(computer, (bbc_call){.entry = BBC_INSTALL});
}

bool bbc_computer_call(bbc_computer *computer, bbc_call call)
{
    computer->cpu.a = call.a;
    computer->cpu.y = call.y;
    run(computer, computer->program.origin + ENTRY_BYTES * call.entry);
    return !computer->has_crashed && !(computer->cpu.p & M6502_CARRY);
}

void bbc_computer_update(bbc_computer *computer, bool polling)
{
    bbc_update update = computer->program.update;
    if (update == BBC_UPDATE_TIMER || update == BBC_UPDATE_VSYNC) {
        computer->cpu.a = update == BBC_UPDATE_TIMER ? EVENT_TIMER : EVENT_VSYNC;
        run(computer, read_le16(&computer->memory[EVNTV]));
        return;
    }
    computer->memory[CENTISECONDS]++;
    if (polling || update == BBC_UPDATE_MANUAL)
        bbc_computer_call(computer, (bbc_call){.entry = BBC_UPDATE});
}
