// The preview's BBC Micro, with a User VIA's timer and a stand-in for the parts of the operating
// system that the self-check calls. jsbeeb is the judge of the real one.
#include "rig.h"

#include "asm6502/asm6502.h"
#include "base/endian.h"
#include "chips/sn76489.h"
#include "preview/bbc_computer.h"

#include <stdio.h>
#include <string.h>

enum { INTERVAL_TIMER = 0x29C, EVENTS_ENABLED = 0x2BF, CHANNEL_BUSY = 0x804 };
enum { OS_START = 0xFF00, OSWRCH = 0xFFEE, OSWORD = 0xFFF1, OSBYTE = 0xFFF4 };
enum { VIA_LATCH = 0xFE40, VIA_BUS = 0xFE4F, STOPWATCH_LOW = 0xFE68, STOPWATCH_HIGH = 0xFE69 };
enum { EVENT_VSYNC = 4, EVENT_TIMER = 5, NO_EVENT = 0, TIMER_BYTES = 5, EVENT_COUNT = 10 };
enum { KEYBOARD_ON = 3, KEYBOARD_OFF = 11, COLUMNS = 40, ROWS = 25, LONGEST_SECONDS = 60 };
enum { CATALOGUE_ENTRY = 0x108, FIRST_FILE = 0x200 };

// The rest of the operating system is C, which runs as the CPU reaches an RTS at its address.
static const char OS[] = "irq:    pha\n txa\n pha\n tya\n pha\n"
                         ".if CLEARS_DECIMAL\n cld\n .endif\n"
                         "        jsr choose_event\n jsr oseven\n"
                         "        pla\n tay\n pla\n tax\n pla\n rti\n"
                         "choose_event: rts\n"
                         "raise:  jmp ($220)\n"
                         ".res $FFBF-*\n"
                         "oseven: php\n sei\n pha\n lda $2BF,y\n beq @off\n tya\n jsr raise\n"
                         "@off:   pla\n plp\n rts\n"
                         ".res $FFEE-*\n"
                         ".repeat 16\n rts\n .endrepeat\n"
                         ".word irq\n";

// clang-format off
typedef enum fault {
    NONE, SLOW_RAM, FAST_CPU, SLOW_TICK, SIXTY_HERTZ, DEAF_SCAN, STUCK_LINE, KEYBOARD_LEFT_ON,
    EVENT_STAYS_ON, STAYS_DECIMAL, MOVED_TIMER, MOVED_CHANNELS, USES_ZERO_PAGE, NO_STOPWATCH,
    DEAD_CHANNEL, STUCK_VOLUME, SEGA_NOISE, WHOLE_PITCH, LOSES_BYTES,
} fault;
static const char *const FAULTS[] = {
    "none", "slow-ram", "fast-cpu", "slow-tick", "sixty-hertz", "deaf-scan", "stuck-line",
    "keyboard-left-on", "event-stays-on", "stays-decimal", "moved-timer", "moved-channels",
    "uses-zero-page", "no-stopwatch", "dead-channel", "stuck-volume", "sega-noise", "whole-pitch",
    "loses-bytes", NULL,
};
// clang-format on

typedef struct micro {
    rig *run;
    fault fault;
    bbc_computer computer;
    m6502_bus preview_bus;
    uint16_t choose_event;
    uint64_t next_tick, next_vsync; // in microseconds
    bool is_tick_due, is_vsync_due;
    unsigned note_ticks, scans;
    sn76489 chip;
    uint8_t held_byte;
    unsigned bytes_heard;
    char screen[ROWS * COLUMNS];
    unsigned cursor, command, parameters_left;
} micro;

static uint64_t microseconds(const micro *bbc)
{
    return bbc->computer.cpu.cycles / (bbc->fault == FAST_CPU ? 4 : 2);
}

static void render_until_now(micro *bbc)
{
    while (bbc->run->samples->len < microseconds(bbc) * MACHINE_RATE / G_USEC_PER_SEC) {
        sn76489_registers *registers = &bbc->chip.registers, written = *registers;
        if (bbc->fault == DEAD_CHANNEL)
            registers->attenuation[0] = SN76489_SILENT;
        if (bbc->fault == STUCK_VOLUME)
            registers->attenuation[1] |= 4;
        if (bbc->fault == SEGA_NOISE && registers->pitch[SN76489_NOISE] == 3)
            registers->pitch[2] = registers->pitch[2] * 16 / SN76489_NOISE_BITS;
        int16_t sample = sn76489_sample(&bbc->chip);
        g_array_append_val(bbc->run->samples, sample);
        *registers = written;
    }
}

static void hear(void *context, uint64_t cycle G_GNUC_UNUSED, uint8_t byte)
{
    micro *bbc = context;
    render_until_now(bbc);
    bool is_high_bits = byte < 0x80, is_low_bits = !is_high_bits && byte < 0xE0 && !(byte & 0x10);
    if (bbc->fault == LOSES_BYTES && is_high_bits && ++bbc->bytes_heard % 4 == 0)
        return;
    if (bbc->fault == WHOLE_PITCH && is_low_bits) {
        bbc->held_byte = byte;
        return;
    }
    if (bbc->fault == WHOLE_PITCH && is_high_bits)
        sn76489_write(&bbc->chip, bbc->held_byte);
    sn76489_write(&bbc->chip, byte);
}

static uint8_t read_bus(void *context, uint16_t address)
{
    micro *bbc = context;
    uint64_t *cycles = &bbc->computer.cpu.cycles;
    if (address == STOPWATCH_LOW || address == STOPWATCH_HIGH) {
        *cycles += 1 + *cycles % 2;
        uint64_t count = bbc->fault == NO_STOPWATCH ? 0 : -microseconds(bbc);
        return (uint8_t)(address == STOPWATCH_LOW ? count : count >> 8);
    }
    *cycles += bbc->fault == SLOW_RAM && address % 16 == 0;
    uint8_t value = bbc->preview_bus.read(&bbc->computer, address);
    return bbc->fault == STUCK_LINE && address == VIA_BUS ? value | 0x08 : value;
}

static void write_bus(void *context, uint16_t address, uint8_t value)
{
    micro *bbc = context;
    bbc->preview_bus.write(&bbc->computer, address, value);
}

static void choose_event(micro *bbc)
{
    uint8_t *memory = bbc->computer.memory, *event = &bbc->computer.cpu.y;
    if (bbc->is_vsync_due) {
        bbc->is_vsync_due = false;
        *event = EVENT_VSYNC;
        return;
    }
    bbc->is_tick_due = false;
    if (bbc->note_ticks && --bbc->note_ticks == 0)
        memory[CHANNEL_BUSY + 1] = 0;
    int place = TIMER_BYTES - 1;
    while (place >= 0 && ++memory[INTERVAL_TIMER + place] == 0)
        place--;
    *event = place < 0 ? EVENT_TIMER : NO_EVENT;
}

static void scan_keyboard(micro *bbc)
{
    write_bus(bbc, VIA_LATCH, KEYBOARD_ON);
    bbc->computer.cpu.cycles += bbc->fault == DEAF_SCAN && ++bbc->scans % 100 == 0 ? 50000 : 1000;
    if (bbc->fault != KEYBOARD_LEFT_ON)
        write_bus(bbc, VIA_LATCH, KEYBOARD_OFF);
}

static void read_key(micro *bbc)
{
    m6502 *cpu = &bbc->computer.cpu;
    for (size_t row = 0; row < ROWS; row++)
        printf("%.*s\n", COLUMNS, bbc->screen + row * COLUMNS);
    cpu->x = (uint8_t)rig_next_answer(bbc->run);
    cpu->p = cpu->x == '-' ? cpu->p | M6502_CARRY : cpu->p & ~M6502_CARRY;
}

static void osbyte(micro *bbc)
{
    m6502 *cpu = &bbc->computer.cpu;
    if (cpu->a == 0) {
        cpu->x = 1;
    } else if (cpu->a == 13 || cpu->a == 14) {
        uint8_t *is_enabled = &bbc->computer.memory[EVENTS_ENABLED + cpu->x];
        cpu->x = *is_enabled;
        *is_enabled = cpu->a == 14 || bbc->fault == EVENT_STAYS_ON;
    } else if (cpu->a == 122) {
        scan_keyboard(bbc);
    } else if (cpu->a == 129) {
        read_key(bbc);
    }
}

static void osword(micro *bbc)
{
    const m6502 *cpu = &bbc->computer.cpu;
    uint8_t *memory = bbc->computer.memory, *block = &memory[cpu->y << 8 | cpu->x];
    for (int i = 0; i < TIMER_BYTES && cpu->a == 4 && bbc->fault != MOVED_TIMER; i++)
        memory[INTERVAL_TIMER + TIMER_BYTES - 1 - i] = block[i];
    if (cpu->a == 7) {
        memory[CHANNEL_BUSY + block[0]] = bbc->fault != MOVED_CHANNELS;
        bbc->note_ticks = 5U * block[6];
    }
}

static void oswrch(micro *bbc)
{
    enum { MODE = 22, PROGRAM = 23, MOVE = 31 };
    uint8_t code = bbc->computer.cpu.a;
    bbc->computer.cpu.cycles += 200;
    if (bbc->fault == USES_ZERO_PAGE)
        bbc->computer.memory[0x7D] = code;
    if (bbc->parameters_left) {
        if (bbc->command == MOVE)
            bbc->cursor = bbc->parameters_left == 2 ? code : bbc->cursor + code * COLUMNS;
        bbc->parameters_left--;
    } else if (code < ' ') {
        bbc->command = code;
        bbc->parameters_left = code == MODE ? 1 : code == PROGRAM ? 9 : 2;
    } else {
        g_assert(bbc->cursor < sizeof bbc->screen - 1); // the last place would scroll the screen
        bbc->screen[bbc->cursor++] = (char)(code < 0x7F ? code : ' ');
    }
}

static void step(micro *bbc)
{
    m6502 *cpu = &bbc->computer.cpu;
    for (; microseconds(bbc) >= bbc->next_tick; bbc->is_tick_due = true)
        bbc->next_tick += bbc->fault == SLOW_TICK ? 10080 : 10000;
    for (; microseconds(bbc) >= bbc->next_vsync; bbc->is_vsync_due = true)
        bbc->next_vsync += bbc->fault == SIXTY_HERTZ ? 16667 : 20000;
    cpu->irq = bbc->is_tick_due || bbc->is_vsync_due;
    m6502_step(cpu);
    if (cpu->pc == bbc->choose_event)
        choose_event(bbc);
    // An interrupt that is taken at one of these would return there, and call it twice.
    if (cpu->pc != OSBYTE && cpu->pc != OSWORD && cpu->pc != OSWRCH)
        return;
    (cpu->pc == OSBYTE ? osbyte : cpu->pc == OSWORD ? osword : oswrch)(bbc);
    cpu->irq = false;
    m6502_step(cpu);
}

static void load_os(micro *bbc)
{
    g_autoptr(asm6502) os = asm6502_new();
    asm6502_define(os, "CLEARS_DECIMAL", bbc->fault != STAYS_DECIMAL);
    asm6502_add_file(os, "os.s", OS);
    if (!asm6502_assemble(os, "os.s", OS_START))
        g_error("%s", asm6502_errors(os));
    uint8_t *memory = bbc->computer.memory;
    memcpy(memory + OS_START, asm6502_bytes(os)->data, asm6502_bytes(os)->len);
    memset(memory + EVENTS_ENABLED, 0, EVENT_COUNT);
    bbc->choose_event = (uint16_t)asm6502_value(os, "choose_event");
}

void run_bbc(rig *run)
{
    g_autofree micro *bbc = g_new0(micro, 1);
    bbc->run = run;
    bbc->fault = rig_fault(run, FAULTS);
    memset(bbc->screen, ' ', sizeof bbc->screen);
    sn76489_reset(&bbc->chip);
    bbc->computer.bus.hear = hear;
    bbc->computer.bus.listener = bbc;

    // Booting leaves the driver hooked, as if BREAK had ended an earlier run.
    const uint8_t *file = run->image + CATALOGUE_ENTRY;
    bbc_program program = {{run->image + FIRST_FILE, read_le16(file + 4)},
                           (uint16_t)read_le16(file),
                           .update = BBC_UPDATE_TIMER};
    bbc_computer_boot(&bbc->computer, &program);
    load_os(bbc);
    m6502 *cpu = &bbc->computer.cpu;
    bbc->preview_bus = cpu->bus;
    cpu->bus = (m6502_bus){read_bus, write_bus, bbc};
    cpu->pc = (uint16_t)read_le16(file + 2);
    while (!run->is_over && microseconds(bbc) < (uint64_t)LONGEST_SECONDS * G_USEC_PER_SEC)
        step(bbc);
    render_until_now(bbc);
}
