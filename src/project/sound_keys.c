#include "project/sound_keys.h"

#include "base/word_list.h"

static GPtrArray *keys_of(const project_schema *schema)
{
    GPtrArray *keys = word_list_new();
    word_list_add(keys, schema->source_keys);
    word_list_add(keys, schema->sound_keys);
    return keys;
}

static bool check_keys(const node *entry, const project_schema *const *schemas, diagnostics *diag)
{
    g_autoptr(GPtrArray) shared = word_list_new();
    word_list_add(shared, WORDS("targets"));
    bool ok = true;
    for (; *schemas; schemas++) {
        g_autoptr(GPtrArray) own = keys_of(*schemas);
        ok &= node_check_keys(node_get(entry, (*schemas)->name), word_list_words(own), diag);
        word_list_add(shared, word_list_words(own));
        word_list_add(shared, WORDS((*schemas)->name));
    }
    return node_check_keys(entry, word_list_words(shared), diag) && ok;
}

static bool is_for_target(const node *entry, const project_schema *target,
                          const project_schema *const *schemas, diagnostics *diag)
{
    const node *listed = node_get(entry, "targets");
    g_autoptr(GPtrArray) names = word_list_new();
    for (unsigned i = 0; schemas[i]; i++)
        word_list_add(names, WORDS(schemas[i]->name));

    bool found = !listed;
    for (unsigned i = 0; i < node_list_count(listed); i++) {
        int index;
        if (read_choice(node_list_item(listed, i), word_list_words(names), &index, diag))
            found |= schemas[index] == target;
    }
    return found;
}

static void add_entries(node *merged, const node *from, const char *const *wanted)
{
    for (unsigned i = 0; from && from->kind == NODE_MAP && i < from->count; i++) {
        const char *key = from->keys[i]->text;
        if (g_strv_contains(wanted, key) && !node_get(merged, key)) {
            merged->keys[merged->count] = from->keys[i];
            merged->items[merged->count++] = from->items[i];
        }
    }
}

static void report_no_source(const project_sound *sound, const project_schema *target,
                             diagnostics *diag)
{
    g_autofree char *sources = g_strjoinv(", ", (char **)target->source_keys);
    report_error(diag, sound->at,
                 "'%s' has nothing that %s can play; give it one of %s, or leave %s out of its "
                 "'targets'",
                 sound->name, target->name, sources, target->name);
}

static const node *merge_for_target(project *proj, const project_sound *sound, const node *entry,
                                    const project_schema *target, bool keys_are_known,
                                    diagnostics *diag)
{
    const node *block = node_get(entry, target->name);
    size_t room = (entry->count + (block ? block->count : 0)) * sizeof(void *);
    node *merged = document_allocate(proj->doc, sizeof *merged);
    *merged = (node){.kind = NODE_MAP, .at = sound->at, .name = sound->name, .text = ""};
    merged->keys = document_allocate(proj->doc, room);
    merged->items = document_allocate(proj->doc, room);

    add_entries(merged, block, target->source_keys);
    if (merged->count == 0)
        add_entries(merged, entry, target->source_keys);
    if (merged->count > 1)
        report_error(diag, merged->keys[1]->at, "'%s' has both '%s' and '%s'; keep one",
                     sound->name, merged->keys[0]->text, merged->keys[1]->text);
    // After a misspelt key, that is the likely cause and it has been reported.
    if (merged->count == 0 && keys_are_known)
        report_no_source(sound, target, diag);
    if (merged->count != 1)
        return NULL;

    add_entries(merged, block, target->sound_keys);
    add_entries(merged, entry, target->sound_keys);
    return merged;
}

static void warn_of_idle_keys(const project *proj, const project_sound *sound, const node *entry,
                              const project_schema *const *schemas, diagnostics *diag)
{
    g_autoptr(GPtrArray) used = word_list_new();
    word_list_add(used, WORDS("targets"));
    for (unsigned i = 0; schemas[i]; i++)
        word_list_add(used, WORDS(schemas[i]->name));
    bool has_target = false;
    for (unsigned i = 0; i < proj->target_count; i++) {
        if (sound->keys[i]) {
            has_target = true;
            word_list_add(used, proj->targets[i]->source_keys);
            word_list_add(used, proj->targets[i]->sound_keys);
        }
    }
    for (unsigned i = 0; has_target && i < entry->count; i++) {
        if (!g_strv_contains(word_list_words(used), entry->keys[i]->text))
            report_warning(diag, entry->keys[i]->at,
                           "none of the machines that play '%s' uses '%s'", sound->name,
                           entry->keys[i]->text);
    }
}

void sound_keys_resolve(project *proj, project_sound *sound, const node *entry,
                        const project_schema *const *schemas, diagnostics *diag)
{
    if (entry->kind != NODE_MAP && strchr(entry->text, '.')) {
        report_error(diag, entry->at, "'%s' takes keys; to play this file, write {file: %s}",
                     sound->name, entry->text);
        return;
    }
    if (!node_expect_map(entry, diag))
        return;
    unsigned errors_before = diagnostics_error_count(diag);
    bool keys_are_known = check_keys(entry, schemas, diag);
    for (unsigned i = 0; i < proj->target_count; i++) {
        const project_schema *target = proj->targets[i];
        if (is_for_target(entry, target, schemas, diag))
            sound->keys[i] = merge_for_target(proj, sound, entry, target, keys_are_known, diag);
    }
    if (diagnostics_error_count(diag) == errors_before)
        warn_of_idle_keys(proj, sound, entry, schemas, diag);
}
