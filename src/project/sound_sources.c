#include "project/sound_sources.h"

#include "audio/other_formats.h"
#include "audio/recording.h"
#include "base/files.h"

#include <string.h>

const char *source_noun(sound_source source)
{
    static const char *const NOUNS[] = {
        "a recording",          "'synth'", "a MIDI file", "a module", "'notes'",
        "a VGM file",           "'basic'", "'frames'",    "'data'",   "'routine'",
        "a 2600 tracker's song"};
    return source.format ? source.format->noun : NOUNS[g_bit_nth_lsf(source.kind, -1)];
}

// `frames` may stand outside the machines' blocks, where its keys show whose it is.
static bool are_others_frames(const node *rows, machine_id machine)
{
    const node *first = node_list_count(rows) ? node_list_item(rows, 0) : NULL;
    bool is_for_bbc = node_get(first, "tone") || node_get(first, "level") ||
                      node_get(first, "noise") || node_get(first, "noise-level");
    return is_for_bbc != (machine == MACHINE_BBC);
}

// The index of the next entry of `map`, from `start`, that is a source for the machine; or -1.
static int next_source(const node *map, machine_id machine, int start, bool takes_last_resort,
                       bool is_shared)
{
    for (int i = start; map && map->kind == NODE_MAP && i < (int)map->count; i++) {
        const key_row *row = key_find(&sound_keys_TYPE, map->keys[i]->text, 1U << machine);
        if (row && row->gives == FROM_FRAMES && is_shared &&
            are_others_frames(map->items[i], machine))
            continue;
        if (row && row->gives && key_is_on(row, 1U << machine) &&
            (takes_last_resort || !(row->last_resort_on >> machine & 1)))
            return i;
    }
    return -1;
}

// The first source that the machine would take, and any second, which is a mistake.
typedef struct source_keys {
    const node *map;
    int first, second;
} source_keys;

// A source in the machine's block replaces the shared ones.
static source_keys find_sources(const node *entry, machine_id machine)
{
    const node *block = node_get(entry, MACHINE_NAMES[machine]);
    const node *map = next_source(block, machine, 0, true, false) >= 0 ? block : entry;
    bool is_shared = map == entry;
    bool takes_any = !is_shared || next_source(map, machine, 0, false, is_shared) < 0;
    int first = next_source(map, machine, 0, takes_any, is_shared);
    return (source_keys){map, first, next_source(map, machine, first + 1, takes_any, is_shared)};
}

// TIATracker's own file, or the assembler that Furnace exports.
static bool is_tia_song(const char *path)
{
    return path_has_extension(path, ".ttt") || path_has_extension(path, ".asm");
}

// 0 for one that the machine cannot play.
static source_kind kind_of_file(const char *path, const importer *format, machine_id machine)
{
    if (is_tia_song(path))
        return machine == MACHINE_VCS ? FROM_TIATRACKER : 0;
    if (format)
        return format->needs_soundfont ? FROM_MIDI : FROM_MODULE;
    return ON_SAMPLED >> machine & 1 ? FROM_RECORDING : machine == MACHINE_BBC ? FROM_VGM : 0;
}

// Whether the file, or the first of a list of variants, is named as a recording.
static bool is_recording(const node *files)
{
    return node_list_count(files) && path_names_recording(node_list_item(files, 0)->text);
}

// A file from a BBC Micro's disc has a name such as GAME or $.GAME, so its keys may have to tell.
static bool names_basic_program(const node *files, const node *entry, const node *block)
{
    if (!node_list_count(files))
        return false;
    const char *path = node_list_item(files, 0)->text;
    g_autofree char *name = g_path_get_basename(path);
    if (node_get(entry, "run") || node_get(block, "run"))
        return !path_has_any_extension(path, WORDS(".vgm", ".vgz"));
    return path_has_any_extension(path, WORDS(".bas", ".bbc", ".txt", ".lst", ".ssd", ".dsd")) ||
           !strchr(name, '.') || g_str_has_prefix(name, "$.");
}

sound_source sound_source_of(const node *entry, machine_id machine)
{
    source_keys found = find_sources(entry, machine);
    if (found.first < 0)
        return (sound_source){0};
    const char *name = found.map->keys[found.first]->text;
    sound_source source = {.value = found.map->items[found.first],
                           .format = importer_for_key(name),
                           .is_shared = found.map == entry};
    source.kind = key_find(&sound_keys_TYPE, name, 1U << machine)->gives;
    if (source.kind == FROM_RECORDING) {
        source.format = importer_for_path(source.value->text);
        source.kind = is_recording(source.value)
                          ? FROM_RECORDING
                          : kind_of_file(source.value->text, source.format, machine);
        if (source.kind == FROM_VGM && names_basic_program(source.value, entry, found.map))
            source.kind = FROM_BASIC;
    }
    if (!source.kind)
        return (sound_source){0};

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
    if (row->acts_on_fits && source.kind == FROM_RECORDING && ON_TONAL >> machine & 1)
        return true;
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
    const node *file = node_get(find_sources(sound->entry, machine).map, "file");
    if (file && is_tia_song(file->text)) {
        report_error(diag, file->at,
                     "only the 2600 plays a %s song; move this into a 'vcs' block and give "
                     "'%s' another source, or give it 'targets: [vcs]'",
                     path_has_extension(file->text, ".ttt") ? "TIATracker" : "TIunA", sound->name);
        return;
    }
    g_autoptr(GString) sources = g_string_new("");
    EACH_ROW (row, &sound_keys_TYPE) {
        if (row->gives && key_is_on(row, 1U << machine))
            g_string_append_printf(sources, "%s%s, ", row->name,
                                   row->gives == FROM_RECORDING && machine == MACHINE_VCS
                                       ? " (a recording, MIDI, a module or .ttt)"
                                       : "");
    }
    g_autofree char *advice = file ? other_format_advice((byte_span){0}, file->text) : NULL;
    report_error(diag, sound->at,
                 "'%s' has nothing that %s can play; give it one of %sor leave %s out of its "
                 "'targets'%s%s",
                 sound->name, MACHINE_NAMES[machine], sources->str, MACHINE_NAMES[machine],
                 advice ? ". As for its file, " : "", advice ? advice : "");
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
        source_keys found = find_sources(entry, machine);
        if (found.second >= 0)
            report_error(diag, found.map->keys[found.second]->at,
                         "'%s' has both '%s' and '%s'; keep one", sound->name,
                         found.map->keys[found.first]->text, found.map->keys[found.second]->text);
        else if (sound_source_of(entry, machine).value)
            sound->machines |= 1U << machine;
        else if (is_spelt_right) // or else that is the likely cause
            report_no_source(sound, machine, diag);
    }
}
