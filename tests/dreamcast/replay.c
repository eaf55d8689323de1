// Gives the AICA model the writes that MAME saw, at the same samples. Loaded by
// support/dreamcast.py.
#include "base/endian.h"
#include "chips/aica.h"

typedef struct replay_write {
    uint32_t sample, is_register, address, value;
} replay_write;

void replay(const replay_write *writes, uint32_t count, int16_t *out, uint32_t frames);

void replay(const replay_write *writes, uint32_t count, int16_t *out, uint32_t frames)
{
    static aica_chip chip;
    aica_chip_reset(&chip, AICA_AS_MAME);
    uint32_t done = 0;
    for (const replay_write *write = writes; write < writes + count && write->sample < frames;
         write++) {
        if (write->sample > done) {
            aica_chip_render(&chip, out + 2 * done, write->sample - done);
            done = write->sample;
        }
        if (write->is_register)
            aica_chip_write(&chip, write->address, write->value);
        else
            write_le32(chip.ram + write->address, write->value);
    }
    aica_chip_render(&chip, out + 2 * done, frames - done);
}
