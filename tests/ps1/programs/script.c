// Plays the register writes in its payload: pairs of words, the earliest sample and then
// offset << 16 | value, ending in a sample of all ones.
#include "soundtest/ps1/system.h"
#include "trace.h"

int main(void)
{
    system_start();
    const uint32_t *step = (const uint32_t *)payload_start;
    for (; step[0] != UINT32_MAX; step += 2) {
        while (trace_sample() < step[0])
            system_idle();
        trace_write(step[1] >> 16, step[1]);
    }
    trace_print();
    for (system_print("@END\n");;)
        system_idle();
}
