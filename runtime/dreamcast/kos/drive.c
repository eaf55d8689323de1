// A keyon_drive over the file system. Its reads wait, so a thread makes them.
#include "dreamcast/kos/glue.h"

#include <kos/sem.h>
#include <stdio.h>

enum {
    // A sector's number is its file's place in the directory and then its own place in the file.
    FILE_SECTORS = (1ull << 32) / KEYON_KOS_MOST_FILES,
    // Between pieces a pause is noticed, and the stream gets what has come.
    PIECE_SECTORS = 4,
};

// The driver's lock guards all but `wake` and the open file, which only the thread uses.
static struct reader {
    kthread_t *thread;
    semaphore_t wake;
    file_t file;
    uint32_t file_index;

    keyon_drive_state state;
    uint32_t sector, count, done;
    uint8_t *buffer;
    bool is_ending;
} reader;

static void close_file(void)
{
    if (reader.file != FILEHND_INVALID)
        fs_close(reader.file);
    reader.file = FILEHND_INVALID;
}

// A seek to where the file already is leaves the drive streaming.
static bool read_sectors(uint32_t sector, uint32_t count, void *buffer)
{
    if (reader.file == FILEHND_INVALID || reader.file_index != sector / FILE_SECTORS) {
        close_file();
        reader.file_index = sector / FILE_SECTORS;
        reader.file = keyon_kos_open_file(reader.file_index);
    }
    off_t offset = (off_t)(sector % FILE_SECTORS) * KEYON_SECTOR_BYTES;
    ssize_t bytes = (ssize_t)count * KEYON_SECTOR_BYTES;
    if (reader.file != FILEHND_INVALID && fs_seek(reader.file, offset, SEEK_SET) == offset &&
        fs_read(reader.file, buffer, bytes) == bytes)
        return true;
    close_file(); // opening the lid spoils a descriptor for good
    return false;
}

// Called and returns with the lock held.
static bool serve_request(void)
{
    bool is_sound = true;
    while (reader.done < reader.count && is_sound && !reader.is_ending) {
        uint32_t left = reader.count - reader.done;
        uint32_t count = left < PIECE_SECTORS ? left : PIECE_SECTORS;
        uint32_t sector = reader.sector + reader.done;
        uint8_t *buffer = reader.buffer + reader.done * KEYON_SECTOR_BYTES;
        mutex_unlock(&keyon_kos.mutex);
        is_sound = read_sectors(sector, count, buffer);
        mutex_lock(&keyon_kos.mutex);
        reader.done += is_sound ? count : 0;
    }
    return is_sound;
}

static void *keep_reading(void *unused)
{
    while (sem_wait(&reader.wake) == 0 && !keyon_kos.is_closing) {
        mutex_lock(&keyon_kos.mutex);
        bool has_succeeded = serve_request();
        reader.state = has_succeeded ? KEYON_DRIVE_IDLE : KEYON_DRIVE_FAILED;
        // After a failure the next try waits for a tick, or this thread would never rest.
        if (has_succeeded)
            keyon_service_drive(keyon_kos.audio);
        mutex_unlock(&keyon_kos.mutex);
    }
    close_file();
    return unused;
}

static bool find_file(void *context, const char *name, uint32_t *sector)
{
    (void)context;
    bool is_found = keyon_kos_find_file(name, sector);
    *sector *= FILE_SECTORS;
    return is_found;
}

static bool start_read(void *context, uint32_t sector, uint32_t count, void *buffer)
{
    (void)context;
    reader.state = KEYON_DRIVE_BUSY;
    reader.sector = sector;
    reader.count = count;
    reader.done = 0;
    reader.buffer = buffer;
    reader.is_ending = false;
    sem_signal(&reader.wake);
    return true;
}

static keyon_drive_state poll_request(void *context, uint32_t *sectors)
{
    (void)context;
    *sectors = reader.done;
    return reader.state;
}

static void end_request(void *context)
{
    (void)context;
    reader.is_ending = true;
}

static void close_files(void)
{
    sem_signal(&reader.wake);
    thd_join(reader.thread, NULL);
    reader.state = KEYON_DRIVE_IDLE;
    keyon_kos_forget_files();
}

keyon_result keyon_kos_open_directory(keyon *audio, const char *directory)
{
    static const keyon_drive DRIVE = {
        .find = find_file, .read = start_read, .poll = poll_request, .pause = end_request};
    if (audio != keyon_kos.audio || keyon_kos.close_files || !directory)
        return KEYON_ERROR_ARGUMENT;
    keyon_result result = keyon_kos_list_files(directory);
    if (result == KEYON_OK) {
        reader = (struct reader){.wake = SEM_INITIALIZER(0), .file = FILEHND_INVALID};
        reader.thread = keyon_kos_start_thread("keyon read", keep_reading);
        result = reader.thread ? KEYON_OK : KEYON_ERROR_MEMORY;
    }
    if (result != KEYON_OK) {
        keyon_kos_forget_files();
        return result;
    }
    keyon_kos.close_files = close_files;
    keyon_set_drive(audio, &DRIVE);
    return KEYON_OK;
}
