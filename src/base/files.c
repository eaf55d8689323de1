#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

GBytes *read_input(const char *path, size_t most_bytes, position at, diagnostics *diag)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        report_error(diag, at, "cannot read '%s': %s", path, g_strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        report_error(diag, at, "cannot read '%s': it is not a file", path);
        return NULL;
    }
    if ((size_t)status.st_size > most_bytes) {
        g_autofree char *limit = g_format_size_full(most_bytes, G_FORMAT_SIZE_IEC_UNITS);
        report_error(diag, at, "'%s' is larger than the limit of %s", path, limit);
        return NULL;
    }
    char *contents;
    size_t size;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &contents, &size, &error)) {
        report_error(diag, at, "%s", error->message);
        return NULL;
    }
    return g_bytes_new_take(contents, size);
}

bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

bool path_has_any_extension(const char *path, const char *const *extensions)
{
    while (*extensions && !path_has_extension(path, *extensions))
        extensions++;
    return *extensions;
}

static void free_output(void *element)
{
    output_file *file = element;
    g_free(file->name);
    g_bytes_unref(file->bytes);
    g_free(file);
}

GPtrArray *output_list_new(void)
{
    return g_ptr_array_new_with_free_func(free_output);
}

void output_list_add(GPtrArray *files, const char *name, GBytes *bytes)
{
    output_file *file = g_new(output_file, 1);
    *file = (output_file){.name = g_strdup(name), .bytes = bytes};
    g_ptr_array_add(files, file);
}

void output_list_add_text(GPtrArray *files, const char *name, GString *text)
{
    output_list_add(files, name, g_string_free_to_bytes(text));
}

const output_file *output_list_find(const GPtrArray *files, const char *name)
{
    for (unsigned i = 0; i < files->len; i++) {
        const output_file *file = files->pdata[i];
        if (g_str_equal(file->name, name))
            return file;
    }
    return NULL;
}

static GArray *status_of_each(const GPtrArray *paths)
{
    GArray *statuses = g_array_new(false, false, sizeof(struct stat));
    for (unsigned i = 0; paths && i < paths->len; i++) {
        struct stat status;
        if (stat(paths->pdata[i], &status) == 0)
            g_array_append_val(statuses, status);
    }
    return statuses;
}

static bool may_replace(const char *path, const GArray *inputs, diagnostics *diag)
{
    struct stat existing;
    if (stat(path, &existing) != 0)
        return true;
    if (!S_ISREG(existing.st_mode))
        return report_error(diag, NOWHERE, "cannot write '%s': it is not a file", path);
    for (unsigned i = 0; i < inputs->len; i++) {
        const struct stat *input = &g_array_index(inputs, struct stat, i);
        if (input->st_dev == existing.st_dev && input->st_ino == existing.st_ino)
            return report_error(diag, NOWHERE, "'%s' is an input; give the output another name",
                                path);
    }
    return true;
}

static bool write_whole(const char *path, GBytes *bytes)
{
    g_autofree char *directory = g_path_get_dirname(path);
    FILE *stream = g_mkdir_with_parents(directory, 0777) == 0 ? fopen(path, "wb") : NULL;
    if (!stream)
        return false;
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    bool written = size == 0 || fwrite(data, size, 1, stream) == 1;
    return fclose(stream) == 0 && written;
}

static void check_directory_for(const char *directory, const char *path, diagnostics *diag)
{
    g_autofree char *nearest = g_canonicalize_filename(directory, NULL);
    while (access(nearest, F_OK) != 0 && errno == ENOENT) {
        char *parent = g_path_get_dirname(nearest);
        g_free(nearest);
        nearest = parent;
    }
    g_autofree char *inside = g_build_filename(nearest, ".", NULL);
    if (access(inside, W_OK) != 0)
        report_error(diag, NOWHERE, "cannot write '%s': %s", path, g_strerror(errno));
}

void check_writable(const char *path, diagnostics *diag)
{
    g_autofree char *directory = path ? g_path_get_dirname(path) : NULL;
    if (path)
        check_directory_for(directory, path, diag);
}

void check_writable_directory(const char *path, diagnostics *diag)
{
    check_directory_for(path, path, diag);
}

static bool report_failed_write(const output_file *file, diagnostics *diag)
{
    return report_error(diag, NOWHERE, "cannot write '%s': %s", file->name, g_strerror(errno));
}

static bool stage(const output_file *file, const GPtrArray *staged_so_far, const GArray *inputs,
                  diagnostics *diag)
{
    const char *staged = staged_so_far->pdata[staged_so_far->len - 1];
    if (access(staged, F_OK) == 0)
        return report_error(diag, NOWHERE, "two outputs are both named '%s'", file->name);
    return may_replace(file->name, inputs, diag) &&
           (write_whole(staged, file->bytes) || report_failed_write(file, diag));
}

// A file is written under its name, this mark and the process ID, and then renamed.
#define STAGED_MARK ".keyon-part-"

static void remove_abandoned_files(const char *directory)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        const char *mark = g_strrstr(name, STAGED_MARK);
        guint64 writer;
        if (!mark ||
            !g_ascii_string_to_unsigned(mark + strlen(STAGED_MARK), 10, 1, G_MAXINT, &writer, NULL))
            continue;
        // Our own ID is an earlier run's too: under Docker, every run may get the same one.
        if ((pid_t)writer == getpid() || (kill((pid_t)writer, 0) != 0 && errno == ESRCH)) {
            g_autofree char *path = g_build_filename(directory, name, NULL);
            g_unlink(path);
        }
    }
}

static void tidy_after_killed_runs(const GPtrArray *files)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *directory = g_path_get_dirname(((output_file *)files->pdata[i])->name);
        if (g_hash_table_add(seen, g_strdup(directory)))
            remove_abandoned_files(directory);
    }
}

// An interruption waits until the outputs are all new or all old. Returns the mask to restore.
static sigset_t hold_interruptions(void)
{
    sigset_t held, before;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    sigaddset(&held, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

bool write_outputs(const GPtrArray *files, const GPtrArray *inputs, diagnostics *diag)
{
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) input_statuses = status_of_each(inputs);
    tidy_after_killed_runs(files);
    sigset_t signals = hold_interruptions();
    bool ok = true;
    for (unsigned i = 0; ok && i < files->len; i++) {
        const output_file *file = files->pdata[i];
        g_ptr_array_add(staged, g_strdup_printf("%s" STAGED_MARK "%d", file->name, getpid()));
        ok = stage(file, staged, input_statuses, diag);
    }
    for (unsigned i = 0; i < staged->len; i++) {
        const output_file *file = files->pdata[i];
        if (ok && g_rename(staged->pdata[i], file->name) != 0)
            ok = report_failed_write(file, diag);
        if (!ok)
            g_unlink(staged->pdata[i]);
    }
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    return ok;
}
