#include "soundtest/check/code.h"

uint32_t check_code_size(const check_list *list)
{
    uint32_t size = check_values_offset(list) + 1;
    for (uint32_t i = 0; i < list->count; i++)
        size += list->items[i].measure.what ? 1 : 0;
    return size;
}

uint8_t check_code_crc(const uint8_t *bytes, uint32_t count)
{
    uint8_t crc = CHECK_CRC_START;
    for (uint32_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        for (uint32_t bit = 0; bit < 8; bit++)
            crc = (uint8_t)(crc << 1 ^ (crc & 0x80 ? CHECK_CRC_POLYNOMIAL : 0));
    }
    return crc;
}

static uint8_t value_byte(const check_measure *measure, check_result result)
{
    if (!result.has_value)
        return CHECK_BYTE_NO_VALUE;
    uint32_t step = measure->step ? measure->step : 1;
    uint32_t above = result.value > measure->least ? result.value - measure->least : 0;
    if (above >= CHECK_BYTE_OR_MORE * step)
        return CHECK_BYTE_OR_MORE;
    return (uint8_t)((above + step / 2) / step);
}

void check_code_write(const check_list *list, const check_result *results,
                      char text[CHECK_CODE_TEXT_BYTES])
{
    uint8_t bytes[CHECK_CODE_MOST_BYTES] = {(uint8_t)(list->machine << 4 | list->version)};
    uint32_t size = check_values_offset(list);
    for (uint32_t i = 0; i < list->count; i++) {
        bytes[1 + i / CHECK_OUTCOMES_A_BYTE] |= results[i].outcome << check_outcome_shift(i);
        if (list->items[i].measure.what)
            bytes[size++] = value_byte(&list->items[i].measure, results[i]);
    }
    bytes[size] = check_code_crc(bytes, size);
    for (uint32_t i = 0; i <= size; i++) {
        if (i > 0 && i % 2 == 0)
            *text++ = '-';
        *text++ = "0123456789ABCDEF"[bytes[i] / 16];
        *text++ = "0123456789ABCDEF"[bytes[i] % 16];
    }
    *text = 0;
}
