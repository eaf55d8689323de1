// The Dreamcast's self-check, as a console runs it.
#include "dreamcast/console/g2.h"
#include "soundtest/check/dreamcast/checks.h"
#include "soundtest/check/dreamcast/port.h"
#include "soundtest/dreamcast/system.h"

extern uint32_t payload_start[];
extern const uint32_t probe_program[], probe_program_words;

uint32_t dreamcast_port_read(uint32_t address)
{
    uint32_t value = 0;
    keyon_g2_read(&value, address, 1);
    return value;
}

void dreamcast_port_write(uint32_t address, uint32_t value)
{
    keyon_g2_write(address, &value, 1);
}

uint32_t dreamcast_port_clock(void)
{
    return system_clock();
}

// Emulators crawl if they are asked the time without a pause, which shrinks towards the end.
void dreamcast_port_wait(uint32_t microseconds)
{
    enum { CLOCKS_IN_2_US = PORT_CLOCKS_PER_MS / 500, LONGEST_PAUSE = 2000 };
    uint32_t start = system_clock(), clocks = microseconds * CLOCKS_IN_2_US / 2;
    for (uint32_t gone = 0; gone < clocks; gone = system_clock() - start) {
        for (uint32_t spin = keyon_min((clocks - gone) / 4, LONGEST_PAUSE); spin > 0; spin--)
            __asm__ volatile("nop");
    }
}

int main(void)
{
    static dreamcast_checker checker;
    system_start();
    video_start();
    pad_start();
    checker.sounds = (const payload *)payload_start;
    checker.probe = probe_program;
    checker.probe_words = probe_program_words;
    checker.config.tables = payload_start + checker.sounds->size / 4;
    checker.config.table_words = payload_manifest(checker.sounds)->table_words;
    check_main(
        &(check_program){"Dreamcast", &DREAMCAST_CHECKS, DREAMCAST_CHECK_FUNCTIONS, &checker});
}
