// The code that an owner copies from the television. It is these bytes, as hex digits:
//
//   1        the check_machine, times 16, plus the list's version
//   1 for 4  each check's outcome in two bits, the first check in the top two; spare bits are 0
//   1 each   the value of each check that has a measure, in order; see check_measure
//   1        a CRC-8 of the bytes before it, which catches any one wrong digit or swapped pair
#pragma once

#include "soundtest/check/list.h"

enum {
    CHECK_CODE_MOST_BYTES = 18, // what a line of the screen holds
    CHECK_CODE_TEXT_BYTES = CHECK_CODE_MOST_BYTES / 2 * 5,
    CHECK_OUTCOMES_A_BYTE = 4,
    CHECK_BYTE_OR_MORE = 0xFE,
    CHECK_BYTE_NO_VALUE = 0xFF,
    CHECK_CRC_START = 0xFF,
    CHECK_CRC_POLYNOMIAL = 0x07,
};

// Where a check's two bits are in their byte.
static inline uint32_t check_outcome_shift(uint32_t index)
{
    return 6 - 2 * (index % CHECK_OUTCOMES_A_BYTE);
}

// Where the first value is.
static inline uint32_t check_values_offset(const check_list *list)
{
    return 1 + (list->count + CHECK_OUTCOMES_A_BYTE - 1) / CHECK_OUTCOMES_A_BYTE;
}

uint32_t check_code_size(const check_list *list);
uint8_t check_code_crc(const uint8_t *bytes, uint32_t count);
// In groups of four digits with dashes between, such as "2155-5A03-7F".
void check_code_write(const check_list *list, const check_result *results,
                      char text[CHECK_CODE_TEXT_BYTES]);
