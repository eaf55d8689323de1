// Results on disk, named by a digest of their source's contents and their recipe.
// A cache that is missing, damaged or read-only only makes a build slower. Safe from any thread.
#pragma once

#include "audio/sample.h"

// Raise this with any change to what a recipe makes, or to how an entry is laid out.
enum { CACHE_VERSION = 11 };

enum { CACHE_DIGEST_BYTES = 32 };
enum { CACHE_MOST_BYTES = 1020 << 20 }; // of entries, which leaves the index room within 1 GiB

typedef struct cache cache;

// Part of what stat() gives. A file whose stamp is unchanged is taken to have the same contents.
typedef struct file_stamp {
    uint64_t device, inode, size;
    int64_t modified_ns, changed_ns;
} file_stamp;

bool file_stamp_read(const char *path, file_stamp *stamp);
// Whether the stamp was over one tick of the file system's clock old at `time_us`, a value of
// g_get_real_time(). A newer one cannot be trusted, since a second write might not change it.
bool file_stamp_had_settled(const file_stamp *stamp, int64_t time_us);

typedef struct cache_key {
    char *entry_path; // NULL if there is no cache, or the source cannot be read
    const char *source_path;
    file_stamp stamp;
    cache *owner; // NULL for an entry whose writer does the pruning
} cache_key;

// The user's own cache.
const char *cache_default_directory(void);

// `directory` may be NULL, for a cache that holds nothing.
cache *cache_open(const char *directory);
void cache_close(cache *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cache, cache_close)

// The same for two recipes if, and only if, they do the same to a source. The caller frees it.
char *recipe_identity(const sample_recipe *recipe);

// `kind` tells apart the different results of one recipe.
cache_key cache_key_of(cache *self, const sample_recipe *recipe, const char *kind);
void cache_key_clear(cache_key *key);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cache_key, cache_key_clear)

// NULL unless there is a whole entry.
GBytes *cache_read(const cache_key *key);
// Adds a checksum to `entry` and stores it.
void cache_write(const cache_key *key, GByteArray *entry);

// Removes the entries that were used longest ago, until the rest take at most `most_bytes`.
// Closing a cache that has been written to does this.
void cache_prune(const char *directory, size_t most_bytes);
