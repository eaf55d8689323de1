// `banks:`: which sounds load together, and which banks can be loaded at once.
#include "base/suggest.h"
#include "base/text.h"
#include "targets/sampled/steps.h"

static unsigned add_bank(sampled_build *build, const char *name, position at)
{
    sampled_bank bank = {
        .name = name, .file_name = sampled_file_name(build, name, "KYB"), .at = at};
    g_array_append_val(build->banks, bank);
    return build->banks->len - 1;
}

static int find_bank(const sampled_build *build, source_span name, diagnostics *diag)
{
    const char *names[SAMPLED_MOST_BANKS + 1] = {0};
    for (unsigned i = 0; i < build->banks->len; i++) {
        names[i] = ELEMENT(build->banks, sampled_bank, i)->name;
        if (g_str_equal(names[i], name.text))
            return (int)i;
    }
    report_unknown(diag, name, "bank", names);
    return -1;
}

// `members` has a set for each of the project's sounds, so that bank IDs are alike on all targets.
static void add_members(sampled_build *build, bank_set *members, unsigned bank, source_span name)
{
    const project *proj = build->proj;
    bool has_match = false;
    for (unsigned i = 0; strchr(name.text, '*') && i < proj->sound_count; i++) {
        if (g_pattern_match_simple(name.text, proj->sounds[i].name)) {
            bank_set_add(&members[i], bank);
            has_match = true;
        }
    }
    const project_sound *sound = has_match ? NULL : project_find_sound(proj, name, build->diag);
    if (sound)
        bank_set_add(&members[sound->index], bank);
}

static void read_bank(sampled_build *build, bank_set *members, source_span name,
                      const bank_keys *keys)
{
    unsigned index = add_bank(build, name.text, name.at);
    ELEMENT(build->banks, sampled_bank, index)->is_always_loaded = keys->always.value;
    for (unsigned i = 0; i < keys->sounds.count; i++)
        add_members(build, members, index, keys->sounds.items[i].from);
}

// Sounds that no bank lists go into one that has the project's name and is always loaded.
static void gather_the_rest(sampled_build *build, bank_set *members, GHashTable *symbols)
{
    const project *proj = build->proj;
    int rest = -1;
    for (unsigned i = 0; i <= proj->sound_count; i++) {
        bool is_needed = i < proj->sound_count ? !bank_set_count(&members[i]) : !build->banks->len;
        if (is_needed && rest < 0) {
            g_autofree char *symbol = text_to_symbol(proj->name);
            if (g_hash_table_contains(symbols, symbol))
                report_error(build->diag, proj->sounds[i].at,
                             "'%s' is in no bank, and the bank for such sounds would be named "
                             "'%s', like another; list it in one",
                             proj->sounds[i].name, proj->name);
            rest = (int)add_bank(build, proj->name, WHOLE_FILE(proj->keys.from.at.file));
            ELEMENT(build->banks, sampled_bank, rest)->is_always_loaded = true;
        }
        if (is_needed && i < proj->sound_count)
            bank_set_add(&members[i], rest);
    }
}

char *sampled_set_name(const sampled_build *build, const bank_set *set)
{
    GString *name = g_string_new("");
    for (unsigned i = 0; i < build->banks->len; i++) {
        if (bank_set_has(set, i))
            g_string_append_printf(name, "%s%s", name->len ? " + " : "",
                                   ELEMENT(build->banks, sampled_bank, i)->name);
    }
    return g_string_free(name, false);
}

// Keeps only the sets that no other contains.
static void add_set(sampled_build *build, bank_set set, position at)
{
    if (bank_set_count(&set) > KEYON_MOST_LOADED_BANKS)
        report_error(build->diag, at, "this makes %u banks at once, and the driver holds %d",
                     bank_set_count(&set), KEYON_MOST_LOADED_BANKS);
    unsigned place = build->sets->len;
    for (unsigned i = build->sets->len; i--;) {
        const bank_set *other = ELEMENT(build->sets, bank_set, i);
        unsigned shared = bank_set_count_shared(&set, other);
        if (shared == bank_set_count(&set))
            return;
        if (shared == bank_set_count(other)) {
            g_array_remove_index(build->sets, i);
            place = i;
        }
    }
    g_array_insert_val(build->sets, place, set);
}

// `with` is one set of names, or a list of such sets.
static void add_sets_with(sampled_build *build, bank_set own, const bank_keys *keys, position at)
{
    bool has_choices = keys->with.count && !*keys->with.items[0].from.text;
    bank_set set = own;
    for (unsigned i = 0; i < keys->with.count; i++) {
        const bank_name_keys *choice = &keys->with.items[i];
        for (unsigned k = 0; k < choice->names.count; k++) {
            int other = find_bank(build, choice->names.items[k].from, build->diag);
            if (other >= 0)
                bank_set_add(&set, other);
        }
        if (has_choices) {
            add_set(build, set, at);
            set = own;
        }
    }
    add_set(build, set, at);
}

static void read_sets(sampled_build *build, const project_keys *keys)
{
    bank_set always = {0};
    for (unsigned i = 0; i < build->banks->len; i++) {
        if (ELEMENT(build->banks, sampled_bank, i)->is_always_loaded)
            bank_set_add(&always, i);
    }
    add_set(build, always, keys->banks.from.at);
    for (unsigned i = 0; i < keys->banks.count; i++) {
        bank_set set = always;
        bank_set_add(&set, i);
        add_sets_with(build, set, &keys->banks.items[i], keys->banks.names[i].from.at);
    }
}

void sampled_read_banks(sampled_build *build)
{
    const project_keys *keys = &build->proj->keys;
    g_autofree bank_set *members = g_new0(bank_set, build->proj->sound_count + 1);
    g_autoptr(GHashTable) symbols = project_symbols_new();
    for (unsigned i = 0; i < keys->banks.count; i++) {
        project_check_symbol(symbols, keys->banks.names[i].from, build->diag);
        read_bank(build, members, keys->banks.names[i].from, &keys->banks.items[i]);
    }
    gather_the_rest(build, members, symbols);
    read_sets(build, keys);
    for (unsigned i = 0; i < build->sounds->len; i++) {
        sampled_sound *sound = build->sounds->pdata[i];
        sound->banks = members[sound->declared->index];
    }
}
