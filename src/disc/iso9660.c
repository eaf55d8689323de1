#include "disc/iso9660.h"

#include "base/bytes.h"
#include "base/text.h"
#include "disc/sector.h"

enum {
    PATH_TABLE_SECTOR = ISO_FIRST_SECTOR + 2,
    RECORD_BYTES = 33, // before the name
    XA_RECORD_BYTES = 14,
    FLAG_DIRECTORY = 2,

    XA_READABLE = 0x0555,
    XA_FORM_1 = 0x0800,
    XA_FORM_2 = 0x1000,
    XA_INTERLEAVED = 0x2000,
    XA_AUDIO_TRACK = 0x4000,
    XA_DIRECTORY = 0x8000,
    XA_FILE_NUMBER = 1,
};

// A fixed date keeps images reproducible.
static const uint8_t RECORD_DATE[7] = {100, 1, 1};
static const char VOLUME_DATE[] = "2000010100000000", NO_DATE[] = "0000000000000000";

typedef struct record {
    char name[DISC_NAME_ROOM + 2]; // one byte, 0 or 1, for a directory itself or its parent
    uint32_t attributes, sector, size;
} record;

static void write_both16(uint8_t *bytes, uint32_t value)
{
    write_le16(bytes, value);
    write_be16(bytes + 2, value);
}

static void write_both32(uint8_t *bytes, uint32_t value)
{
    write_le32(bytes, value);
    write_be32(bytes + 4, value);
}

static size_t name_length(const char *name)
{
    return MAX(strlen(name), 1);
}

static size_t plain_length(const record *entry)
{
    return round_up(RECORD_BYTES + name_length(entry->name), 2);
}

static void write_record(uint8_t *bytes, const record *entry, size_t length)
{
    bytes[0] = (uint8_t)length;
    write_both32(bytes + 2, entry->sector);
    write_both32(bytes + 10, entry->size);
    memcpy(bytes + 18, RECORD_DATE, sizeof RECORD_DATE);
    bytes[25] = entry->attributes & XA_DIRECTORY ? FLAG_DIRECTORY : 0;
    write_both16(bytes + 28, 1); // volume number
    bytes[32] = (uint8_t)name_length(entry->name);
    memcpy(bytes + RECORD_BYTES, entry->name, bytes[32]);
}

static void append_record(GByteArray *out, const record *entry)
{
    size_t length = plain_length(entry) + XA_RECORD_BYTES;
    if (out->len % SECTOR_DATA_BYTES + length > SECTOR_DATA_BYTES)
        append_padding(out, SECTOR_DATA_BYTES);
    uint8_t *bytes = append_zeros(out, length), *xa = bytes + plain_length(entry);
    write_record(bytes, entry, length);
    write_be16(xa + 4, entry->attributes | XA_READABLE);
    write_be16(xa + 6, 'X' << 8 | 'A');
    xa[8] = entry->attributes & XA_INTERLEAVED ? XA_FILE_NUMBER : 0;
}

static record directory_record(const char *name, uint32_t sector, uint32_t sectors)
{
    record made = {"", XA_DIRECTORY | XA_FORM_1, sector, sectors * SECTOR_DATA_BYTES};
    g_strlcpy(made.name, name, sizeof made.name);
    return made;
}

static gint by_name(gconstpointer a, gconstpointer b)
{
    return strcmp(((const record *)a)->name, ((const record *)b)->name);
}

static void append_directory(GByteArray *out, record self, const disc_file *files, size_t count,
                             const record *child)
{
    static const uint32_t ATTRIBUTES[] = {[DISC_DATA] = XA_FORM_1,
                                          [DISC_XA] = XA_FORM_1 | XA_FORM_2 | XA_INTERLEAVED,
                                          [DISC_AUDIO] = XA_AUDIO_TRACK};
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(record));
    record parent = directory_record("\1", ISO_ROOT_SECTOR, 1);
    g_array_append_val(records, self);
    g_array_append_val(records, parent);
    g_array_append_vals(records, child, child != NULL);
    for (size_t i = 0; i < count; i++) {
        record file = {"", ATTRIBUTES[files[i].kind], files[i].sector, files[i].size};
        g_snprintf(file.name, sizeof file.name, "%s;1", files[i].name);
        g_array_append_val(records, file);
    }
    g_array_sort(records, by_name);
    for (guint i = 0; i < records->len; i++)
        append_record(out, &g_array_index(records, record, i));
    append_padding(out, SECTOR_DATA_BYTES);
}

uint32_t iso_directory_sectors(const iso_volume *volume)
{
    g_autoptr(GByteArray) trial = g_byte_array_new();
    append_directory(trial, directory_record("", 0, 0), (disc_file *)volume->files->data,
                     volume->files->len, NULL);
    return trial->len / SECTOR_DATA_BYTES;
}

// Returns its size.
static uint32_t write_path_table(uint8_t *table, bool big_endian)
{
    const char *names[] = {"", DISC_DIRECTORY};
    uint32_t size = 0;
    for (uint32_t i = 0; i < G_N_ELEMENTS(names); i++) {
        uint8_t *entry = table + size;
        entry[0] = (uint8_t)name_length(names[i]);
        (big_endian ? write_be32 : write_le32)(entry + 2, ISO_ROOT_SECTOR + i);
        (big_endian ? write_be16 : write_le16)(entry + 6, 1); // the root is every parent
        memcpy(entry + 8, names[i], entry[0]);
        size += 8 + round_up(entry[0], 2);
    }
    return size;
}

static void write_text(uint8_t *field, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        field[i] = *text ? *text++ : ' ';
}

static void start_descriptor(uint8_t *bytes, uint8_t type)
{
    bytes[0] = type;
    write_text(bytes + 1, "CD001", 5);
    bytes[6] = 1; // version
}

static void write_primary_descriptor(uint8_t *bytes, const iso_volume *volume, uint32_t path_bytes)
{
    g_autofree char *title = text_to_symbol(volume->title);
    record root = directory_record("", ISO_ROOT_SECTOR, 1);
    start_descriptor(bytes, 1);
    write_text(bytes + 0x008, "PLAYSTATION", 32); // system
    write_text(bytes + 0x028, title, 32);
    write_both32(bytes + 0x050, volume->sectors);
    write_both16(bytes + 0x078, 1); // volumes in the set
    write_both16(bytes + 0x07C, 1); // and this one's number
    write_both16(bytes + 0x080, SECTOR_DATA_BYTES);
    write_both32(bytes + 0x084, path_bytes);
    for (uint32_t i = 0; i < 4; i++)
        (i < 2 ? write_le32 : write_be32)(bytes + 0x08C + 4 * i, PATH_TABLE_SECTOR + i);
    write_record(bytes + 0x09C, &root, plain_length(&root));
    write_text(bytes + 0x0BE, "", 3 * 128);                 // set, publisher, preparer
    write_text(bytes + 0x23E, "PLAYSTATION", 128 + 3 * 37); // application, and three file names
    for (uint32_t i = 0; i < 4; i++)
        write_text(bytes + 0x32D + 17 * i, i == 0 ? VOLUME_DATE : NO_DATE, 16);
    bytes[0x371] = 1; // version of the file structure
    write_text(bytes + 0x400, "CD-XA001", 8);
}

GByteArray *iso_structures(const iso_volume *volume)
{
    enum { TERMINATOR = 0xFF };
    GByteArray *out = g_byte_array_new();
    uint8_t *first = append_zeros(out, (ISO_ROOT_SECTOR - ISO_FIRST_SECTOR) * SECTOR_DATA_BYTES);
    uint32_t path_bytes = 0;
    for (uint32_t i = 0; i < 4; i++)
        path_bytes = write_path_table(first + (2 + i) * SECTOR_DATA_BYTES, i >= 2);
    write_primary_descriptor(first, volume, path_bytes);
    start_descriptor(first + SECTOR_DATA_BYTES, TERMINATOR);

    uint32_t sectors = iso_directory_sectors(volume);
    record child = directory_record(DISC_DIRECTORY, ISO_DIRECTORY_SECTOR, sectors);
    append_directory(out, directory_record("", ISO_ROOT_SECTOR, 1), volume->boot_files,
                     G_N_ELEMENTS(volume->boot_files), &child);
    append_directory(out, directory_record("", ISO_DIRECTORY_SECTOR, sectors),
                     (disc_file *)volume->files->data, volume->files->len, NULL);
    return out;
}
