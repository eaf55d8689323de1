#include "sound_files.h"

#include <SDL.h>

// A sector's number is its file's place in `files` and then its own place in the file.
enum { MOST_FILES = 256, FILE_SECTORS = 1 << 24 };

static struct {
    char name[16];
    SDL_RWops *stream;
} files[MOST_FILES];

static uint32_t sectors_read;
static bool has_failed;

static SDL_RWops *open_file(const char *name)
{
    char path[4096], *base = SDL_GetBasePath();
    SDL_snprintf(path, sizeof path, "%ssounds/ps1/%s", base ? base : "", name);
    SDL_free(base);
    return SDL_RWFromFile(path, "rb");
}

keyon_result sound_files_load_bank(keyon *audio, const char *name)
{
    size_t size;
    void *bank = SDL_LoadFile_RW(open_file(name), &size, true);
    keyon_result result = bank ? keyon_load_bank(audio, bank, size) : KEYON_ERROR_NO_FILE;
    SDL_free(bank);
    return result;
}

static bool find_file(void *context, const char *name, uint32_t *sector)
{
    (void)context;
    for (uint32_t i = 0; i < MOST_FILES; i++) {
        if (!files[i].stream) {
            SDL_strlcpy(files[i].name, name, sizeof files[i].name);
            files[i].stream = open_file(name);
        }
        *sector = i * FILE_SECTORS;
        if (SDL_strcmp(files[i].name, name) == 0)
            return files[i].stream != NULL;
    }
    return false;
}

// A few KiB from a desktop's disk come soon enough to wait for.
static bool read_sectors(void *context, uint32_t sector, uint32_t count, void *buffer)
{
    (void)context;
    SDL_RWops *stream = files[sector / FILE_SECTORS].stream;
    SDL_RWseek(stream, (Sint64)(sector % FILE_SECTORS) * KEYON_SECTOR_BYTES, RW_SEEK_SET);
    sectors_read = SDL_RWread(stream, buffer, KEYON_SECTOR_BYTES, count);
    has_failed = sectors_read < count;
    return true;
}

static keyon_drive_state poll_read(void *context, uint32_t *sectors)
{
    (void)context;
    *sectors = sectors_read;
    return has_failed ? KEYON_DRIVE_FAILED : KEYON_DRIVE_IDLE;
}

static void pause_read(void *context)
{
    (void)context; // it is over already
}

const keyon_drive SOUND_FILES_DRIVE = {
    .find = find_file, .read = read_sectors, .poll = poll_read, .pause = pause_read};

void sound_files_close(void)
{
    for (uint32_t i = 0; i < MOST_FILES && files[i].stream; i++) {
        SDL_RWclose(files[i].stream);
        files[i].stream = NULL;
    }
}
