// Ducks and ambience.
#include "targets/sampled/steps.h"

#include <math.h>

// FNV-1a.
uint32_t sampled_name_key(const char *kind, const char *name)
{
    g_autofree char *text = g_strconcat(kind, ":", name, NULL);
    uint32_t hash = 2166136261u;
    for (const char *letter = text; *letter; letter++)
        hash = (hash ^ (uint8_t)*letter) * 16777619u;
    return hash;
}

static void add_duck(sampled_build *build, int source, source_span name, const duck_keys *keys)
{
    int ducked = project_find_bus(build->proj, name, build->diag);
    if (ducked == source || ducked == BUS_MASTER || source == BUS_MASTER)
        report_error(build->diag, name.at, "a bus can duck only another bus, and not the master");
    keyon_duck duck = {source, ducked, sampled_send_level(keys->volume),
                       lround(keys->attack.value * 1000), lround(keys->release.value * 1000)};
    g_array_append_val(build->ducks, duck);
}

void sampled_read_ducks(sampled_build *build)
{
    const project *proj = build->proj;
    for (unsigned i = 0; i < proj->keys.buses.count; i++) {
        const bus_keys *keys = &proj->keys.buses.items[i];
        for (unsigned bus = 0; bus < proj->bus_count; bus++) {
            for (unsigned k = 0; proj->buses[bus].keys == keys && k < keys->ducks.count; k++)
                add_duck(build, (int)bus, keys->ducks.names[k].from, &keys->ducks.items[k]);
        }
    }
}

static void add_ambience(sampled_build *build, GArray *to, GHashTable *symbols, source_span name,
                         source_span sound)
{
    sampled_ambience entry = {name.text, project_find_sound(build->proj, sound, build->diag)};
    if (!entry.sound)
        return;
    project_check_symbol(symbols, name, build->diag);
    g_array_append_val(to, entry);
}

void sampled_read_ambience(sampled_build *build)
{
    const ambience_keys *keys = &build->proj->keys.ambience;
    g_autoptr(GHashTable) symbols = project_symbols_new();
    for (unsigned i = 0; i < keys->list.count; i++) {
        source_span name = keys->list.items[i].from;
        // Off always comes first, so a list may as well say so.
        if (i > 0 || g_ascii_strcasecmp(name.text, "off") != 0)
            add_ambience(build, build->ambiences, symbols, name, name);
    }
    g_hash_table_remove_all(symbols);
    for (unsigned i = 0; i < keys->tags.count; i++) {
        if (GIVEN(keys->tags.items[i]))
            add_ambience(build, build->tags, symbols, keys->tags.names[i].from,
                         keys->tags.items[i].from);
    }
}
