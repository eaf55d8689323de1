// A record is the report, the warnings and then each file's path and stamp. Texts end in a zero.
#include "cli/build_record.h"

#include "audio/cache.h"
#include "base/bytes.h"
#include "base/files.h"

// On a system without this, no build is recorded.
static const char TOOL_PATH[] = "/proc/self/exe";

struct build_record {
    cache_key key;
    int64_t started_us;
};

build_record *build_record_open(const char *request)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *whole = g_strconcat(here, "\n", request, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
    build_record *self = g_new0(build_record, 1);
    self->key.entry_path = g_strconcat(cache_default_directory(), "/", digest, ".built", NULL);
    self->started_us = g_get_real_time();
    return self;
}

void build_record_free(build_record *self)
{
    cache_key_clear(&self->key);
    g_free(self);
}

char *build_record_report(const build_record *self)
{
    g_autoptr(GBytes) entry = cache_read(&self->key);
    size_t size = 0;
    const char *report = entry ? g_bytes_get_data(entry, &size) : NULL;
    if (!size)
        return NULL;
    const char *warnings = strchr(report, '\0') + 1;
    for (const char *path = strchr(warnings, '\0') + 1; path < report + size;) {
        const char *recorded = strchr(path, '\0') + 1;
        file_stamp now;
        if (!file_stamp_read(path, &now) || memcmp(&now, recorded, sizeof now) != 0)
            return NULL;
        path = recorded + sizeof now;
    }
    fputs(warnings, stderr);
    return g_strdup(report);
}

// Fails for an input that changed as the build began, or later. `began` is NULL for an output.
static bool append_file(GByteArray *entry, const char *path, const int64_t *began)
{
    file_stamp stamp;
    if (!file_stamp_read(path, &stamp) || (began && !file_stamp_had_settled(&stamp, *began)))
        return false;
    append_data(entry, path, strlen(path) + 1);
    append_data(entry, &stamp, sizeof stamp);
    return true;
}

void build_record_save(const build_record *self, const GPtrArray *inputs, const GPtrArray *outputs,
                       const char *report, const char *warnings)
{
    g_autoptr(GByteArray) entry = g_byte_array_new();
    append_data(entry, report, strlen(report) + 1);
    append_data(entry, warnings, strlen(warnings) + 1);
    bool is_complete = append_file(entry, TOOL_PATH, &self->started_us);
    for (unsigned i = 0; is_complete && i < inputs->len; i++)
        is_complete = append_file(entry, inputs->pdata[i], &self->started_us);
    for (unsigned i = 0; is_complete && i < outputs->len; i++)
        is_complete = append_file(entry, ((const output_file *)outputs->pdata[i])->name, NULL);
    if (!is_complete)
        return;
    bool is_new = !g_file_test(self->key.entry_path, G_FILE_TEST_EXISTS);
    cache_write(&self->key, entry);
    if (is_new)
        cache_prune(cache_default_directory(), CACHE_MOST_BYTES);
}
