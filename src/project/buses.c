// The project's buses, and the names that become IDs.
#include "project/buses.h"

#include "base/suggest.h"
#include "base/text.h"

GHashTable *project_symbols_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void project_check_symbol(GHashTable *symbols, source_span name, diagnostics *diag)
{
    char *symbol = text_to_symbol(name.text);
    const char *other = g_hash_table_lookup(symbols, symbol);
    if (!*symbol)
        report_error(diag, name.at, "'%s' needs a Latin letter or a digit to make an ID from",
                     name.text);
    else if (other)
        report_error(diag, name.at, "'%s' and '%s' would share the ID %s; rename or remove one",
                     name.text, other, symbol);
    g_hash_table_insert(symbols, symbol, (void *)name.text);
}

static int bus_index(const project *proj, const char *name)
{
    for (unsigned i = 0; i < proj->bus_count; i++) {
        if (g_str_equal(proj->buses[i].name, name))
            return (int)i;
    }
    return -1;
}

int project_find_bus(const project *proj, source_span name, diagnostics *diag)
{
    const char *names[PROJECT_MOST_BUSES + 1] = {0};
    for (unsigned i = 0; i < proj->bus_count; i++)
        names[i] = proj->buses[i].name;
    int index = bus_index(proj, name.text);
    if (index < 0)
        report_unknown(diag, name, "bus", names);
    return index;
}

static void add_bus(project *proj, GHashTable *symbols, source_span name, diagnostics *diag)
{
    project_check_symbol(symbols, name, diag);
    proj->buses[proj->bus_count++].name = name.text;
}

void project_gather_buses(project *proj, diagnostics *diag)
{
    g_autoptr(GHashTable) symbols = project_symbols_new();
    for (const char *const *name = WORDS("master", "music", "ambience", "sfx"); *name; name++)
        add_bus(proj, symbols, (source_span){.text = *name}, diag);
    for (unsigned i = 0; i < proj->keys.buses.count; i++) {
        source_span name = proj->keys.buses.names[i].from;
        if (bus_index(proj, name.text) < 0 && proj->bus_count == PROJECT_MOST_BUSES) {
            report_error(diag, name.at,
                         "there is room for %d buses, counting master, music, ambience and sfx",
                         PROJECT_MOST_BUSES);
            return;
        }
        if (bus_index(proj, name.text) < 0)
            add_bus(proj, symbols, name, diag);
        proj->buses[bus_index(proj, name.text)].keys = &proj->keys.buses.items[i];
    }
}

double project_bus_decibels(const project *proj, unsigned bus)
{
    return proj->buses[bus].keys ? proj->buses[bus].keys->volume.value : 0;
}

double project_sound_decibels(const project *proj, const machine_sound *sound)
{
    return sound->keys.volume.value + project_bus_decibels(proj, BUS_MASTER) +
           (sound->bus == BUS_MASTER ? 0 : project_bus_decibels(proj, sound->bus));
}
