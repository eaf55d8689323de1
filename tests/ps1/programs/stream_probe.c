// Turns the sound test into one that prints, each frame, where stream port 0 is and the cycles of
// the driver's entry points, each called with an empty instruction cache. Options:
//   -DPOLLED          the driver does without its interrupts
//   -DUNASKED         no status is read, since that does a little of the next tick's work
//   -DSILENT_FROM=N   there is no tick for SILENT_FRAMES from frame N
#include "soundtest/ps1/system.h"

#include <keyon/stream.h>

void bios_flush_cache(void);

static uint32_t total_cycles, longest_spu, longest_dma;

typedef void entry_point(keyon *audio, uint32_t elapsed_us);

__attribute__((noinline)) static void do_nothing(keyon *audio, uint32_t elapsed_us)
{
    (void)audio, (void)elapsed_us;
}

__attribute__((noinline)) static uint32_t clocks_of(entry_point *call, keyon *audio,
                                                    uint32_t elapsed_us)
{
    __asm__("" : "+r"(call)); // or the compiler would make a copy for each function
    uint32_t start = system_clock();
    call(audio, elapsed_us);
    return system_clock() - start;
}

static void measure(entry_point *call, keyon *audio, uint32_t elapsed_us, uint32_t *longest)
{
    uint32_t held = system_hold_interrupts();
    bios_flush_cache();
    clocks_of(do_nothing, audio, 0);
    uint32_t overhead = clocks_of(do_nothing, audio, 0);
    uint32_t cycles = (clocks_of(call, audio, elapsed_us) - overhead) * CLOCK_CYCLES;
    total_cycles += cycles;
    if (longest && cycles > *longest)
        *longest = cycles;
    system_restore_interrupts(held);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
// Those that take no time ignore the second argument.
entry_point __real_keyon_tick, __real_keyon_spu_interrupt, __real_keyon_dma_interrupt,
    __real_keyon_service_drive;
keyon_result __real_keyon_enable_streams(keyon *audio, const keyon_stream_config *config);

keyon_result __wrap_keyon_enable_streams(keyon *audio, const keyon_stream_config *config)
{
    keyon_stream_config changed = *config;
#ifdef POLLED
    changed.uses_interrupts = false;
#endif
    return __real_keyon_enable_streams(audio, &changed);
}

void __wrap_keyon_spu_interrupt(keyon *audio)
{
    measure(__real_keyon_spu_interrupt, audio, 0, &longest_spu);
}

void __wrap_keyon_dma_interrupt(keyon *audio)
{
    measure(__real_keyon_dma_interrupt, audio, 0, &longest_dma);
}

void __wrap_keyon_service_drive(keyon *audio)
{
    measure(__real_keyon_service_drive, audio, 0, NULL);
}

void __wrap_keyon_tick(keyon *audio, uint32_t elapsed_us)
{
#ifdef SILENT_FROM
    static uint32_t frame, owed_us;
    owed_us += elapsed_us;
    if (frame++ - SILENT_FROM < SILENT_FRAMES)
        return;
    elapsed_us = owed_us;
    owed_us = 0;
#endif
    measure(__real_keyon_tick, audio, elapsed_us, NULL);
    uint32_t clock = system_clock();
#ifndef UNASKED
    keyon_status status;
    keyon_stream_status stream;
    keyon_get_status(audio, KEYON_STREAM_PORT(0), &status);
    bool is_heard =
        keyon_get_stream_status(audio, KEYON_STREAM_PORT(0), &stream) && !stream.is_waiting;
    system_report("is_heard", is_heard);
    system_report("position", status.position);
    system_report("played", status.played);
#endif
    system_report("clock", clock);
    system_report("cycles", total_cycles);
    system_report("longest_spu", longest_spu);
    system_report("longest_dma", longest_dma);
}
// NOLINTEND(bugprone-reserved-identifier)
