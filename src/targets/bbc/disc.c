#include "targets/bbc/disc.h"

#include "base/bytes.h"
#include "base/text.h"
#include "targets/bbc/program.h"

enum {
    SECTOR_BYTES = 256,
    DISC_SECTORS = 400,
    CATALOGUE_BYTES = 2 * SECTOR_BYTES,
    ENTRY_BYTES = 8, // in each of the catalogue's two sectors
    TITLE_BYTES = 12,
    BOOT_BY_RUNNING = 2 << 4,
    HOST_ADDRESSES = 0xCC, // the top bits of both addresses, so that a second processor stays out
};

// The catalogue lists the files from the last on the disc to the first, in places from 1.
static void add_file(GByteArray *disc, size_t place, const bbc_disc_file *file,
                     unsigned entry_point)
{
    unsigned sector = disc->len / SECTOR_BYTES;
    g_autofree char *name = g_strdup_printf("%-7s$", file->name);
    memcpy(disc->data + ENTRY_BYTES * place, name, ENTRY_BYTES);
    uint8_t *entry = disc->data + SECTOR_BYTES + ENTRY_BYTES * place;
    write_le16(entry, file->address);
    write_le16(entry + 2, entry_point);
    write_le16(entry + 4, (uint32_t)g_bytes_get_size(file->bytes));
    entry[6] = (uint8_t)(HOST_ADDRESSES | sector >> 8);
    entry[7] = (uint8_t)sector;
    append_bytes(disc, file->bytes);
    append_padding(disc, SECTOR_BYTES);
}

// A 40-track disc, which 80-track drives and every emulator also read as an image.
GBytes *bbc_boot_disc(const char *project_name, const asm6502 *assembled,
                      const bbc_disc_file *others, unsigned count)
{
    if (count > BBC_DISC_MOST_FILES)
        return NULL;
    g_autofree char *symbol = text_to_symbol(project_name);
    g_autofree char *title = g_strdup_printf("%-*.*s", TITLE_BYTES, TITLE_BYTES, symbol);
    g_autoptr(GByteArray) disc = g_byte_array_new();
    append_data(disc, title, ENTRY_BYTES);
    append_padding(disc, SECTOR_BYTES);
    append_data(disc, title + ENTRY_BYTES, TITLE_BYTES - ENTRY_BYTES);
    append_u8(disc, 0); // times written
    append_u8(disc, ENTRY_BYTES * (1 + count));
    append_u8(disc, BOOT_BY_RUNNING | DISC_SECTORS >> 8);
    append_u8(disc, DISC_SECTORS & 0xFF);
    append_padding(disc, CATALOGUE_BYTES);

    const GByteArray *program = asm6502_bytes(assembled);
    g_autoptr(GBytes) boot = g_bytes_new(program->data, program->len);
    add_file(disc, 1 + count, &(bbc_disc_file){"!BOOT", BBC_DEFAULT_ORIGIN, boot},
             (unsigned)asm6502_value(assembled, "start"));
    for (unsigned i = 0; i < count; i++)
        add_file(disc, count - i, &others[i], BBC_DEFAULT_ORIGIN);
    if (disc->len > DISC_SECTORS * SECTOR_BYTES)
        return NULL;
    append_padding(disc, (size_t)DISC_SECTORS * SECTOR_BYTES);
    return g_byte_array_free_to_bytes(g_steal_pointer(&disc));
}
