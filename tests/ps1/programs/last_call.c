// Turns the sound test into one that stops ticking the driver after a few frames, and then wipes
// its state. Link it with --wrap=keyon_tick and --wrap=keyon_get_counters.
#include <keyon/keyon.h>

enum { TICKS = 3 };

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void __real_keyon_tick(keyon *audio, uint32_t elapsed_us);

void __wrap_keyon_tick(keyon *audio, uint32_t elapsed_us)
{
    static uint32_t ticks;
    if (ticks < TICKS)
        __real_keyon_tick(audio, elapsed_us);
    else if (ticks == TICKS)
        *audio = (keyon){0};
    ticks++;
}

void __wrap_keyon_get_counters(keyon *audio, keyon_counters *counters)
{
    (void)audio;
    *counters = (keyon_counters){0};
}
// NOLINTEND(bugprone-reserved-identifier)
