#include "project/sound_sources.h"

#include <string.h>

const char *source_noun(sound_source source)
{
    static const char *const NOUNS[] = {"a recording", "'synth'",    "a MIDI file", "a module",
                                        "'notes'",     "a VGM file", "'basic'",     "'frames'",
                                        "'data'",      "'routine'"};
    return source.format ? source.format->noun : NOUNS[g_bit_nth_lsf(source.kind, -1)];
}

// The index of the next entry of `map`, from `start`, that is a source for the machine; or -1.
static int next_source(const node *map, machine_id machine, int start)
{
    for (int i = start; map && map->kind == NODE_MAP && i < (int)map->count; i++) {
        const key_row *row = key_find(&sound_keys_TYPE, map->keys[i]->text, 1U << machine);
        if (row && row->gives && key_is_on(row, 1U << machine))
            return i;
    }
    return -1;
}

// A source in the machine's block replaces the shared one.
static const node *map_with_source(const node *entry, machine_id machine)
{
    const node *block = node_get(entry, MACHINE_NAMES[machine]);
    return next_source(block, machine, 0) >= 0 ? block : entry;
}

static source_kind kind_of_file(const node *file, machine_id machine)
{
    const importer *format = importer_for_path(file->text);
    if (machine == MACHINE_BBC)
        return FROM_VGM;
    return !format ? FROM_RECORDING : format->needs_soundfont ? FROM_MIDI : FROM_MODULE;
}

sound_source sound_source_of(const node *entry, machine_id machine)
{
    const node *map = map_with_source(entry, machine);
    int index = next_source(map, machine, 0);
    if (index < 0)
        return (sound_source){0};
    sound_source source = {.value = map->items[index]};
    source.kind = key_find(&sound_keys_TYPE, map->keys[index]->text, 1U << machine)->gives;
    if (source.kind == FROM_RECORDING)
        source.kind = kind_of_file(source.value, machine);
    if (source.kind & FROM_SCORE)
        source.format = source.kind == FROM_NOTES ? importer_for_key(map->keys[index]->text)
                                                  : importer_for_path(source.value->text);

    const node *mode = node_get(node_get(entry, MACHINE_NAMES[machine]), "mode");
    const key_row *modes = key_find(&sound_keys_TYPE, "mode", 1U << machine);
    for (int i = 0; key_is_on(modes, 1U << machine) && modes->words[i]; i++) {
        if (source.kind & FROM_AUDIO &&
            node_is_text(mode ? mode : node_get(entry, "mode"), modes->words[i]))
            source.mode = (play_mode)i;
    }
    return source;
}

bool key_acts_on(const key_row *row, machine_id machine, sound_source source)
{
    return key_is_on(row, 1U << machine) && (!row->sources || row->sources & source.kind) &&
           (!row->modes || row->modes & 1U << source.mode);
}

static bool check_names(const node *entry, diagnostics *diag)
{
    bool ok = key_check_names(entry, &sound_keys_TYPE, ~0U, WORDS("targets", EVERY_MACHINE), diag);
    for (machine_id machine = 0; machine < MACHINE_COUNT; machine++)
        ok &= key_check_names(node_get(entry, MACHINE_NAMES[machine]), &sound_keys_TYPE,
                              1U << machine, NULL, diag);
    return ok;
}

static unsigned read_machines(const node *entry, diagnostics *diag)
{
    const node *listed = node_get(entry, "targets");
    unsigned machines = listed ? 0 : ~0U;
    for (unsigned i = 0; i < node_list_count(listed); i++) {
        int machine;
        if (read_choice(node_list_item(listed, i), MACHINE_NAMES, &machine, diag))
            machines |= 1U << machine;
    }
    return machines;
}

static void report_no_source(const project_sound *sound, machine_id machine, diagnostics *diag)
{
    g_autoptr(GString) sources = g_string_new("");
    EACH_ROW (row, &sound_keys_TYPE) {
        if (row->gives && key_is_on(row, 1U << machine))
            g_string_append_printf(sources, "%s, ", row->name);
    }
    report_error(diag, sound->at,
                 "'%s' has nothing that %s can play; give it one of %sor leave %s out of its "
                 "'targets'",
                 sound->name, MACHINE_NAMES[machine], sources->str, MACHINE_NAMES[machine]);
}

void sound_check_entry(const project *proj, project_sound *sound, diagnostics *diag)
{
    const node *entry = sound->entry;
    if (entry->kind != NODE_MAP && strchr(entry->text, '.')) {
        report_error(diag, entry->at, "'%s' takes keys; to play this file, write {file: %s}",
                     sound->name, entry->text);
        return;
    }
    if (!node_expect_map(entry, diag))
        return;
    bool is_spelt_right = check_names(entry, diag);
    unsigned wanted = read_machines(entry, diag);
    for (machine_id machine = 0; machine < MACHINE_COUNT; machine++) {
        if (!(wanted >> machine & 1) || !project_has_target(proj, machine))
            continue;
        const node *map = map_with_source(entry, machine);
        int first = next_source(map, machine, 0), second = next_source(map, machine, first + 1);
        if (second >= 0)
            report_error(diag, map->keys[second]->at, "'%s' has both '%s' and '%s'; keep one",
                         sound->name, map->keys[first]->text, map->keys[second]->text);
        else if (first >= 0)
            sound->machines |= 1U << machine;
        else if (is_spelt_right) // or else that is the likely cause
            report_no_source(sound, machine, diag);
    }
}
