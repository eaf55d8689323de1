// `buses:` and `ambience:`.
#include "base/text.h"
#include "targets/sampled/steps.h"
#include "yaml/quantity.h"

#include <math.h>

static const char *const STANDARD_BUSES[] = {"master", "music", "ambience", "sfx"};
static const double DUCK_ATTACK_SECONDS = 0.1, DUCK_RELEASE_SECONDS = 0.5;

// FNV-1a.
uint32_t sampled_name_key(const char *kind, const char *name)
{
    g_autofree char *text = g_strconcat(kind, ":", name, NULL);
    uint32_t hash = 2166136261u;
    for (const char *letter = text; *letter; letter++)
        hash = (hash ^ (uint8_t)*letter) * 16777619u;
    return hash;
}

void sampled_check_symbol(GHashTable *symbols, const node *name, diagnostics *diag)
{
    char *symbol = text_to_symbol(name->text);
    const char *other = g_hash_table_lookup(symbols, symbol);
    if (!*symbol)
        report_error(diag, name->at, "'%s' needs a Latin letter or a digit to make an ID from",
                     name->text);
    else if (other)
        report_error(diag, name->at, "'%s' and '%s' would share the ID %s; rename or remove one",
                     name->text, other, symbol);
    g_hash_table_insert(symbols, symbol, (void *)name->text);
}

static int bus_index(const sampled_build *build, const char *name)
{
    for (unsigned i = 0; i < build->buses->len; i++) {
        if (g_str_equal(ELEMENT(build->buses, sampled_bus, i)->name, name))
            return (int)i;
    }
    return -1;
}

int sampled_find_bus(const sampled_build *build, const node *name, diagnostics *diag)
{
    const char *text = "", *names[KEYON_MOST_BUSES + 1] = {0};
    if (!read_text(name, &text, diag))
        return -1;
    int index = bus_index(build, text);
    for (unsigned i = 0; i < build->buses->len; i++)
        names[i] = ELEMENT(build->buses, sampled_bus, i)->name;
    if (index < 0)
        node_report_unknown(name, "bus", names, diag);
    return index;
}

static void read_duck(sampled_build *build, int source, const node *name, const node *value)
{
    diagnostics *diag = build->diag;
    int ducked = sampled_find_bus(build, name, diag);
    if (ducked == source || ducked == 0 || source == 0)
        report_error(diag, name->at, "a bus can duck only another bus, and not the master");
    double db = 0, attack = DUCK_ATTACK_SECONDS, release = DUCK_RELEASE_SECONDS;
    if (value->kind == NODE_MAP) {
        node_check_keys(value, WORDS("volume", "attack", "release"), diag);
        read_seconds(node_get(value, "attack"), 0, 60, &attack, diag);
        read_seconds(node_get(value, "release"), 0, 60, &release, diag);
        value = node_require(value, "volume", diag);
    }
    read_decibels(value, -96, 0, &db, diag);
    keyon_duck duck = {source, ducked, lround(KEYON_UNITY * pow(10, db / 20)),
                       lround(attack * 1000), lround(release * 1000)};
    g_array_append_val(build->ducks, duck);
}

static void read_bus(sampled_build *build, int index, const node *entry)
{
    if (!node_check_keys(entry, WORDS("volume", "ducks"), build->diag) && entry->kind != NODE_MAP)
        return;
    double db = 0;
    read_decibels(node_get(entry, "volume"), -96, 24, &db, build->diag);
    ELEMENT(build->buses, sampled_bus, index)->gain = pow(10, db / 20);
    const node *ducks = node_get(entry, "ducks");
    if (!ducks || !node_expect_map(ducks, build->diag))
        return;
    for (unsigned i = 0; i < ducks->count; i++)
        read_duck(build, index, ducks->keys[i], ducks->items[i]);
}

void sampled_read_buses(sampled_build *build)
{
    g_autoptr(GHashTable) symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(STANDARD_BUSES); i++) {
        g_array_append_val(build->buses, ((sampled_bus){STANDARD_BUSES[i], 1}));
        sampled_check_symbol(symbols, &(node){.text = STANDARD_BUSES[i]}, build->diag);
    }
    const node *buses = node_get(build->proj->root, "buses");
    if (!buses || !node_expect_map(buses, build->diag))
        return;
    for (unsigned i = 0; i < buses->count; i++) {
        const node *name = buses->keys[i];
        if (bus_index(build, name->text) >= 0)
            continue;
        if (build->buses->len == KEYON_MOST_BUSES) {
            report_error(build->diag, name->at,
                         "there is room for %d buses, counting master, music, ambience and sfx",
                         KEYON_MOST_BUSES);
            return;
        }
        sampled_check_symbol(symbols, name, build->diag);
        g_array_append_val(build->buses, ((sampled_bus){name->text, 1}));
    }
    for (unsigned i = 0; i < buses->count; i++)
        read_bus(build, bus_index(build, buses->keys[i]->text), buses->items[i]);
}

static void add_ambience(sampled_build *build, GArray *to, GHashTable *symbols, const node *name,
                         const node *sound)
{
    sampled_ambience entry = {name->text, project_find_sound(build->proj, sound, build->diag)};
    if (!entry.sound)
        return;
    sampled_check_symbol(symbols, name, build->diag);
    g_array_append_val(to, entry);
}

void sampled_read_ambience(sampled_build *build)
{
    const node *ambience = node_get(build->proj->root, "ambience");
    const node *list = ambience, *tags = node_get(ambience, "tags");
    if (ambience && ambience->kind == NODE_MAP) {
        node_check_keys(ambience, WORDS("list", "tags"), build->diag);
        list = node_get(ambience, "list");
    }
    g_autoptr(GHashTable) symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < node_list_count(list); i++) {
        const node *name = node_list_item(list, i);
        // Off always comes first, so a list may as well say so.
        if (i > 0 || !node_is_text(name, "off"))
            add_ambience(build, build->ambiences, symbols, name, name);
    }
    g_hash_table_remove_all(symbols);
    for (unsigned i = 0; tags && node_expect_map(tags, build->diag) && i < tags->count; i++)
        add_ambience(build, build->tags, symbols, tags->keys[i], tags->items[i]);
}
