#include "project/project.h"

#include "base/suggest.h"
#include "base/text.h"
#include "base/word_list.h"
#include "project/sound_keys.h"
#include "yaml/quantity.h"

#include <string.h>

enum { FORMAT_VERSION = 1 };

static const char *keep_text(project *proj, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(document_allocate(proj->doc, size), text, size);
}

static bool check_version(const node *root, diagnostics *diag)
{
    const node *value = node_get(root, "keyon");
    int version = FORMAT_VERSION;
    if (!value)
        report_error(diag, root->at, "a project starts with 'keyon: %d'", FORMAT_VERSION);
    read_integer(value, 1, G_MAXINT, &version, diag);
    if (value && version > FORMAT_VERSION)
        return report_error(diag, value->at,
                            "this project is in format %d and this Keyon reads format %d; "
                            "upgrade Keyon",
                            version, FORMAT_VERSION);
    return true;
}

static void check_top_keys(const node *root, const project_schema *const *schemas,
                           diagnostics *diag)
{
    g_autoptr(GPtrArray) keys = word_list_new();
    word_list_add(keys, WORDS("keyon", "name", "targets", "sounds"));
    for (; *schemas; schemas++) {
        word_list_add(keys, WORDS((*schemas)->name));
        word_list_add(keys, (*schemas)->project_keys);
    }
    node_check_keys(root, word_list_words(keys), diag);
}

static void read_name(project *proj, diagnostics *diag)
{
    const node *value = node_get(proj->root, "name");
    const char *name = proj->name = "sounds";
    if (!value || !read_text(value, &name, diag))
        return;
    g_autofree char *symbol = text_to_symbol(name);
    if (!*symbol || name[0] == '.' || strpbrk(name, "/\\:*?\"<>|\n\r\t"))
        report_error(diag, value->at,
                     "'%.60s' cannot name the output files; use Latin letters, digits, - and _",
                     name);
    else if (g_str_equal(symbol, PROJECT_RESERVED_SYMBOL))
        report_error(diag, value->at,
                     "a project named '%.60s' would clash with the runtime's own names; use the "
                     "game's",
                     name);
    else
        proj->name = name;
}

static void read_targets(project *proj, const project_schema *const *schemas, diagnostics *diag)
{
    g_autoptr(GPtrArray) names = word_list_new();
    for (unsigned i = 0; schemas[i]; i++)
        word_list_add(names, WORDS(schemas[i]->name));

    const node *listed = node_get(proj->root, "targets");
    if (node_list_count(listed) == 0)
        report_error(diag, listed ? listed->at : proj->root->at,
                     "name the machines to build for, as in 'targets: [ps1]'");
    for (unsigned i = 0; i < node_list_count(listed); i++) {
        int index;
        if (read_choice(node_list_item(listed, i), word_list_words(names), &index, diag) &&
            !project_has_target(proj, schemas[index]))
            proj->targets[proj->target_count++] = schemas[index];
    }
}

static void name_sound(project *proj, project_sound *sound, GHashTable *by_symbol,
                       diagnostics *diag)
{
    g_autofree char *symbol = text_to_symbol(sound->name);
    sound->symbol = keep_text(proj, symbol);
    const project_sound *other = g_hash_table_lookup(by_symbol, symbol);
    if (!*symbol)
        report_error(diag, sound->at, "'%s' needs a Latin letter or a digit to make an ID from",
                     sound->name);
    else if (other)
        report_error(diag, sound->at, "'%s' and '%s' (line %d) would share the ID %s; rename one",
                     sound->name, other->name, other->at.line, symbol);
    g_hash_table_insert(by_symbol, (void *)sound->symbol, sound);
}

static void read_sounds(project *proj, const project_schema *const *schemas, diagnostics *diag)
{
    const node *sounds = node_require(proj->root, "sounds", diag);
    if (!sounds || !node_expect_map(sounds, diag))
        return;
    if (sounds->count > PROJECT_MOST_SOUNDS) {
        report_error(diag, sounds->keys[PROJECT_MOST_SOUNDS]->at,
                     "the project has %u sounds, and the limit is 4,096", sounds->count);
        return;
    }
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(g_str_hash, g_str_equal);
    proj->sound_count = sounds->count;
    proj->sounds = document_allocate(proj->doc, sounds->count * sizeof *proj->sounds);
    for (unsigned i = 0; i < sounds->count; i++) {
        project_sound *sound = &proj->sounds[i];
        *sound = (project_sound){.index = i, .name = sounds->keys[i]->text};
        sound->at = sounds->keys[i]->at;
        name_sound(proj, sound, by_symbol, diag);
        sound_keys_resolve(proj, sound, sounds->items[i], schemas, diag);
    }
}

project *project_read(const char *path, document *doc, const project_schema *const *schemas,
                      diagnostics *diag)
{
    g_autoptr(project) proj = g_new0(project, 1);
    proj->doc = doc;
    proj->root = document_root(doc);
    proj->directory = g_path_get_dirname(path);
    proj->inputs = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(proj->inputs, g_strdup(path));
    if (!node_expect_map(proj->root, diag) || !check_version(proj->root, diag))
        return NULL;

    check_top_keys(proj->root, schemas, diag);
    read_name(proj, diag);
    read_targets(proj, schemas, diag);
    read_sounds(proj, schemas, diag);
    return g_steal_pointer(&proj);
}

void project_free(project *proj)
{
    g_ptr_array_unref(proj->inputs);
    g_free(proj->directory);
    document_free(proj->doc);
    g_free(proj);
}

static int target_index(const project *proj, const project_schema *target)
{
    for (unsigned i = 0; i < proj->target_count; i++) {
        if (proj->targets[i] == target)
            return (int)i;
    }
    return -1;
}

bool project_has_target(const project *proj, const project_schema *target)
{
    return target_index(proj, target) >= 0;
}

const node *project_sound_keys(const project *proj, const project_sound *sound,
                               const project_schema *target)
{
    int index = target_index(proj, target);
    return index < 0 ? NULL : sound->keys[index];
}

const project_sound *project_find_sound(const project *proj, const node *name, diagnostics *diag)
{
    const char *text = "";
    if (!read_text(name, &text, diag))
        return NULL;
    g_autofree const char **names = g_new0(const char *, proj->sound_count + 1);
    for (unsigned i = 0; i < proj->sound_count; i++) {
        names[i] = proj->sounds[i].name;
        if (g_str_equal(names[i], text))
            return &proj->sounds[i];
    }
    node_report_unknown(name, "sound", names, diag);
    return NULL;
}

static char *suggest_in(GDir *listing, const char *path)
{
    g_autofree char *base = g_path_get_basename(path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, true);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    return suggest(base, word_list_words(names));
}

static void report_missing_file(const node *value, const char *path, diagnostics *diag)
{
    if (strpbrk(path, "\a\b\t\n\v\f\r\033")) {
        report_error(diag, value->at,
                     "the path holds a control character, as \\t is between double "
                     "quotes; write it with / or between single quotes");
        return;
    }
    g_autofree char *directory = g_path_get_dirname(path);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    if (listing) {
        g_autofree char *advice = suggest_in(listing, path);
        report_error(diag, value->at, "there is no file '%s'; %s", path, advice);
        return;
    }
    g_autofree char *above = g_path_get_dirname(directory);
    g_autoptr(GDir) neighbours = g_dir_open(above, 0, NULL);
    g_autofree char *advice = neighbours ? suggest_in(neighbours, directory) : NULL;
    report_error(diag, value->at,
                 "there is no directory '%s'; paths are relative to the project file%s%s",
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

const char *project_input_path(project *proj, const node *value, diagnostics *diag)
{
    const char *text = "";
    if (!read_text(value, &text, diag))
        return NULL;
    // Projects written on Windows separate directories with backslashes.
    g_autofree char *written = g_strdelimit(g_strdup(text), "\\", '/');
    char *path = path_as_stored(proj, written);
    g_ptr_array_add(proj->inputs, path);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    report_missing_file(value, path, diag);
    return NULL;
}
