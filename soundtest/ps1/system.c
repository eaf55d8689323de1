#include "soundtest/ps1/system.h"

#include "ps1/console/interrupts.h"

#define INTERRUPTS_PENDING PORT16(0x070)
#define INTERRUPTS_ENABLED PORT16(0x074)
#define DMA_CONTROL(channel) PORT32(0x088 + 0x10 * (channel))
#define DMA_CHANNELS PORT32(0x0F0)
#define DMA_INTERRUPTS PORT32(0x0F4)
#define CLOCK_COUNT PORT16(0x120) // timer 2
#define CLOCK_MODE PORT16(0x124)
#define CLOCK_TARGET PORT16(0x128)
#define SPU_INPUT_VOLUME(index) PORT16(0xDB0 + 2 * (index)) // CD, then external: left and right
#define EXCEPTION_VECTOR ((volatile uint32_t *)0xA0000080u)

enum {
    STATUS_INTERRUPTS_ON = 1 << 0,
    STATUS_HARDWARE_INTERRUPTS = 1 << 10,
    CAUSE_CODE = 31 << 2,

    DMA_CHANNEL_COUNT = 7,
    DMA_SPU_CHANNEL = 4,
    DMA_ALL_FINISHED = 0x7F << 24,
    DMA_ENABLE_SPU = 8 << 4 * 4,
    DMA_INTERRUPT_FROM_SPU = 1 << 20,
    DMA_INTERRUPT_MASTER = 1 << 23,
    DMA_SPU_FINISHED = 1 << 28,

    TIMER_INTERRUPT_AT_TARGET = 1 << 4,
    TIMER_INTERRUPT_AT_WRAP = 1 << 5,
    TIMER_INTERRUPT_REPEATS = 1 << 6,
    TIMER_EIGHTHS = 2 << 8,
};

// start.S
void bios_put_char(int character);
void bios_flush_cache(void);
void system_on_exception(uint32_t cause, uint32_t address);
extern const uint32_t exception_jump[4];

static void (*handlers[INTERRUPT_SOURCES])(void);
static void (*spu_dma_handler)(void), (*clock_handler)(void);

void system_restore_interrupts(uint32_t held)
{
    keyon_restore_interrupts(held);
}

uint32_t system_hold_interrupts(void)
{
    return keyon_hold_interrupts();
}

uint32_t system_clock(void)
{
    static uint32_t total;
    uint32_t held = system_hold_interrupts();
    total += (uint16_t)(CLOCK_COUNT - total);
    uint32_t now = total;
    system_restore_interrupts(held);
    return now;
}

void system_wait(uint32_t clocks)
{
    // A turn takes longer than a count, so the turns end the wait only if the timer has stopped.
    uint32_t start = system_clock();
    for (uint32_t turn = 0; turn < clocks && system_clock() - start < clocks; turn++) {
    }
}

// Mednafen prints a character twice if an interrupt lands on the BIOS call.
static void put_char(char character)
{
    uint32_t held = system_hold_interrupts();
    bios_put_char(character);
    system_restore_interrupts(held);
}

void system_print(const char *text)
{
    while (*text)
        put_char(*text++);
}

void system_print_hex(uint32_t number)
{
    if (number > 15)
        system_print_hex(number / 16);
    put_char("0123456789abcdef"[number % 16]);
}

void system_report(const char *name, uint32_t value)
{
    system_print("@");
    system_print(name);
    system_print(" 0x");
    system_print_hex(value);
    system_print("\n");
}

void system_on_exception(uint32_t cause, uint32_t address)
{
    if (cause & CAUSE_CODE) {
        system_report("crash_code", (cause & CAUSE_CODE) >> 2);
        system_report("crash_address", address);
        for (system_print("@END\n");;) {
        }
    }
    uint32_t pending = INTERRUPTS_PENDING & INTERRUPTS_ENABLED;
    INTERRUPTS_PENDING = (uint16_t)~pending;
    for (int source = 0; pending; source++, pending >>= 1) {
        if (pending & 1)
            handlers[source]();
    }
}

void system_on_interrupt(interrupt_source source, void (*handler)(void))
{
    handlers[source] = handler;
    MEMORY_BARRIER();
    INTERRUPTS_PENDING = (uint16_t) ~(1u << source);
    INTERRUPTS_ENABLED |= 1u << source;
}

static void on_dma(void)
{
    DMA_INTERRUPTS = DMA_INTERRUPT_MASTER | DMA_INTERRUPT_FROM_SPU | DMA_SPU_FINISHED;
    spu_dma_handler();
}

void system_on_spu_dma(void (*handler)(void))
{
    spu_dma_handler = handler;
    DMA_INTERRUPTS = DMA_INTERRUPT_MASTER | DMA_INTERRUPT_FROM_SPU | DMA_SPU_FINISHED;
    system_on_interrupt(INTERRUPT_DMA, on_dma);
}

// The timer has 16 bits, so it is read twice a lap.
static void on_clock(void)
{
    system_clock();
    if (clock_handler)
        clock_handler();
}

void system_on_clock(void (*handler)(void))
{
    clock_handler = handler;
}

void system_start(void)
{
    INTERRUPTS_ENABLED = 0;
    for (int channel = 0; channel < DMA_CHANNEL_COUNT; channel++) {
        if (channel != DMA_SPU_CHANNEL) // which the driver sees to
            DMA_CONTROL(channel) = 0;
    }
    // The BIOS leaves flags set here, and while any is set no channel can interrupt.
    DMA_INTERRUPTS = DMA_ALL_FINISHED;
    for (int index = 0; index < 4; index++)
        SPU_INPUT_VOLUME(index) = 0;
    for (int i = 0; i < 4; i++)
        EXCEPTION_VECTOR[i] = exception_jump[i];
    bios_flush_cache();

    DMA_CHANNELS |= DMA_ENABLE_SPU;
    CLOCK_TARGET = 0x8000;
    CLOCK_MODE = TIMER_EIGHTHS | TIMER_INTERRUPT_AT_TARGET | TIMER_INTERRUPT_AT_WRAP |
                 TIMER_INTERRUPT_REPEATS;
    system_on_interrupt(INTERRUPT_CLOCK, on_clock);
    system_restore_interrupts(STATUS_HARDWARE_INTERRUPTS | STATUS_INTERRUPTS_ON);
    system_print("\n"); // an emulator may have left a line unfinished
}
