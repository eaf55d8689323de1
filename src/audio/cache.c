#include "audio/cache.h"

#include "audio/recording.h"
#include "base/bytes.h"

#include <glib/gstdio.h>
#include <libavcodec/version.h>
#include <sndfile.h>
#include <soxr.h>
#include <zlib.h>

enum { CHECKSUM_BYTES = 4, MOST_REMEMBERED = 1 << 14, NANOSECONDS = 1000000000 };
enum { SLOW_DIGEST_BYTES = 16 << 20 };

// Reading every source again would cost more than the rest of a rebuild, so digests are remembered.
typedef struct known_file {
    file_stamp stamp;
    uint8_t digest[CACHE_DIGEST_BYTES];
} known_file;

struct cache {
    char *directory, *index_path;
    GMutex lock;
    GHashTable *known; // of known_file, by stamp
    GByteArray *index; // known_file again, oldest first, as they are saved
    bool has_new_digests;
    int has_new_entries; // atomic
};

static unsigned hash_stamp(const void *stamp)
{
    return (unsigned)((const file_stamp *)stamp)->inode;
}

static gboolean stamps_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(file_stamp)) == 0;
}

static GBytes *read_checked(const char *path)
{
    char *data;
    size_t size;
    if (!g_file_get_contents(path, &data, &size, NULL))
        return NULL;
    const uint8_t *bytes = (const uint8_t *)data;
    if (size >= CHECKSUM_BYTES &&
        read_le32(bytes + size - CHECKSUM_BYTES) == crc32_z(0, bytes, size - CHECKSUM_BYTES))
        return g_bytes_new_take(data, size - CHECKSUM_BYTES);
    g_free(data);
    return NULL;
}

static void write_checked(const char *path, GByteArray *contents)
{
    append_le32(contents, (uint32_t)crc32_z(0, contents->data, contents->len));
    g_file_set_contents_full(path, (const char *)contents->data, contents->len,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0666, NULL);
}

static void remember(cache *self, const void *file)
{
    g_hash_table_add(self->known, g_memdup2(file, sizeof(known_file)));
    append_data(self->index, file, sizeof(known_file));
}

const char *cache_default_directory(void)
{
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "keyon", NULL);
    return g_intern_string(path);
}

cache *cache_open(const char *directory)
{
    cache *self = g_new0(cache, 1);
    g_mutex_init(&self->lock);
    self->known = g_hash_table_new_full(hash_stamp, stamps_equal, g_free, NULL);
    self->index = g_byte_array_new();
    if (!directory || g_mkdir_with_parents(directory, 0777) != 0)
        return self;
    self->directory = g_strdup(directory);
    self->index_path = g_build_filename(directory, "index", NULL);
    g_autoptr(GBytes) index = read_checked(self->index_path);
    size_t size = 0;
    const uint8_t *data = index ? g_bytes_get_data(index, &size) : NULL;
    size_t count = size / sizeof(known_file);
    for (size_t i = count - MIN(count, MOST_REMEMBERED); i < count; i++)
        remember(self, data + i * sizeof(known_file));
    return self;
}

void cache_close(cache *self)
{
    if (self->has_new_digests)
        write_checked(self->index_path, self->index);
    if (self->has_new_entries)
        cache_prune(self->directory, CACHE_MOST_BYTES);
    g_hash_table_unref(self->known);
    g_byte_array_unref(self->index);
    g_mutex_clear(&self->lock);
    g_free(self->directory);
    g_free(self->index_path);
    g_free(self);
}

bool file_stamp_read(const char *path, file_stamp *stamp)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *stamp = (file_stamp){
        status.st_dev, status.st_ino, (uint64_t)status.st_size,
        (int64_t)((uint64_t)status.st_mtim.tv_sec * NANOSECONDS + (uint64_t)status.st_mtim.tv_nsec),
        status.st_ctim.tv_sec * NANOSECONDS + status.st_ctim.tv_nsec};
    return true;
}

bool file_stamp_had_settled(const file_stamp *stamp, int64_t time_us)
{
    enum { FINE_TICK_NS = 20000000 };
    int64_t tick = stamp->modified_ns % NANOSECONDS ? FINE_TICK_NS : 2LL * NANOSECONDS;
    return time_us * 1000 - stamp->changed_ns > tick;
}

static bool digest_file(cache *self, const sample_recipe *recipe, known_file *file)
{
    const char *path = recipe->path;
    if (!file_stamp_read(path, &file->stamp))
        return false;
    g_mutex_lock(&self->lock);
    const known_file *known = g_hash_table_lookup(self->known, file);
    if (known)
        *file = *known;
    g_mutex_unlock(&self->lock);
    if (known)
        return true;

    bool is_settled = file_stamp_had_settled(&file->stamp, g_get_real_time());
    g_autoptr(GMappedFile) contents = g_mapped_file_new(path, false, NULL);
    if (!contents || !g_mapped_file_get_length(contents))
        return false;
    byte_span bytes = {(const uint8_t *)g_mapped_file_get_contents(contents),
                       g_mapped_file_get_length(contents)};
    // A recording that is too long is refused without the wait for its digest.
    if (bytes.size > SLOW_DIGEST_BYTES && !recipe_check_header(recipe, bytes))
        return false;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, bytes.data, (gssize)bytes.size);
    g_checksum_get_digest(sum, file->digest, &(size_t){CACHE_DIGEST_BYTES});
    g_mutex_lock(&self->lock);
    if (is_settled) {
        remember(self, file);
        self->has_new_digests = true;
    }
    g_mutex_unlock(&self->lock);
    return true;
}

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const uint8_t *)text, (gssize)strlen(text) + 1);
}

// `keys` covers the fields that a project sets. Those listed here are set by the targets.
char *recipe_identity(const sample_recipe *recipe)
{
    const sample_loop *loop = &recipe->loop;
    const double fields[] = {
        recipe->codec,       recipe->stream,         recipe->rate,      recipe->loops_by_seek,
        recipe->headroom_db, recipe->keeps_rate,     recipe->most_rate, recipe->restart_frames,
        recipe->rate_limit,  recipe->has_loop_count, loop->kind};
    g_autofree char *text = g_base64_encode((const guchar *)fields, sizeof fields);
    return g_strconcat(recipe->keys, text, NULL);
}

static void add_recipe(GChecksum *sum, const sample_recipe *recipe)
{
    const size_t versions[] = {CACHE_VERSION, sizeof(sample)};
    g_autofree char *identity = recipe_identity(recipe);
    g_checksum_update(sum, (const uint8_t *)versions, sizeof versions);
    add_text(sum, identity);
    add_text(sum, sf_version_string());
    add_text(sum, LIBAVCODEC_IDENT);
    add_text(sum, soxr_version());
}

static void add_clip(GChecksum *sum, const clip *audio)
{
    const double fields[] = {audio->rate, audio->channels, audio->loop_start, audio->loop_end};
    g_checksum_update(sum, (const uint8_t *)fields, sizeof fields);
    add_text(sum, audio->warning ? audio->warning : "");
    g_checksum_update(sum, (const uint8_t *)audio->samples,
                      (gssize)(audio->frames * audio->channels * sizeof(float)));
}

cache_key cache_key_of(cache *self, const sample_recipe *recipe, const char *kind)
{
    known_file file = {0};
    if (!self->directory || !recipe->keys || (recipe->path && !digest_file(self, recipe, &file)))
        return (cache_key){0};
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_recipe(sum, recipe);
    if (recipe->path) {
        // The extension is all that tells one kind of bare codes from another.
        const char *extension = strrchr(recipe->path, '.');
        add_text(sum, extension && !strchr(extension, G_DIR_SEPARATOR) ? extension : "");
        g_checksum_update(sum, file.digest, sizeof file.digest);
    } else {
        add_clip(sum, recipe->clip);
    }
    if (recipe->spu_blocks)
        g_checksum_update(sum, g_bytes_get_data(recipe->spu_blocks, NULL),
                          (gssize)g_bytes_get_size(recipe->spu_blocks));
    char *path = g_strconcat(self->directory, G_DIR_SEPARATOR_S, g_checksum_get_string(sum), ".",
                             kind, NULL);
    return (cache_key){path, recipe->path, file.stamp, self};
}

void cache_key_clear(cache_key *key)
{
    g_clear_pointer(&key->entry_path, g_free);
}

GBytes *cache_read(const cache_key *key)
{
    return key->entry_path ? read_checked(key->entry_path) : NULL;
}

void cache_write(const cache_key *key, GByteArray *entry)
{
    // A source that was saved during the work may not be the one that the key names.
    file_stamp now;
    if (key->entry_path && (!key->source_path || (file_stamp_read(key->source_path, &now) &&
                                                  stamps_equal(&now, &key->stamp))))
        write_checked(key->entry_path, entry);
    if (key->entry_path && key->owner)
        g_atomic_int_set(&key->owner->has_new_entries, true);
}

typedef struct stored_entry {
    char *path;
    size_t bytes;
    time_t used;
} stored_entry;

static int newest_first(const void *a, const void *b)
{
    time_t first = ((const stored_entry *)a)->used, second = ((const stored_entry *)b)->used;
    return (first < second) - (first > second);
}

void cache_prune(const char *directory, size_t most_bytes)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(stored_entry));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        GStatBuf status;
        if (strspn(name, "0123456789abcdef") != 2 * CACHE_DIGEST_BYTES ||
            g_stat(path, &status) != 0)
            continue;
        stored_entry entry = {g_steal_pointer(&path), (size_t)status.st_size,
                              MAX(status.st_atime, status.st_mtime)};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, newest_first);
    size_t total = 0;
    for (unsigned i = 0; i < entries->len; i++) {
        stored_entry entry = g_array_index(entries, stored_entry, i);
        // An entry that could never fit does not push out the rest.
        bool is_too_large = entry.bytes > most_bytes;
        total += is_too_large ? 0 : entry.bytes;
        if (is_too_large || total > most_bytes)
            g_remove(entry.path);
        g_free(entry.path);
    }
}
