// Reads a project as one machine sees it, and says which keys have no effect there.
#include "project/sound_sources.h"

// A warning that many sounds may draw, which is given once.
typedef struct idle_key {
    source_span first;
    char *where, *advice;
    unsigned sounds;
} idle_key;

typedef struct sound_reader {
    key_reader keys;
    machine_id machine;
    const project_sound *sound;
    sound_source sources[MACHINE_COUNT];
    bool is_shared;    // the key being read is outside the machine's block
    GArray *idle_keys; // idle_key
} sound_reader;

static void clear_idle_key(void *element)
{
    g_free(((idle_key *)element)->where);
    g_free(((idle_key *)element)->advice);
}

static void note_idle_key(GArray *idle_keys, const node *name, const char *where,
                          const char *advice)
{
    for (unsigned i = 0; i < idle_keys->len; i++) {
        idle_key *earlier = &g_array_index(idle_keys, idle_key, i);
        if (g_str_equal(earlier->first.name, name->text) && g_str_equal(earlier->where, where) &&
            g_str_equal(earlier->advice, advice)) {
            earlier->sounds++;
            return;
        }
    }
    g_array_append_val(idle_keys,
                       ((idle_key){node_key_span(name), g_strdup(where), g_strdup(advice), 1}));
}

static void report_idle_keys(const GArray *idle_keys, diagnostics *diag)
{
    for (unsigned i = 0; i < idle_keys->len; i++) {
        const idle_key *idle = &g_array_index(idle_keys, idle_key, i);
        g_autofree char *advice = idle->sounds == 1 ? g_strdup(idle->advice)
                                                    : g_strdup_printf("%s (%u sounds have it)",
                                                                      idle->advice, idle->sounds);
        report_no_effect(diag, false, idle->first, idle->where, advice);
    }
}

// The other machines on which a shared key acts. Those that play another source count even if the
// project is not for them at present.
static unsigned other_users(const sound_reader *in, const key_row *row, bool of_other_source)
{
    unsigned users = 0;
    for (machine_id other = 0; in->is_shared && other < MACHINE_COUNT; other++) {
        sound_source source = in->sources[other];
        bool counts = of_other_source ? source.value != in->sources[in->machine].value
                                      : in->sound->machines >> other & 1;
        const key_row *own_row =
            row->name && key_find(&sound_keys_TYPE, row->name, 1U << in->machine) == row
                ? key_find(&sound_keys_TYPE, row->name, 1U << other)
                : row;
        if (source.value && counts && key_acts_on(own_row, other, source))
            users |= 1U << other;
    }
    return users;
}

static char *describe_place(const sound_reader *in, const key_row *row)
{
    static const char *const MODES[] = {"a resident sound", "a stream", "XA audio", "CD audio"};
    sound_source source = in->sources[in->machine];
    const char *title = MACHINE_TITLES[in->machine];
    if (!key_is_on(row, in->keys.machines))
        return g_strdup_printf("the %s", title);
    bool is_source = source.kind & FROM_SCORE || (row->sources && !(row->sources & source.kind));
    return g_strdup_printf("%s on the %s", is_source ? source_noun(source) : MODES[source.mode],
                           title);
}

static char *advise(const key_row *row, source_kind source, unsigned users)
{
    bool is_for_source = !row->sources || row->sources & source;
    if (!users)
        return g_strdup(row->instead && is_for_source ? row->instead : "remove it");
    GString *advice = g_string_new("move it into the sound's block for ");
    for (machine_id other = 0; users >> other; other++) {
        if (users >> other & 1)
            g_string_append_printf(advice, "%s%s", MACHINE_NAMES[other],
                                   users >> other > 1 ? " and " : "");
    }
    return g_string_free(advice, false);
}

// A recording's `rate` is no mistake where a chip plays something else in its place.
static bool describes_other_source(const sound_reader *in, const key_row *row)
{
    bool shapes_source = row->gives || row->affects_encoding || row->type == &loop_point_key_TYPE ||
                         (row->machines && (row->sources || row->modes));
    unsigned users = shapes_source ? other_users(in, row, true) : 0;
    // What a machine has in its own block is not what the shared keys describe.
    for (machine_id other = 0; in->sources[in->machine].is_shared && other < MACHINE_COUNT; other++)
        users &= ~((unsigned)!in->sources[other].is_shared << other);
    return users;
}

static bool acts_on_sound(key_reader *reader, const key_row *row, const node *name)
{
    sound_reader *in = (sound_reader *)reader;
    sound_source source = in->sources[in->machine];
    if (key_acts_on(row, in->machine, source))
        return !(row->unless_shared & source.kind && other_users(in, row, true) & ON_SAMPLED);
    if (describes_other_source(in, row))
        return false;

    unsigned users = other_users(in, row, false);
    // How the consoles store a recording says nothing about a chip's fit to it.
    if (users && row->affects_encoding && source.kind == FROM_RECORDING &&
        ON_TONAL & reader->machines)
        return false;
    bool is_error = key_is_on(row, reader->machines)
                        ? !users && !row->is_harmless && source.kind != FROM_ROUTINE
                        : !in->is_shared && key_find(&sound_keys_TYPE, name->text, 0) == row &&
                              !row->is_harmless;
    g_autofree char *where = describe_place(in, row), *advice = advise(row, source.kind, users);
    if (is_error)
        report_no_effect(reader->diag, true, node_key_span(name), where, advice);
    else
        note_idle_key(in->idle_keys, name, where, advice);
    return false;
}

static void note_unused_source(const sound_reader *in, const key_row *row, const node *name)
{
    g_autofree char *where = g_strdup_printf("the %s, which plays the sound's other source",
                                             MACHINE_TITLES[in->machine]);
    if (row->last_resort_on & in->keys.machines && !other_users(in, row, true))
        note_idle_key(in->idle_keys, name, where, "remove it");
}

// Reads the entries of `map` that `block` does not override. False if the source has a mistake.
static bool read_entries(sound_reader *in, const node *map, const node *block, sound_keys *keys)
{
    bool ok = true;
    in->is_shared = map == in->sound->entry;
    for (unsigned i = 0; map && map->kind == NODE_MAP && i < map->count; i++) {
        const key_row *row = key_find(&sound_keys_TYPE, map->keys[i]->text, in->keys.machines);
        bool is_source = map->items[i] == in->sources[in->machine].value;
        if (!row || node_get(block, row->name))
            continue;
        if (row->gives && !is_source && key_is_on(row, in->keys.machines)) {
            note_unused_source(in, row, map->keys[i]);
            continue;
        }
        unsigned errors = diagnostics_error_count(in->keys.diag);
        in->keys.serves_other_source =
            row->type->members && other_users(in, row, true) & ON_SAMPLED;
        in->keys.serves_recording = in->sources[in->machine].kind == FROM_RECORDING;
        key_read_entry(&in->keys, &sound_keys_TYPE, map->keys[i], map->items[i], keys);
        ok &= !is_source || diagnostics_error_count(in->keys.diag) == errors;
    }
    return ok;
}

static bool is_ambience(const ambience_keys *ambience, const char *name)
{
    bool found = false;
    for (unsigned i = 0; i < ambience->list.count; i++)
        found |= g_strcmp0(ambience->list.items[i].from.text, name) == 0;
    for (unsigned i = 0; i < ambience->tags.count; i++)
        found |= g_strcmp0(ambience->tags.items[i].from.text, name) == 0;
    return found;
}

static unsigned choose_bus(const project *proj, const machine_sound *sound, diagnostics *diag)
{
    int named = GIVEN(sound->keys.bus) ? project_find_bus(proj, sound->keys.bus.from, diag) : -1;
    if (named >= 0)
        return (unsigned)named;
    if (sound->is_ambience)
        return BUS_AMBIENCE;
    bool is_music = sound->source & (FROM_SCORE | FROM_VGM | FROM_TIATRACKER) ||
                    sound->keys.mode.value != MODE_RESIDENT;
    return is_music ? BUS_MUSIC : BUS_SFX;
}

static void inherit_instruments(const project *proj, machine_sound *sound)
{
    if (GIVEN(sound->keys.soundfont) || GIVEN(sound->keys.vab))
        return;
    if (GIVEN(proj->keys.soundfont) && !(sound->format && sound->format->prefers_vab))
        sound->keys.soundfont = proj->keys.soundfont;
    else
        sound->keys.vab = proj->keys.vab;
}

static machine_sound *read_sound(const project *proj, sound_reader *in)
{
    const node *entry = in->sound->entry, *block = node_get(entry, MACHINE_NAMES[in->machine]);
    for (machine_id each = 0; each < MACHINE_COUNT; each++)
        in->sources[each] = sound_source_of(entry, each);
    machine_sound *sound = document_allocate(proj->doc, sizeof *sound);
    key_set_defaults(&sound_keys_TYPE, in->sound->at, &sound->keys);
    bool is_usable = read_entries(in, block, NULL, &sound->keys);
    is_usable &= read_entries(in, entry, block, &sound->keys);

    sound->declared = in->sound;
    sound->machine = in->machine;
    sound->source = in->sources[in->machine].kind;
    sound->format = in->sources[in->machine].format;
    sound->is_ambience = is_ambience(&proj->keys.ambience, in->sound->name);
    sound->bus = choose_bus(proj, sound, in->keys.diag);
    if (!GIVEN(sound->keys.effort))
        sound->keys.effort.value = proj->keys.effort.value;
    inherit_instruments(proj, sound);
    return is_usable ? sound : NULL;
}

static bool acts_on_machine(key_reader *in, const key_row *row, const node *name)
{
    return key_check_machines(in, row, name, true);
}

const machine_project *project_for_machine(project *proj, machine_id machine, diagnostics *diag)
{
    machine_project *result = document_allocate(proj->doc, sizeof *result);
    key_reader keys = {
        .doc = proj->doc, .diag = diag, .machines = 1U << machine, .acts = acts_on_machine};
    const node *settings = node_get(document_root(proj->doc), MACHINE_NAMES[machine]);
    if (settings)
        key_read_group(&keys, &machine_keys_TYPE, settings, &result->settings);
    else
        key_set_defaults(&machine_keys_TYPE, proj->keys.from.at, &result->settings);

    g_autoptr(GArray) idle_keys = g_array_new(false, false, sizeof(idle_key));
    g_array_set_clear_func(idle_keys, clear_idle_key);
    keys.acts = acts_on_sound;
    result->sounds = document_allocate(proj->doc, proj->sound_count * sizeof(machine_sound *));
    for (unsigned i = 0; i < proj->sound_count; i++) {
        sound_reader in = {keys, machine, &proj->sounds[i], .idle_keys = idle_keys};
        machine_sound *sound = in.sound->machines & keys.machines ? read_sound(proj, &in) : NULL;
        if (sound)
            result->sounds[result->sound_count++] = sound;
    }
    report_idle_keys(idle_keys, diag);
    return result;
}
