#include "soundtest/ps1/drive.h"

#include "common/arithmetic.h"
#include "soundtest/ps1/cd.h"
#include "soundtest/ps1/directory.h"
#include "soundtest/ps1/system.h"

enum { BANK_PIECE_SECTORS = 16, LEVEL_SECTOR = 0, LEVEL_SECTORS = 100 };

static keyon *audio;
static const keyon_disc_player *disc_player;
static uint32_t scratch[BANK_PIECE_SECTORS * KEYON_SECTOR_WORDS];

// ---- Keyon's requests ----

static struct request {
    volatile keyon_drive_state state;
    bool is_ending; // told to pause
    bool has_failed;
    uint32_t *buffer;
    volatile uint32_t sectors_done;
} request;

static uint32_t faults[SCENE_DRIVE_FAULTS];

// What has come between the XA sectors. A game would use it; the tests check its sum.
static volatile struct {
    uint32_t count, sum;
} xa_data;

static bool find_file(void *context, const char *name, uint32_t *sector)
{
    (void)context;
    *sector = directory_find(name);
    return *sector != 0;
}

static uint32_t *place_read(uint32_t sector)
{
    (void)sector;
    return request.buffer + request.sectors_done * KEYON_SECTOR_WORDS;
}

static bool suffers(scene_drive_fault fault)
{
    if (!faults[fault])
        return false;
    faults[fault]--;
    return true;
}

static void count_read(uint32_t sector)
{
    uint32_t *place = place_read(sector);
    if (request.sectors_done && suffers(SCENE_SECTOR_REPEATS))
        keyon_copy_words(place, place - KEYON_SECTOR_WORDS, KEYON_SECTOR_WORDS);
    request.has_failed |= suffers(SCENE_SECTOR_FAILS);
    request.sectors_done += !request.has_failed && !suffers(SCENE_SECTOR_DROPS);
}

static void finish_read(bool has_succeeded)
{
    request.state = has_succeeded && !request.has_failed ? KEYON_DRIVE_IDLE : KEYON_DRIVE_FAILED;
    keyon_service_drive(audio);
}

static bool start_read(void *context, uint32_t sector, uint32_t count, void *buffer)
{
    (void)context;
    static const keyon_cd_reader READER = {place_read, count_read, finish_read};
    request = (struct request){.state = KEYON_DRIVE_BUSY, .buffer = buffer};
    keyon_cd_read(sector, count, &READER);
    return true;
}

static keyon_drive_state poll_request(void *context, uint32_t *sectors)
{
    (void)context;
    if (request.is_ending && keyon_cd_is_at_rest())
        request.state = KEYON_DRIVE_IDLE;
    *sectors = request.sectors_done;
    return request.state;
}

static void end_request(void *context)
{
    (void)context;
    request.is_ending = true;
    keyon_cd_pause();
}

// Only the next block is wanted: after a pause or a loop, some come again.
static uint32_t *place_xa_data(uint32_t sector)
{
    uint32_t block;
    return keyon_get_xa_block(disc_player, sector, &block) && block == xa_data.count ? scratch : 0;
}

static void sum_xa_data(uint32_t sector)
{
    (void)sector;
    uint32_t sum = xa_data.sum;
    for (uint32_t i = 0; i < KEYON_SECTOR_WORDS; i++)
        sum = sum * 31 + scratch[i];
    xa_data.sum = sum;
    xa_data.count++;
}

static bool start_playing(void *context, keyon_disc_audio kind, uint32_t sector)
{
    (void)context;
    static const keyon_cd_reader READER = {place_xa_data, sum_xa_data, 0};
    request = (struct request){.state = KEYON_DRIVE_BUSY};
    keyon_cd_play(kind, sector, &READER);
    return true;
}

uint32_t drive_start(keyon *driver, const keyon_disc_player *player, uint32_t *memory,
                     uint32_t words)
{
    static const keyon_drive DRIVE = {
        .find = find_file,
        .read = start_read,
        .poll = poll_request,
        .pause = end_request,
        .play = start_playing,
        .filter = keyon_cd_filter,
        .position = keyon_cd_position,
    };
    audio = driver;
    disc_player = player;
    cd_start();
    keyon_set_drive(audio, &DRIVE);
    return directory_load(memory, words);
}

// ---- The game's own use ----

static struct level {
    bool is_wanted, has_drive;
    uint32_t start_clock, clocks;
} level;

static uint32_t *place_level(uint32_t sector)
{
    (void)sector;
    return scratch;
}

static void read_level(bool has_succeeded)
{
    (void)has_succeeded;
    static const keyon_cd_reader READER = {place_level, 0, read_level};
    keyon_cd_read(LEVEL_SECTOR, LEVEL_SECTORS, &READER);
}

static void occupy(void *context, uint32_t ms)
{
    (void)context;
    level.is_wanted = audio != 0;
    level.start_clock = system_clock();
    level.clocks = keyon_min(ms, UINT32_MAX / CLOCK_PER_MS - 1000) * CLOCK_PER_MS;
}

const scene_drive DRIVE_FOR_SCENES = {occupy, NULL, faults};

static void update_level(void)
{
    if (system_clock() - level.start_clock >= level.clocks) {
        if (level.has_drive)
            keyon_cd_pause();
        level.is_wanted = level.has_drive = false;
        keyon_return_drive(audio);
    } else if (!level.has_drive && keyon_take_drive(audio)) {
        level.has_drive = true;
        read_level(true);
    }
}

void drive_update(void)
{
    static uint32_t reported;
    if (level.is_wanted)
        update_level();
    uint32_t held = system_hold_interrupts(), count = xa_data.count, sum = xa_data.sum;
    system_restore_interrupts(held);
    if (count != reported) {
        system_report("xa_blocks", reported = count);
        system_report("xa_sum", sum);
    }
}

keyon_result drive_load_bank(const char *name, uint32_t size, void (*each_frame)(void))
{
    uint32_t sector = directory_find(name);
    if (!sector)
        return KEYON_ERROR_NO_FILE;
    while (level.is_wanted || !keyon_take_drive(audio))
        each_frame();
    keyon_begin_bank(audio);
    keyon_result result = KEYON_OK;
    for (uint32_t done = 0; done < size && result == KEYON_OK; done += sizeof scratch) {
        bool has_read = directory_read_sectors(sector + done / KEYON_SECTOR_BYTES,
                                               BANK_PIECE_SECTORS, scratch, each_frame);
        result = has_read ? keyon_feed_bank(audio, scratch, keyon_min(size - done, sizeof scratch))
                          : KEYON_ERROR_STORAGE;
    }
    keyon_return_drive(audio);
    return result == KEYON_OK ? keyon_finish_bank(audio) : result;
}
