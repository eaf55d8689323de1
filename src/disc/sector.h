// Raw CD-ROM XA sectors: sync, address, subheader, data, and the codes that detect and mend errors.
#pragma once

#include <stdint.h>

enum {
    SECTOR_RAW_BYTES = 2352,
    SECTOR_BODY_BYTES = 2336, // all but sync and address; how files of XA sectors are stored
    SECTOR_SUBHEADER_BYTES = 8,
    SECTOR_DATA_BYTES = 2048, // in Form 1
    SECTORS_PER_SECOND = 75,
    SECTOR_PREGAP = 2 * SECTORS_PER_SECOND,
};

enum {
    SUBMODE_END_OF_RECORD = 0x01,
    SUBMODE_AUDIO = 0x04,
    SUBMODE_DATA = 0x08,
    SUBMODE_FORM_2 = 0x20,
    SUBMODE_REAL_TIME = 0x40,
    SUBMODE_END_OF_FILE = 0x80,
};

typedef struct sector_subheader {
    uint8_t file, channel, submode, coding;
} sector_subheader;

// Makes a body from at most a sector's worth of data, in the form that the submode names.
void sector_make_body(uint8_t *body, sector_subheader subheader, const void *data, uint32_t size);

// Writes the sync and address that go before a body, for sector `number` of the disc.
void sector_make_header(uint8_t *raw, uint32_t number);
