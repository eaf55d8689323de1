// The files that a project names.
#include "project/project.h"

#include "base/suggest.h"
#include "music/vab.h"

#include <string.h>

static char *suggest_in(GDir *listing, const char *path)
{
    g_autofree char *base = g_path_get_basename(path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, true);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    return suggest(base, word_list_words(names));
}

static void report_missing_file(position at, const char *path, diagnostics *diag)
{
    if (strpbrk(path, "\a\b\t\n\v\f\r\033")) {
        report_error(diag, at,
                     "the path holds a control character, as \\t is between double "
                     "quotes; write it with / or between single quotes");
        return;
    }
    g_autofree char *directory = g_path_get_dirname(path);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    if (listing) {
        g_autofree char *advice = suggest_in(listing, path);
        report_error(diag, at, "there is no file '%s'; %s", path, advice);
        return;
    }
    g_autofree char *above = g_path_get_dirname(directory);
    g_autoptr(GDir) neighbours = g_dir_open(above, 0, NULL);
    g_autofree char *advice = neighbours ? suggest_in(neighbours, directory) : NULL;
    report_error(diag, at, "there is no directory '%s'; paths are relative to the project file%s%s",
                 directory, advice ? "; " : "", advice ? advice : "");
}

// A keyboard puts an accent in one character with its letter. In a file's name from macOS it is a
// character of its own.
static char *path_as_stored(const project *proj, const char *written)
{
    g_autofree char *composed = g_utf8_normalize(written, -1, G_NORMALIZE_NFC);
    g_autofree char *apart = g_utf8_normalize(written, -1, G_NORMALIZE_NFD);
    for (const char *const *form = WORDS(written, composed, apart); *form; form++) {
        g_autofree char *path = project_path(proj, *form);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return project_path(proj, written);
}

char *project_path(const project *proj, const char *relative)
{
    bool stands_alone = g_path_is_absolute(relative) || g_str_equal(proj->directory, ".");
    return g_build_filename(stands_alone ? "" : proj->directory, relative, NULL);
}

const char *project_input_path(project *proj, source_span name, diagnostics *diag)
{
    // Projects written on Windows separate directories with backslashes.
    g_autofree char *written = g_strdelimit(g_strdup(name.text), "\\", '/');
    char *path = path_as_stored(proj, written);
    g_ptr_array_add(proj->inputs, path);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    report_missing_file(name.at, path, diag);
    return NULL;
}

vab *project_load_vab(project *proj, const char *path, diagnostics *diag)
{
    vab *bank = vab_load(path, diag);
    if (bank) {
        g_ptr_array_add(proj->inputs, g_strdup(bank->header_path));
        g_ptr_array_add(proj->inputs, g_strdup(bank->body_path));
    }
    return bank;
}

bool project_score_request(project *proj, const machine_sound *sound, import_request *request,
                           diagnostics *diag)
{
    *request = (import_request){.text = &sound->keys.notes.from, .diag = diag};
    request->instruments = proj->instruments;
    request->machines = MACHINE_NAMES;
    request->machine = sound->machine;
    request->subsong = (unsigned)sound->keys.subsong.value;
    if (request->subsong && !sound->format->has_subsongs)
        report_no_effect(diag, true, sound->keys.subsong.from, sound->format->noun, "remove it");
    if (sound->source == FROM_NOTES)
        return true;
    request->path = project_input_path(proj, sound->keys.file.items[0].from, diag);
    return request->path;
}
