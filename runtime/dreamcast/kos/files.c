// The directory of Keyon's files, and loading banks from it.
#include "dreamcast/kos/glue.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NAME_BYTES = sizeof "ABCDEFGH.KYB", PIECE_BYTES = 32 * 1024, DMA_ALIGNMENT = 32 };

// Names are kept as the file system spells them: a disc's come in lower case.
static struct listing {
    char *directory;
    char (*names)[NAME_BYTES];
    uint32_t count;
} listing;

static keyon_result add_name(const char *name)
{
    if (listing.count == KEYON_KOS_MOST_FILES)
        return KEYON_ERROR_MEMORY;
    void *names = realloc(listing.names, (listing.count + 1) * NAME_BYTES);
    if (!names)
        return KEYON_ERROR_MEMORY;
    listing.names = names;
    snprintf(listing.names[listing.count++], NAME_BYTES, "%.*s", NAME_BYTES - 1, name);
    return KEYON_OK;
}

keyon_result keyon_kos_list_files(const char *directory)
{
    file_t entries = fs_open(directory, O_RDONLY | O_DIR);
    if (entries == FILEHND_INVALID)
        return KEYON_ERROR_NO_FILE;
    listing.directory = strdup(directory);
    keyon_result result = listing.directory ? KEYON_OK : KEYON_ERROR_MEMORY;
    for (const dirent_t *entry; result == KEYON_OK && (entry = fs_readdir(entries));) {
        if (strlen(entry->name) < NAME_BYTES)
            result = add_name(entry->name);
    }
    fs_close(entries);
    return result;
}

void keyon_kos_forget_files(void)
{
    free(listing.directory);
    free(listing.names);
    listing = (struct listing){0};
}

bool keyon_kos_find_file(const char *name, uint32_t *index)
{
    for (*index = 0; *index < listing.count; ++*index) {
        if (strcasecmp(listing.names[*index], name) == 0)
            return true;
    }
    return false;
}

file_t keyon_kos_open_file(uint32_t index)
{
    char path[PATH_MAX];
    if (index >= listing.count)
        return FILEHND_INVALID;
    snprintf(path, sizeof path, "%s/%s", listing.directory, listing.names[index]);
    return fs_open(path, O_RDONLY);
}

static keyon_result feed_file(keyon *audio, file_t file, void *piece)
{
    keyon_result result = KEYON_OK;
    keyon_begin_bank(audio);
    for (ssize_t bytes; result == KEYON_OK && (bytes = fs_read(file, piece, PIECE_BYTES)) != 0;)
        result = bytes < 0 ? KEYON_ERROR_STORAGE : keyon_feed_bank(audio, piece, (size_t)bytes);
    keyon_result finished = keyon_finish_bank(audio);
    return result == KEYON_OK ? finished : result;
}

keyon_result keyon_kos_load_bank(keyon *audio, const char *name)
{
    uint32_t index;
    if (!keyon_kos_find_file(name, &index))
        return KEYON_ERROR_NO_FILE;
    file_t file = keyon_kos_open_file(index);
    if (file == FILEHND_INVALID)
        return KEYON_ERROR_STORAGE;
    void *piece = memalign(DMA_ALIGNMENT, PIECE_BYTES);
    keyon_result result = piece ? feed_file(audio, file, piece) : KEYON_ERROR_MEMORY;
    free(piece);
    fs_close(file);
    return result;
}
