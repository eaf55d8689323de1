// The SH-4's timer and serial port.
#include "soundtest/dreamcast/system.h"

#include "soundtest/common/platform.h"

#define TIMERS_RUNNING REGISTER8(0xFFD80004)
#define TIMER_RELOAD REGISTER32(0xFFD80008)
#define TIMER_COUNT REGISTER32(0xFFD8000C)
#define TIMER_CONTROL REGISTER16(0xFFD80010)

#define SERIAL_CONTROL REGISTER16(0xFFE80008)
#define SERIAL_DATA REGISTER8(0xFFE8000C)
#define SERIAL_STATUS REGISTER16(0xFFE80010)

enum { SERIAL_SENDS = 0x20, SERIAL_HAS_ROOM = 0x20, SERIAL_FINISHED = 0x40 };
enum { SERIAL_PATIENCE = 25000 }; // 2 ms of the clock

void system_start(void)
{
    TIMERS_RUNNING = 0;
    TIMER_CONTROL = 0; // a quarter of the 50 MHz peripheral clock
    TIMER_RELOAD = TIMER_COUNT = UINT32_MAX;
    TIMERS_RUNNING = 1;
    SERIAL_CONTROL |= SERIAL_SENDS; // at whatever speed the loader left
}

uint32_t system_clock(void)
{
    return ~TIMER_COUNT;
}

void platform_print(const char *text)
{
    for (; *text; text++) {
        uint32_t start = system_clock();
        while (!(SERIAL_STATUS & SERIAL_HAS_ROOM) && system_clock() - start < SERIAL_PATIENCE) {
        }
        SERIAL_DATA = (uint8_t)*text;
        SERIAL_STATUS &= (uint16_t) ~(SERIAL_HAS_ROOM | SERIAL_FINISHED);
    }
}

platform_store_result platform_load(void *record, uint32_t *size, void (*each_frame)(void))
{
    (void)record, (void)size, (void)each_frame;
    return PLATFORM_NO_STORE;
}

platform_store_result platform_save(const void *record, uint32_t size, void (*each_frame)(void))
{
    (void)record, (void)size, (void)each_frame;
    return PLATFORM_NO_STORE;
}
