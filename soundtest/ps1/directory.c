#include "soundtest/ps1/directory.h"

#include "base/endian.h"
#include "soundtest/ps1/cd.h"
#include "soundtest/ps1/system.h"

enum {
    VOLUME_DESCRIPTOR = 16,
    ROOT_RECORD = 0x9C,
    RECORD_SECTOR = 2,
    RECORD_SIZE = 10,
    RECORD_NAME_LENGTH = 32,
    RECORD_NAME = 33,
};

static uint32_t *destination;
static volatile enum { READING, SUCCEEDED, FAILED } outcome;
static const uint8_t *records, *records_end;

static uint32_t *place(uint32_t sector)
{
    (void)sector;
    return destination;
}

static void arrived(uint32_t sector)
{
    (void)sector;
    destination += KEYON_SECTOR_WORDS;
}

static void finished(bool has_succeeded)
{
    outcome = has_succeeded ? SUCCEEDED : FAILED;
}

bool directory_read_sectors(uint32_t sector, uint32_t count, uint32_t *to, void (*meanwhile)(void))
{
    static const keyon_cd_reader READER = {place, arrived, finished};
    destination = to;
    outcome = READING;
    keyon_cd_read(sector, count, &READER);
    while (outcome == READING) {
        if (meanwhile)
            meanwhile();
        system_idle();
    }
    MEMORY_BARRIER();
    return outcome == SUCCEEDED;
}

// A file's name is followed by its version, as ";1".
static bool has_name(const uint8_t *record, const char *name)
{
    const uint8_t *text = record + RECORD_NAME, *end = text + record[RECORD_NAME_LENGTH];
    for (; text < end && *text != ';'; text++, name++) {
        if (!*name || *text != (uint8_t)*name)
            return false;
    }
    return !*name;
}

static const uint8_t *find_record(const char *name)
{
    // A record begins with its length, and zeros pad each sector.
    for (const uint8_t *record = records; records_end - record > RECORD_NAME;
         record += *record ? *record : 2) {
        if (*record > records_end - record)
            break;
        if (*record >= RECORD_NAME + record[RECORD_NAME_LENGTH] && has_name(record, name))
            return record;
    }
    return 0;
}

static bool append_directory(const uint8_t *record, const uint32_t *memory_end)
{
    uint32_t sectors =
        (read_le32(record + RECORD_SIZE) + KEYON_SECTOR_BYTES - 1) / KEYON_SECTOR_BYTES;
    uint32_t *to = (uint32_t *)records_end;
    if (!sectors || sectors > (uint32_t)(memory_end - to) / KEYON_SECTOR_WORDS ||
        !directory_read_sectors(read_le32(record + RECORD_SECTOR), sectors, to, 0))
        return false;
    records_end += sectors * KEYON_SECTOR_BYTES;
    return true;
}

uint32_t directory_load(uint32_t *memory, uint32_t words)
{
    records = records_end = (const uint8_t *)memory;
    if (words < KEYON_SECTOR_WORDS || !directory_read_sectors(VOLUME_DESCRIPTOR, 1, memory, 0) ||
        !append_directory(records + ROOT_RECORD, memory + words))
        return 0;
    const uint8_t *sound = find_record("SOUND");
    if (sound && !append_directory(sound, memory + words))
        return 0;
    return (uint32_t)(records_end - records) / 4;
}

uint32_t directory_find(const char *name)
{
    const uint8_t *record = find_record(name);
    return record ? read_le32(record + RECORD_SECTOR) : 0;
}
