// A page opened from disk can fetch nothing, but it can load scripts. So beside it lies a
// directory of them: status.js, which it polls; build.js, which it loads when the status names a
// new build; and one for each blob, of which it loads only those that it lacks.
#include "studio/parts.h"

#include <glib/gstdio.h>
#include <signal.h>

enum { POLL_US = 100000, CLOCK_SLACK_US = 20000 };

typedef struct watch {
    const studio_options *options;
    char *directory;
    studio_build *good; // the last that had no errors, or NULL
    char *good_name;    // a digest of it
    GPtrArray *inputs;  // of the last build, good or not
    diagnostics *diag;
} watch;

static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
    is_interrupted = true;
    signal(number, SIG_DFL); // a second one does not wait for the build
}

// Adds to `state` what any change to the file alters. Returns whether it changed after `since_us`.
static bool add_status(GString *state, const char *path, gint64 since_us)
{
    GStatBuf status = {0};
    g_stat(path, &status);
    gint64 changed_us = status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000;
    gint64 facts[] = {(gint64)status.st_ino, status.st_size, changed_us};
    g_string_append(state, path);
    g_string_append_len(state, (const char *)facts, sizeof facts);
    return changed_us >= since_us && changed_us <= g_get_real_time();
}

// The same for all the inputs, in place of what `state` held.
static bool look_at_inputs(const watch *self, GString *state, gint64 since_us)
{
    bool has_changed = false;
    g_string_truncate(state, 0);
    g_autofree char *directory = g_path_get_dirname(self->options->project_path);
    g_autoptr(GPtrArray) yaml_files = studio_list_yaml(directory);
    for (unsigned i = 0; i < yaml_files->len; i++)
        has_changed |= add_status(state, yaml_files->pdata[i], since_us);
    for (unsigned i = 0; i < self->inputs->len; i++)
        has_changed |= add_status(state, self->inputs->pdata[i], since_us);
    return has_changed;
}

// Waits for a change since `built_us`, and then for the files to be still, as they are once an
// editor has finished saving.
static void wait_for_change(const watch *self, gint64 built_us)
{
    g_autoptr(GString) state = g_string_new("");
    bool has_changed = look_at_inputs(self, state, built_us - CLOCK_SLACK_US), is_still = false;
    while (!is_interrupted && !(has_changed && is_still)) {
        g_autoptr(GString) before = g_string_new_len(state->str, (gssize)state->len);
        g_usleep(POLL_US);
        look_at_inputs(self, state, built_us);
        is_still = g_string_equal(state, before);
        has_changed |= !is_still;
    }
}

static char *script_path(const watch *self, const char *name)
{
    return g_strconcat(self->directory, G_DIR_SEPARATOR_S, name, ".js", NULL);
}

static void add_script(const watch *self, GPtrArray *outputs, const char *name, const char *value)
{
    g_autofree char *path = script_path(self, name);
    GString *text = g_string_new("document.currentScript.contents = ");
    output_list_add_text(outputs, path, g_string_append(text, value));
}

static void add_blob_scripts(const watch *self, GPtrArray *outputs)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->good->blobs);
    for (void *name, *base64; g_hash_table_iter_next(&each, &name, &base64);) {
        g_autofree char *path = script_path(self, name);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_autofree char *quoted = g_strconcat("\"", base64, "\"", NULL);
        add_script(self, outputs, name, quoted);
    }
}

// Removes the blobs' scripts that `kept` lacks; with NULL, all that a watch writes.
static void remove_scripts(const watch *self, studio_blobs *kept)
{
    g_autoptr(GDir) listing = g_dir_open(self->directory, 0, NULL);
    g_autoptr(GRegex) ours = g_regex_new(
        kept ? "^[0-9a-f]{32}\\.js$" : "^([0-9a-f]{32}|status|build)\\.js$", 0, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *stem = g_strndup(name, strcspn(name, "."));
        g_autofree char *path = script_path(self, stem);
        if (g_regex_match(ours, name, 0, NULL) && !(kept && g_hash_table_contains(kept, stem)))
            g_unlink(path);
    }
}

static bool write_page(const watch *self, bool is_watched)
{
    g_autofree char *directory = g_path_get_basename(self->directory);
    g_autofree char *address = g_uri_escape_string(directory, NULL, false);
    const studio_build *good = self->good;
    json_auto_t *page =
        json_pack("{s:O*, s:o, s:s*, s:s*}", "build", good ? good->data : NULL, "messages",
                  good ? json_incref(good->messages) : json_array(), "buildName", self->good_name,
                  "watch", is_watched ? address : NULL);
    return studio_write_page(self->options->output_path, page, good ? good->blobs : NULL,
                             self->inputs, self->diag);
}

static void keep_good_build(watch *self, studio_build *build, GPtrArray *outputs)
{
    g_clear_pointer(&self->good, studio_build_free);
    self->good = build;
    g_autofree char *json = studio_dump_json(build->data);
    g_free(self->good_name);
    self->good_name = g_compute_checksum_for_string(G_CHECKSUM_MD5, json, -1);
    add_blob_scripts(self, outputs);
    add_script(self, outputs, "build", json);
}

static bool rebuild(watch *self)
{
    gint64 start_us = g_get_monotonic_time();
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(studio_build) build = studio_build_new(self->options, diag);
    diagnostics_flush(diag);
    bool is_first = !self->inputs, is_good = build->data;
    g_clear_pointer(&self->inputs, g_ptr_array_unref);
    self->inputs = g_ptr_array_ref(build->inputs);

    g_autoptr(GPtrArray) outputs = output_list_new();
    json_auto_t *status = json_pack("{s:O}", "messages", build->messages);
    if (is_good)
        keep_good_build(self, g_steal_pointer(&build), outputs);
    json_object_set_new(status, "buildName", json_string(self->good_name));
    g_autofree char *json = studio_dump_json(status);
    add_script(self, outputs, "status", json);
    if (!write_outputs(outputs, self->inputs, self->diag) ||
        ((is_good || is_first) && !write_page(self, true)))
        return false;
    if (is_good) {
        remove_scripts(self, self->good->blobs);
        printf("%s: built in %.1f s\n", self->options->output_path,
               (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC);
    } else {
        printf("%s: shows the errors%s\n", self->options->output_path,
               self->good ? ", and plays the last good build" : "");
    }
    if (is_first)
        puts("Open it in a browser. Watching for changes; Ctrl-C stops.");
    fflush(stdout);
    return true;
}

void studio_watch(const studio_options *options, diagnostics *diag)
{
    g_autofree char *directory = g_strconcat(options->output_path, ".watch", NULL);
    watch self = {.options = options, .directory = directory, .diag = diag};
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    signal(SIGHUP, interrupt);
    bool is_writable;
    do {
        gint64 built_us = g_get_real_time();
        is_writable = rebuild(&self);
        if (is_writable)
            wait_for_change(&self, built_us);
    } while (is_writable && !is_interrupted);

    // What is left is a page that can be sent to someone.
    if (is_writable)
        write_page(&self, false);
    remove_scripts(&self, NULL);
    g_rmdir(directory);
    g_clear_pointer(&self.good, studio_build_free);
    g_clear_pointer(&self.inputs, g_ptr_array_unref);
    g_free(self.good_name);
}
