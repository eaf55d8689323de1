// The top level of a project.
#include "project/project.h"

#include "base/suggest.h"
#include "base/text.h"
#include "project/buses.h"
#include "project/instruments.h"
#include "project/sound_sources.h"

#include <string.h>

enum { FORMAT_VERSION = 1 };

// The version and the targets come first, since they decide what the other keys mean.
static bool read_first_keys(project *proj, key_reader *in, const node *root)
{
    const project_keys *keys = &proj->keys;
    for (const char *const *name = WORDS("keyon", "targets"); *name; name++)
        key_read(in, &project_keys_TYPE, key_find(&project_keys_TYPE, *name, 0),
                 node_get(root, *name), &proj->keys);
    if (!node_get(root, "keyon"))
        report_error(in->diag, root->at, "a project starts with 'keyon: %d'", FORMAT_VERSION);
    if (keys->keyon.value > FORMAT_VERSION)
        return report_error(in->diag, keys->keyon.from.at,
                            "this project is in format %d and this Keyon reads format %d; "
                            "upgrade Keyon",
                            keys->keyon.value, FORMAT_VERSION);
    if (node_list_count(node_get(root, "targets")) == 0)
        report_error(in->diag, keys->targets.from.at,
                     "name the machines to build for, as in 'targets: [ps1]'");
    for (unsigned i = 0; i < keys->targets.count; i++) {
        machine_id machine = (machine_id)keys->targets.items[i].value;
        if (!project_has_target(proj, machine))
            proj->targets[proj->target_count++] = machine;
        in->machines |= 1U << machine;
    }
    return true;
}

// A key of the whole project cannot move into a machine's block, so one machine's use is enough.
static bool acts_on_a_target(key_reader *in, const key_row *row, const node *name)
{
    return key_check_machines(in, row, name, false);
}

static void read_top_keys(project *proj, key_reader *in, const node *root)
{
    key_check_names(root, &project_keys_TYPE, ~0U, WORDS("sounds", EVERY_MACHINE), in->diag);
    in->acts = acts_on_a_target;
    for (unsigned i = 0; i < root->count; i++)
        key_read_entry(in, &project_keys_TYPE, root->keys[i], root->items[i], &proj->keys);
}

static void choose_name(project *proj, diagnostics *diag)
{
    source_span name = proj->keys.name.from;
    proj->name = "sounds";
    if (!name.text)
        return;
    g_autofree char *symbol = text_to_symbol(name.text);
    if (!*symbol || name.text[0] == '.' || strpbrk(name.text, "/\\:*?\"<>|\n\r\t"))
        report_error(diag, name.at,
                     "'%.60s' cannot name the output files; use Latin letters, digits, - and _",
                     name.text);
    else if (g_str_equal(symbol, PROJECT_RESERVED_SYMBOL))
        report_error(diag, name.at,
                     "a project named '%.60s' would clash with the runtime's own names; use the "
                     "game's",
                     name.text);
    else
        proj->name = name.text;
}

static void name_sound(project *proj, project_sound *sound, GHashTable *by_symbol,
                       diagnostics *diag)
{
    g_autofree char *symbol = text_to_symbol(sound->name);
    sound->symbol = document_keep_text(proj->doc, symbol);
    const project_sound *other = g_hash_table_lookup(by_symbol, symbol);
    if (!*symbol)
        report_error(diag, sound->at, "'%s' needs a Latin letter or a digit to make an ID from",
                     sound->name);
    else if (other)
        report_error(diag, sound->at, "'%s' and '%s' (line %d) would share the ID %s; rename one",
                     sound->name, other->name, other->at.line, symbol);
    g_hash_table_insert(by_symbol, (void *)sound->symbol, sound);
}

static void read_sounds(project *proj, const node *root, diagnostics *diag)
{
    const node *sounds = node_require(root, "sounds", diag);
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
        sound->entry = sounds->items[i];
        sound_check_entry(proj, sound, diag);
    }
}

// Takes over `doc`, which may be NULL.
static project *read_project(const char *path, document *doc, diagnostics *diag)
{
    if (!doc)
        return NULL;
    g_autoptr(project) proj = g_new0(project, 1);
    const node *root = document_root(doc);
    key_set_defaults(&project_keys_TYPE, root->at, &proj->keys);
    proj->doc = doc;
    proj->directory = g_path_get_dirname(path);
    proj->inputs = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(proj->inputs, g_strdup(path));
    key_reader in = {.doc = doc, .diag = diag};
    if (!node_expect_map(root, diag) || !read_first_keys(proj, &in, root))
        return NULL;

    read_top_keys(proj, &in, root);
    choose_name(proj, diag);
    project_gather_buses(proj, diag);
    project_gather_instruments(proj, diag);
    read_sounds(proj, root, diag);
    return g_steal_pointer(&proj);
}

project *project_load(const char *path, diagnostics *diag)
{
    return read_project(path, document_load(path, diag), diag);
}

project *project_parse(const char *path, const char *text, diagnostics *diag)
{
    return read_project(path, document_parse(path, text, strlen(text), diag), diag);
}

void project_free(project *proj)
{
    g_ptr_array_unref(proj->inputs);
    g_free(proj->directory);
    document_free(proj->doc);
    g_free(proj);
}

bool project_has_target(const project *proj, machine_id machine)
{
    for (unsigned i = 0; i < proj->target_count; i++) {
        if (proj->targets[i] == machine)
            return true;
    }
    return false;
}

const project_sound *project_find_sound(const project *proj, source_span name, diagnostics *diag)
{
    g_autofree const char **names = g_new0(const char *, proj->sound_count + 1);
    for (unsigned i = 0; i < proj->sound_count; i++) {
        names[i] = proj->sounds[i].name;
        if (g_str_equal(names[i], name.text))
            return &proj->sounds[i];
    }
    report_unknown(diag, name, "sound", names);
    return NULL;
}
