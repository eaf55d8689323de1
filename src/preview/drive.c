#include "preview/drive.h"

#include "common/arithmetic.h"

enum {
    FIRST_SECTOR = 5000, // far enough from the game's own data, at the start, to need a long seek
    PAUSE_MS = 35,
    SHORT_SEEK_MS = 55,
    LONG_SEEK_MS = 315,
    LONG_SEEK_SECTORS = 2250,
    SECTORS_PER_SEEK_MS = 324, // a second from one edge of the disc to the other
    SINGLE_SPEED = 75,
    XA_SECTOR_BYTES = 2336,
    AUDIO_SECTOR_BYTES = 2352,
    WAV_HEADER_BYTES = 44,
};

typedef struct disc_entry {
    const char *name;
    const uint8_t *bytes;
    uint32_t first_sector, sectors, sector_bytes;
} disc_entry;

static bool is_same_text(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}

// Moves `entry` on to the file at `index`. False after the last.
static bool next_entry(const drive_model *drive, uint32_t index, disc_entry *entry)
{
    const preview_manifest *manifest = scene_manifest(drive->setup);
    if (index >= manifest->disc_file_count)
        return false;
    const machine_file *file = &drive->setup->files[1 + manifest->bank_count + index];
    entry->name = preview_disc_file_name(manifest, index);
    const char *extension = entry->name;
    while (*extension && *extension != '.')
        extension++;
    uint32_t header = is_same_text(extension, ".DA") ? WAV_HEADER_BYTES : 0;
    entry->sector_bytes = header                           ? AUDIO_SECTOR_BYTES
                          : is_same_text(extension, ".XA") ? XA_SECTOR_BYTES
                                                           : KEYON_SECTOR_BYTES;
    entry->bytes = file->bytes + header;
    entry->first_sector = index ? entry->first_sector + entry->sectors : FIRST_SECTOR;
    entry->sectors = (file->size - header) / entry->sector_bytes;
    return true;
}

static const uint8_t *sector_bytes(const drive_model *drive, uint32_t sector)
{
    disc_entry entry;
    for (uint32_t index = 0; next_entry(drive, index, &entry); index++) {
        if (sector - entry.first_sector < entry.sectors)
            return entry.bytes + (size_t)(sector - entry.first_sector) * entry.sector_bytes;
    }
    return NULL;
}

static uint32_t time_of_ms(uint32_t ms)
{
    return ms * (MACHINE_RATE / 100) / 10;
}

static uint32_t sector_time(const drive_model *drive)
{
    if (drive->activity == DRIVE_READING)
        return drive->sector_time;
    return MACHINE_RATE / SINGLE_SPEED / (drive->playing == KEYON_DISC_XA ? 2 : 1);
}

static void seek(drive_model *drive, drive_activity activity, uint32_t sector)
{
    uint32_t distance = sector > drive->head ? sector - drive->head : drive->head - sector;
    uint32_t ms = (distance < LONG_SEEK_SECTORS ? SHORT_SEEK_MS : LONG_SEEK_MS) +
                  distance / SECTORS_PER_SEEK_MS + drive->extra_seek_ms;
    uint32_t unfinished = drive->activity == DRIVE_PAUSING ? drive->countdown : 0;
    drive->is_seeking = distance || !drive->is_running_on;
    drive->activity = activity;
    drive->countdown = (drive->is_seeking ? unfinished + time_of_ms(ms) : 0) + sector_time(drive);
    drive->head = sector;
    drive->is_busy = true;
    drive->has_failed = false;
}

static void come_to_rest(drive_model *drive)
{
    if (drive->activity == DRIVE_READING || drive->activity == DRIVE_PLAYING) {
        drive->activity = DRIVE_PAUSING;
        drive->countdown = time_of_ms(PAUSE_MS);
    }
}

// ---- The drive interface ----

static bool find_file(void *context, const char *name, uint32_t *sector)
{
    disc_entry entry;
    for (uint32_t index = 0; next_entry(context, index, &entry); index++) {
        if (is_same_text(entry.name, name)) {
            *sector = entry.first_sector;
            return true;
        }
    }
    return false;
}

static bool start_read(void *context, uint32_t sector, uint32_t count, void *buffer)
{
    drive_model *drive = context;
    seek(drive, DRIVE_READING, sector);
    drive->buffer = buffer;
    drive->wanted = count;
    drive->delivered = 0;
    return true;
}

static keyon_drive_state poll_request(void *context, uint32_t *sectors)
{
    const drive_model *drive = context;
    *sectors = drive->delivered;
    if (drive->is_busy)
        return KEYON_DRIVE_BUSY;
    return drive->has_failed ? KEYON_DRIVE_FAILED : KEYON_DRIVE_IDLE;
}

static void end_request(void *context)
{
    come_to_rest(context);
}

static bool start_playing(void *context, keyon_disc_audio kind, uint32_t sector)
{
    drive_model *drive = context;
    drive->playing = kind;
    seek(drive, DRIVE_PLAYING, sector);
    return true;
}

static void set_filter(void *context, uint32_t file, uint32_t channel)
{
    drive_model *drive = context;
    drive->xa_file = file;
    drive->xa_channel = channel;
}

static bool get_position(void *context, uint32_t *sector)
{
    const drive_model *drive = context;
    *sector = drive->head - 1;
    return !drive->is_seeking;
}

void drive_model_init(drive_model *drive, keyon *audio, const machine_setup *setup,
                      uint32_t sectors_per_second)
{
    *drive = (drive_model){
        .calls = {drive, 0, find_file, start_read, poll_request, end_request, start_playing,
                  set_filter, get_position},
        .audio = audio,
        .setup = setup,
        .sector_time = MACHINE_RATE / sectors_per_second,
    };
    keyon_set_drive(audio, &drive->calls);
}

// ---- Time ----

static bool suffers(drive_model *drive, scene_drive_fault fault)
{
    if (!drive->faults[fault])
        return false;
    drive->faults[fault]--;
    return true;
}

static void deliver_sector(drive_model *drive)
{
    drive->head += suffers(drive, SCENE_SECTOR_DROPS);
    drive->head -= suffers(drive, SCENE_SECTOR_REPEATS);
    const uint8_t *bytes = sector_bytes(drive, drive->head++);
    drive->has_failed = !bytes || suffers(drive, SCENE_SECTOR_FAILS);
    if (!drive->has_failed)
        __builtin_memcpy(drive->buffer + (size_t)drive->delivered++ * KEYON_SECTOR_BYTES, bytes,
                         KEYON_SECTOR_BYTES);
    if (drive->delivered < drive->wanted && !drive->has_failed)
        return;
    come_to_rest(drive);
    drive->is_busy = false;
    drive->is_running_on = !drive->has_failed;
    keyon_service_drive(drive->audio);
    drive->is_running_on = false;
}

static void do_what_is_due(drive_model *drive)
{
    if (drive->activity == DRIVE_PAUSING) {
        drive->activity = DRIVE_RESTING;
        drive->is_busy = false;
        return;
    }
    drive->is_seeking = false;
    drive->countdown = sector_time(drive);
    if (drive->activity == DRIVE_READING) {
        deliver_sector(drive);
        return;
    }
    const uint8_t *bytes = sector_bytes(drive, drive->head++);
    if (drive->hear)
        drive->hear(drive, bytes);
}

static void take_for_game(drive_model *drive)
{
    drive->game_has_drive = keyon_take_drive(drive->audio);
    if (drive->game_has_drive) {
        drive->activity = DRIVE_RESTING;
        drive->head = 0;
    }
}

void drive_model_occupy(void *model, uint32_t ms)
{
    drive_model *drive = model;
    drive->game_time = (uint64_t)ms * MACHINE_RATE / 1000;
    drive->is_wanted = true;
    if (ms && !drive->game_has_drive)
        take_for_game(drive);
}

scene_drive drive_model_for_scenes(drive_model *drive)
{
    return (scene_drive){drive_model_occupy, drive, drive->faults};
}

uint32_t drive_model_advance(drive_model *drive, uint32_t samples)
{
    if (drive->activity != DRIVE_RESTING && !drive->countdown) {
        do_what_is_due(drive);
        if (drive->is_wanted && !drive->game_has_drive)
            take_for_game(drive);
    }
    if (drive->is_wanted && !drive->game_time) {
        drive->is_wanted = drive->game_has_drive = false;
        keyon_return_drive(drive->audio);
    }
    if (drive->is_wanted && drive->game_time < samples)
        samples = (uint32_t)drive->game_time;
    if (drive->activity != DRIVE_RESTING) {
        samples = keyon_min(samples, drive->countdown);
        drive->countdown -= samples;
    }
    drive->game_time -= drive->is_wanted ? samples : 0;
    return samples;
}
