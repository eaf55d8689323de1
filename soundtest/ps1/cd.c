#include "soundtest/ps1/cd.h"

#include "soundtest/ps1/system.h"

enum { CLOCK_PERIOD_US = 7740 };

static void on_clock(void)
{
    keyon_cd_on_clock(CLOCK_PERIOD_US);
}

void cd_start(void)
{
    uint32_t held = system_hold_interrupts();
    // In this order, an answer to the last program's command cannot come between them unseen.
    system_on_interrupt(INTERRUPT_CD, keyon_cd_on_interrupt);
    keyon_cd_open_port();
    system_on_clock(on_clock);
    system_restore_interrupts(held);
}
