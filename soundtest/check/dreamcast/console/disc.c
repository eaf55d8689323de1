// The GD-ROM drive, through the BIOS, with the calls that KallistiOS makes.
#include "common/arithmetic.h"
#include "soundtest/check/dreamcast/port.h"
#include "soundtest/dreamcast/system.h"

#define BIOS_DRIVE_VECTOR REGISTER32(0x8C0000BC)
#define BIOS_RAM 0x8C000000U
#define BIOS_ROM(offset) REGISTER32(0xA0000000U + (offset))
#define DRIVE_LOCK REGISTER32(0xA05F74E4)
#define DRIVE_LOCK_STATE REGISTER32(0xA05F74EC)

enum { SEND_COMMAND, CHECK_COMMAND, RUN_SERVER, INITIALISE, DRIVE_STATUS };
enum { ABORT_COMMAND = 8, SECTOR_MODE = 10 };
enum { COMMAND_READ = 16, COMMAND_CONTENTS = 19, COMMAND_START = 24 };
enum { IN_PROGRESS = 1, COMPLETED = 2, BUSY = 4 };
enum { DISC_XA = 0x20, DISC_GD_ROM = 0x80 };
enum { MOST_TRACKS = 99, SECTOR_BYTES = 2048 };

// Each entry is a track's kind in the top four bits, and its first sector in the low 24.
typedef struct contents {
    uint32_t tracks[MOST_TRACKS], first, last, lead_out;
} contents;

static int32_t call_bios(uint32_t function, uintptr_t first, const void *second)
{
    typedef int32_t entry(uintptr_t first, const void *second, uint32_t group, uint32_t function);
    return ((entry *)BIOS_DRIVE_VECTOR)(first, second, 0, function);
}

static bool run_command(uint32_t command, const void *parameters)
{
    enum { PATIENCE = 10000 * PORT_CLOCKS_PER_MS, LOOK_US = 100 };
    int32_t request = call_bios(SEND_COMMAND, command, parameters);
    if (request <= 0)
        return false;
    for (uint32_t start = system_clock(); system_clock() - start < PATIENCE;) {
        uint32_t details[4];
        call_bios(RUN_SERVER, 0, NULL);
        int32_t state = call_bios(CHECK_COMMAND, (uintptr_t)request, details);
        if (state != IN_PROGRESS && state != BUSY)
            return state == COMPLETED;
        dreamcast_port_wait(LOOK_US);
    }
    call_bios(ABORT_COMMAND, (uintptr_t)request, NULL);
    return false;
}

// The BIOS locks the drive when it boots a CD, until its own ROM has crossed the bus again. Some
// replacement ROMs, which begin differently, need only their first kilobyte to.
static void unlock_drive(void)
{
    enum { UNLOCKED = 3, REPLACEMENT = 0xE6FF };
    if (DRIVE_LOCK_STATE == UNLOCKED)
        return;
    uint32_t bytes = (BIOS_ROM(0) & 0xFFFF) == REPLACEMENT ? 0x400 : 0x200000;
    DRIVE_LOCK = bytes - 1;
    for (uint32_t offset = 0; offset < bytes; offset += 4)
        (void)BIOS_ROM(offset);
}

static bool read_contents(contents *found)
{
    enum { BIOS_RAM_BYTES = 0x10000, TRIES = 3, DATA_PART = 0x2000 };
    if (BIOS_DRIVE_VECTOR - BIOS_RAM >= BIOS_RAM_BYTES)
        return false; // started without a BIOS
    unlock_drive();
    call_bios(INITIALISE, 0, NULL);
    // The first try after a change of disc only reports the change.
    for (uint32_t tries = 1; !run_command(COMMAND_START, NULL); tries++) {
        if (tries == TRIES)
            return false;
    }
    struct {
        uint32_t state, disc;
    } status = {0};
    call_bios(DRIVE_STATUS, (uintptr_t)&status, NULL);
    uint32_t mode[] = {0, DATA_PART, status.disc == DISC_XA ? 2048 : 1024, SECTOR_BYTES};
    call_bios(SECTOR_MODE, (uintptr_t)mode, NULL);
    return run_command(COMMAND_CONTENTS,
                       (uintptr_t[]){status.disc == DISC_GD_ROM, (uintptr_t)found});
}

// What follows a track may be a gap that cannot be read, and between sessions a much longer one.
dreamcast_track dreamcast_port_find_track(void)
{
    enum { DATA = 4, SECTOR_MASK = 0xFFFFFF, GAP = 300, SESSION_GAP = 11400 };
    static contents disc;
    dreamcast_track longest = {0};
    if (!read_contents(&disc))
        return longest;
    uint32_t last = keyon_min(disc.last >> 16 & 0xFF, MOST_TRACKS);
    for (uint32_t number = disc.first >> 16 & 0xFF; number > 0 && number <= last; number++) {
        uint32_t entry = disc.tracks[number - 1], first = entry & SECTOR_MASK;
        uint32_t next = (number == last ? disc.lead_out : disc.tracks[number]) & SECTOR_MASK;
        uint32_t gap = number == last ? GAP : SESSION_GAP + GAP;
        if (entry >> 28 == DATA && next > first + gap + longest.sectors)
            longest = (dreamcast_track){first, next - first - gap};
    }
    return longest;
}

bool dreamcast_port_read_sector(uint32_t sector)
{
    static uint32_t buffer[SECTOR_BYTES / 4];
    return run_command(COMMAND_READ, (uintptr_t[]){sector, 1, (uintptr_t)buffer, 0});
}
