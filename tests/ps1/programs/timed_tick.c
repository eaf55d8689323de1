// Turns the sound test into one that prints the cycles of every tick. Link it with
// --wrap=keyon_tick. Each frame has two ticks of half its time: the first after the instruction
// cache has been emptied, as a game would leave it, and the second straight afterwards.
// With -DWHOLE_TICKS the first has all of the time.
#include "soundtest/ps1/system.h"

#include <keyon/keyon.h>

#define CYCLE_COUNT PORT16(0x100) // timer 0
#define CYCLE_MODE PORT16(0x104)

typedef void tick_function(keyon *audio, uint32_t elapsed_us);

void bios_flush_cache(void);

__attribute__((noinline)) static void do_nothing(keyon *audio, uint32_t elapsed_us)
{
    (void)audio, (void)elapsed_us;
}

// The timer has 16 bits, so the slower clock supplies the rest.
__attribute__((noinline)) static uint32_t cycles_of(tick_function *tick, keyon *audio,
                                                    uint32_t elapsed_us)
{
    __asm__("" : "+r"(tick)); // or the compiler would make a copy for each function
    uint32_t clock = system_clock();
    uint16_t start = CYCLE_COUNT;
    tick(audio, elapsed_us);
    uint16_t cycles = CYCLE_COUNT - start;
    uint32_t roughly = (system_clock() - clock) * CLOCK_CYCLES;
    return cycles + ((roughly - cycles + 0x8000) & ~0xFFFFu);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
tick_function __real_keyon_tick;

void __wrap_keyon_tick(keyon *audio, uint32_t elapsed_us)
{
    uint32_t held = system_hold_interrupts();
    CYCLE_MODE = 0;
    bios_flush_cache();
    cycles_of(do_nothing, audio, 0);
    uint32_t overhead = cycles_of(do_nothing, audio, 0);
#ifdef WHOLE_TICKS
    uint32_t cold = cycles_of(__real_keyon_tick, audio, elapsed_us), warm = overhead;
#else
    uint32_t cold = cycles_of(__real_keyon_tick, audio, elapsed_us / 2);
    uint32_t warm = cycles_of(__real_keyon_tick, audio, elapsed_us - elapsed_us / 2);
#endif
    system_restore_interrupts(held);
    system_report("cold", cold - overhead);
    system_report("warm", warm - overhead);
}
// NOLINTEND(bugprone-reserved-identifier)
