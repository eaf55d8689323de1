// The sound test's reader of a disc's directory. The input is the sectors from the first volume
// descriptor on.
#include "fuzz.h"

#include "soundtest/ps1/directory.c" // NOLINT(bugprone-suspicious-include): it is built only for the console

static const uint8_t *disc;
static size_t disc_sectors;

void keyon_cd_read(uint32_t sector, uint32_t count, const keyon_cd_reader *reader)
{
    for (; count && sector - VOLUME_DESCRIPTOR < disc_sectors; count--, sector++) {
        memcpy(reader->place(sector),
               disc + (size_t)(sector - VOLUME_DESCRIPTOR) * KEYON_SECTOR_BYTES,
               KEYON_SECTOR_BYTES);
        reader->arrived(sector);
    }
    reader->finished(count == 0);
}

static void run_directory(const uint8_t *data, size_t size)
{
    enum { ROOM = 2 * KEYON_SECTOR_BYTES };
    disc = data;
    disc_sectors = size / KEYON_SECTOR_BYTES;
    g_autofree uint32_t *memory = g_malloc(ROOM);
    uint32_t words = directory_load(memory, ROOM / 4);
    g_assert(words <= ROOM / 4);
    directory_find("ABSENT.KST");
    accepted_inputs += words && directory_find("THEME.KST");
}

const harness DIRECTORY_HARNESS = {"directory", run_directory, false};
