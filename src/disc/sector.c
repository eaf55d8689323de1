#include "disc/sector.h"

#include "base/endian.h"

#include <glib.h>
#include <string.h>

enum {
    SYNC_BYTES = 12,
    HEADER_BYTES = 4,
    FORM_2_DATA_BYTES = 2324,
    // The parities see the header, as zeros, and then the body, as rows of 43 16-bit words.
    ROW_BYTES = 2 * 43,
    P_ROWS = 24,
    Q_ROWS = P_ROWS + 2,
};

static uint32_t edc_table[256];
static uint8_t over_three[256];

// In GF(256) with the polynomial 0x11D.
static uint8_t times_two(uint8_t value)
{
    return (uint8_t)(value << 1 ^ (value >> 7) * 0x1D);
}

static gpointer make_tables(gpointer unused G_GNUC_UNUSED)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (remainder & 1) * 0xD8018001;
        edc_table[byte] = remainder;
        over_three[times_two((uint8_t)byte) ^ byte] = (uint8_t)byte;
    }
    return NULL;
}

static void append_edc(uint8_t *bytes, uint32_t size)
{
    uint32_t remainder = 0;
    for (uint32_t i = 0; i < size; i++)
        remainder = remainder >> 8 ^ edc_table[(remainder ^ bytes[i]) & 0xFF];
    write_le32(bytes + size, remainder);
}

// Two Reed-Solomon bytes for each of `words` code words, which make both its plain and its weighted
// sum zero. A word takes every `stride`th of `size` bytes, wrapping at the end.
static void append_parity(uint8_t *bytes, uint32_t size, uint32_t words, uint32_t pair_spacing,
                          uint32_t stride)
{
    for (uint32_t word = 0; word < words; word++) {
        uint8_t plain = 0, weighted = 0;
        uint32_t at = word / 2 * pair_spacing + word % 2;
        for (uint32_t left = size / words; left > 0; left--) {
            plain ^= bytes[at];
            weighted = times_two(weighted ^ bytes[at]);
            at += stride;
            if (at >= size)
                at -= size;
        }
        bytes[size + word] = over_three[times_two(weighted) ^ plain];
        bytes[size + words + word] = bytes[size + word] ^ plain;
    }
}

void sector_make_body(uint8_t *body, sector_subheader subheader, const void *data, uint32_t size)
{
    static GOnce tables = G_ONCE_INIT;
    g_once(&tables, make_tables, NULL);

    uint8_t block[HEADER_BYTES + SECTOR_BODY_BYTES] = {0};
    uint8_t *made = block + HEADER_BYTES;
    memcpy(made, &subheader, sizeof subheader);
    memcpy(made + sizeof subheader, &subheader, sizeof subheader);
    if (size)
        memcpy(made + SECTOR_SUBHEADER_BYTES, data, size);
    if (subheader.submode & SUBMODE_FORM_2) {
        append_edc(made, SECTOR_SUBHEADER_BYTES + FORM_2_DATA_BYTES);
    } else {
        append_edc(made, SECTOR_SUBHEADER_BYTES + SECTOR_DATA_BYTES);
        append_parity(block, P_ROWS * ROW_BYTES, ROW_BYTES, 2, ROW_BYTES);              // columns
        append_parity(block, Q_ROWS * ROW_BYTES, 2 * Q_ROWS, ROW_BYTES, ROW_BYTES + 2); // diagonals
    }
    memcpy(body, made, SECTOR_BODY_BYTES);
}

static uint8_t to_bcd(uint32_t number)
{
    return (uint8_t)(number / 10 << 4 | number % 10);
}

void sector_make_header(uint8_t *raw, uint32_t number)
{
    enum { MODE = 2 };
    uint32_t time = number + SECTOR_PREGAP, seconds = time / SECTORS_PER_SECOND;
    const uint8_t header[HEADER_BYTES] = {to_bcd(seconds / 60), to_bcd(seconds % 60),
                                          to_bcd(time % SECTORS_PER_SECOND), MODE};
    raw[0] = raw[SYNC_BYTES - 1] = 0;
    memset(raw + 1, 0xFF, SYNC_BYTES - 2);
    memcpy(raw + SYNC_BYTES, header, sizeof header);
}
