#include "trace.h"

#include "soundtest/ps1/system.h"

#define SPU(offset) PORT16(0xC00 + (offset))
#define NOTES ((uint32_t *)0x80100000u)

enum {
    TRANSFER_TYPE = 0x1AC,
    STATUS = 0x1AE,
    STATUS_CAPTURE_HALF = 1 << 11,
    SAMPLE_AFTER_RISE = 257, // of each 512
    SAMPLE_CLOCKS = 768 / CLOCK_CYCLES,
    // The part of a sample in which a write surely lands within it.
    EARLIEST = 4,
    LATEST = SAMPLE_CLOCKS - 40,
    UPLOAD = 0xFFFF, // in place of an offset
};

static uint32_t origin, count;
static bool has_origin;

static uint32_t clocks(void)
{
    if (!has_origin) {
        SPU(TRANSFER_TYPE) = 4; // or the capture bit stays low
        uint32_t held = system_hold_interrupts();
        for (int level = 0; level < 3; level++) {
            system_clock();
            while (!(SPU(STATUS) & STATUS_CAPTURE_HALF) == !(level % 2)) {
            }
        }
        origin = system_clock() - SAMPLE_AFTER_RISE * SAMPLE_CLOCKS;
        system_restore_interrupts(held);
        has_origin = true;
    }
    return system_clock() - origin;
}

uint32_t trace_sample(void)
{
    return clocks() / SAMPLE_CLOCKS;
}

void trace_write(uint32_t offset, uint32_t value)
{
    uint32_t held = system_hold_interrupts(), now;
    do
        now = clocks();
    while (now % SAMPLE_CLOCKS < EARLIEST || now % SAMPLE_CLOCKS > LATEST);
    SPU(offset) = (uint16_t)value;
    NOTES[count++] = now / SAMPLE_CLOCKS;
    NOTES[count++] = offset << 16 | (uint16_t)value;
    system_restore_interrupts(held);
}

void trace_upload(const void *data, uint32_t size)
{
    NOTES[count++] = trace_sample();
    NOTES[count++] = (uint32_t)UPLOAD << 16;
    NOTES[count++] = size / 4;
    __builtin_memcpy(NOTES + count, data, size);
    count += size / 4;
}

void trace_print(void)
{
    system_print("@spu");
    for (uint32_t i = 0; i < count; i++) {
        system_print(" ");
        system_print_hex(NOTES[i]);
    }
    system_print("\n");
}
