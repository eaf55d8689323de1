// A list is {"project": its file's path from the directory, "files": [[name, fingerprint], ...]}.
#include "cli/written_files.h"

#include "common/arithmetic.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <sys/stat.h>

typedef struct target_files {
    char *directory, *list_path;
    json_t *now, *stale;  // arrays of entries
    GPtrArray *old_lists; // paths of those that nothing replaces, as when the project is renamed
} target_files;

typedef struct written_files {
    const project *proj;
    const char *directory, *project_path;
} written_files;

static void free_target_files(void *element)
{
    target_files *each = element;
    g_free(each->directory);
    g_free(each->list_path);
    json_decref(each->now);
    json_decref(each->stale);
    g_ptr_array_unref(each->old_lists);
    g_free(each);
}

// Relative, so that the tree can be moved, and escaped as in a URI, since it need not be UTF-8.
static char *path_from(const char *directory, const char *path)
{
    g_autofree char *whole_directory = g_canonicalize_filename(directory, NULL);
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    g_auto(GStrv) from = g_strsplit(whole_directory, "/", -1);
    g_auto(GStrv) to = g_strsplit(whole_path, "/", -1);
    size_t shared = 0;
    while (from[shared] && to[shared] && g_str_equal(from[shared], to[shared]))
        shared++;
    GString *text = g_string_new("");
    for (size_t i = shared; from[i]; i++)
        g_string_append(text, "../");
    g_autofree char *rest = g_strjoinv("/", to + shared);
    return g_string_free(g_string_append_uri_escaped(text, rest, "/", false), false);
}

// Shows whether a file has been edited, and is quick enough for a disc's worth at every build.
static char *fingerprint(GBytes *bytes)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    uint32_t sum = 0, words[256];
    for (size_t done = 0; done < size; done += sizeof words) {
        size_t count = MIN(sizeof words, size - done);
        words[(count - 1) / 4] = 0;
        memcpy(words, data + done, count);
        sum = keyon_checksum(sum, words, (count + 3) / 4);
    }
    return g_strdup_printf("%zu:%08x", size, sum);
}

static void add_stale_entries(target_files *to, const json_t *entries, const GPtrArray *files)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *name, *recorded;
        if (json_unpack(entry, "[ss]", &name, &recorded) == 0 && !strchr(name, '/') &&
            !(files && output_list_find(files, name)))
            json_array_append(to->stale, entry);
    }
}

// Projects may share a directory. A list belongs to this project if it names the project's file,
// or if this build is about to replace it.
static void read_lists(const written_files *self, target_files *to, const char *prefix,
                       const GPtrArray *files)
{
    g_autoptr(GDir) listing = g_dir_open(self->directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, prefix) || !g_str_has_suffix(name, ".json"))
            continue;
        g_autofree char *path = g_build_filename(self->directory, name, NULL);
        json_auto_t *list = json_load_file(path, 0, NULL);
        bool is_replaced = files && g_str_equal(path, to->list_path);
        const char *owner = json_string_value(json_object_get(list, "project"));
        if (is_replaced || g_strcmp0(owner, self->project_path) == 0) {
            add_stale_entries(to, json_object_get(list, "files"), files);
            if (!is_replaced)
                g_ptr_array_add(to->old_lists, g_steal_pointer(&path));
        }
    }
}

// `files` is NULL if the project is no longer for the target.
static target_files *list_files(const written_files *self, const char *machine,
                                const GPtrArray *files)
{
    g_autofree char *prefix = g_strdup_printf(".keyon-%s-", machine);
    g_autofree char *list_name = g_strconcat(prefix, self->proj->name, ".json", NULL);
    target_files *each = g_new(target_files, 1);
    *each = (target_files){g_build_filename(self->directory, machine, NULL),
                           g_build_filename(self->directory, list_name, NULL), json_array(),
                           json_array(), g_ptr_array_new_with_free_func(g_free)};
    for (unsigned i = 0; files && i < files->len; i++) {
        const output_file *file = files->pdata[i];
        g_autofree char *sum = fingerprint(file->bytes);
        json_array_append_new(each->now, json_pack("[ss]", file->name, sum));
    }
    read_lists(self, each, prefix, files);
    return each;
}

static void add_list(GPtrArray *outputs, const written_files *self, const target_files *each,
                     bool has_stale)
{
    json_t *entries = json_copy(each->now);
    if (has_stale)
        json_array_extend(entries, each->stale);
    json_auto_t *list = json_pack("{s:s, s:o}", "project", self->project_path, "files", entries);
    g_autofree char *text = json_dumps(list, 0);
    output_list_add_text(outputs, each->list_path, g_string_append_c(g_string_new(text), '\n'));
}

static bool is_file_at(const struct stat *file, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

// Compares files and not names: where case is ignored, an old name can be a new output's.
static bool is_in_use(const struct stat *file, const GPtrArray *inputs, const GPtrArray *outputs)
{
    bool is_used = false;
    for (unsigned i = 0; !is_used && i < inputs->len; i++)
        is_used = is_file_at(file, inputs->pdata[i]);
    for (unsigned i = 0; !is_used && i < outputs->len; i++)
        is_used = is_file_at(file, ((const output_file *)outputs->pdata[i])->name);
    return is_used;
}

static bool is_as_written(const char *path, const char *recorded)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    g_autofree char *found = bytes ? fingerprint(bytes) : NULL;
    return g_strcmp0(found, recorded) == 0;
}

static bool remove_stale(const written_files *self, const target_files *each,
                         const GPtrArray *outputs, diagnostics *diag)
{
    for (size_t i = 0; i < json_array_size(each->stale); i++) {
        const char *name, *recorded;
        json_unpack(json_array_get(each->stale, i), "[ss]", &name, &recorded);
        g_autofree char *path = g_build_filename(each->directory, name, NULL);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && is_as_written(path, recorded) &&
            !is_in_use(&status, self->proj->inputs, outputs) && g_unlink(path) != 0)
            return report_error(diag, NOWHERE, "cannot remove '%s', left by an earlier build: %s",
                                path, g_strerror(errno));
    }
    for (unsigned i = 0; i < each->old_lists->len; i++)
        g_unlink(each->old_lists->pdata[i]);
    if (!json_array_size(each->now) && each->old_lists->len)
        g_rmdir(each->directory); // which leaves one that is not empty
    return true;
}

// The lists go first, and name the stale files until those have gone, so a killed run loses track
// of none.
bool replace_written_files(const project *proj, const char *directory, const GPtrArray *builds,
                           const GPtrArray *outputs, diagnostics *diag)
{
    g_autofree char *project_path = path_from(directory, proj->inputs->pdata[0]);
    const written_files *self = &(written_files){proj, directory, project_path};
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(free_target_files);
    for (unsigned i = 0; i < builds->len; i++) {
        const target_build *build = builds->pdata[i];
        g_ptr_array_add(targets, list_files(self, target_name(build->target), build->files));
    }
    for (const target *const *each = TARGETS; *each; each++) {
        if (!project_has_target(proj, (*each)->id))
            g_ptr_array_add(targets, list_files(self, target_name(*each), NULL));
    }

    g_autoptr(GPtrArray) all = output_list_new();
    g_autoptr(GPtrArray) shorter_lists = output_list_new();
    for (unsigned i = 0; i < targets->len; i++) {
        const target_files *each = targets->pdata[i];
        if (json_array_size(each->now))
            add_list(all, self, each, true);
        if (json_array_size(each->now) && json_array_size(each->stale))
            add_list(shorter_lists, self, each, false);
    }
    for (unsigned i = 0; i < outputs->len; i++) {
        const output_file *file = outputs->pdata[i];
        output_list_add(all, file->name, g_bytes_ref(file->bytes));
    }
    bool ok = write_outputs(all, self->proj->inputs, diag);
    for (unsigned i = 0; ok && i < targets->len; i++)
        ok = remove_stale(self, targets->pdata[i], outputs, diag);
    return ok && write_outputs(shorter_lists, self->proj->inputs, diag);
}
