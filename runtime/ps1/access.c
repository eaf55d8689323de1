// Writing SPU registers with care, and beside a game that uses voices of its own.
#include "ps1/ps1.h"

enum { MOST_WRITE_ATTEMPTS = 4 };

void keyon_spu_write_checked(keyon_ps1 *ps1, uint32_t offset, uint32_t value)
{
    keyon_counters *counters = &ps1->engine.mailbox.counters;
    for (uint32_t attempt = 0; attempt < MOST_WRITE_ATTEMPTS; attempt++) {
        counters->hardware_retries += attempt != 0;
        keyon_spu_write(ps1, offset, value);
        if (keyon_spu_read(ps1, offset) == value)
            return;
    }
    counters->hardware_timeouts++;
}

void keyon_spu_write_voice(keyon_ps1 *ps1, uint32_t index, uint32_t offset, uint32_t value)
{
    keyon_spu_write_checked(ps1, keyon_spu_voice_register(index, offset), value);
}

void keyon_spu_write_keys(keyon_ps1 *ps1, uint32_t offset, uint32_t voices)
{
    // A zero would replace keys that the game wrote within the same sample.
    if (voices & 0xFFFF)
        keyon_spu_write(ps1, offset, voices & 0xFFFF);
    if (voices >> 16)
        keyon_spu_write(ps1, offset + 2, voices >> 16);
}

void keyon_spu_write_owned(keyon_ps1 *ps1, uint32_t offset, uint32_t voices)
{
    for (uint32_t shift = 0; shift < 32; shift += 16, offset += 2) {
        uint32_t owned = ps1->owned >> shift & 0xFFFF;
        if (owned)
            keyon_spu_write(ps1, offset,
                            (keyon_spu_read(ps1, offset) & ~owned) | (voices >> shift & owned));
    }
}

void keyon_spu_change_control(keyon_ps1 *ps1, uint32_t clear, uint32_t set)
{
    keyon_spu_write(ps1, KEYON_SPU_CONTROL,
                    (keyon_spu_read(ps1, KEYON_SPU_CONTROL) & ~clear) | set);
}
