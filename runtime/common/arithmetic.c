#include "common/arithmetic.h"

#include "common/console.h"

const uint32_t KEYON_OCTAVE_TABLE[KEYON_OCTAVE_STEPS] = {
    0x800002CE, 0x82CE02DD, 0x85AB02ED, 0x889802FE, 0x8B96030E, 0x8EA40320, 0x91C40331, 0x94F50343,
    0x98380355, 0x9B8D0368, 0x9EF5037B, 0xA270038F, 0xA5FF03A2, 0xA9A103B7, 0xAD5803CC, 0xB12403E1,
    0xB50503F7, 0xB8FC040D, 0xBD090423, 0xC12C043B, 0xC5670453, 0xC9BA046B, 0xCE250483, 0xD2A8049D,
    0xD74504B7, 0xDBFC04D1, 0xE0CD04EC, 0xE5B90508, 0xEAC10524, 0xEFE50540, 0xF525055F, 0xFA84057C,
};

// Neither CPU counts zeros, but a de Bruijn sequence shows a different five bits at each shift.
uint32_t keyon_lowest_bit(uint32_t bits)
{
    static const uint8_t SHIFTS[32] = {0,  1,  28, 2,  29, 14, 24, 3,  30, 22, 20,
                                       15, 25, 17, 4,  8,  31, 27, 13, 23, 21, 19,
                                       16, 7,  26, 12, 18, 6,  11, 5,  10, 9};
    return SHIFTS[(bits & -bits) * 0x077CB531u >> 27];
}

#ifndef KEYON_HAS_OWN_WORD_ROUTINES
void keyon_zero(void *words, size_t bytes)
{
    for (uint32_t *word = words; bytes; bytes -= sizeof *word)
        *word++ = 0;
}

void keyon_copy_words(uint32_t *to, const uint32_t *from, uint32_t count)
{
    while (count--)
        *to++ = *from++;
}
#endif

uint32_t keyon_checksum(uint32_t sum, const uint32_t *words, uint32_t count)
{
    for (const uint32_t *end = words + count; words < end; words++)
        sum = (sum << 7 | sum >> 25) * 33 + *words + 1;
    return sum;
}
