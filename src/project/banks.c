#include "project/banks.h"

#include "base/suggest.h"
#include "base/text.h"

#include <string.h>

typedef struct bank_reader {
    const project *proj;
    project_banks *banks;
    unsigned most_at_once;
    diagnostics *diag;
} bank_reader;

static unsigned add_bank(bank_reader *reader, const char *name, position at)
{
    reader->banks->items[reader->banks->count] = (project_bank){.name = name, .at = at};
    return reader->banks->count++;
}

static int find_bank(const bank_reader *reader, source_span name, diagnostics *diag)
{
    const char *names[PROJECT_MOST_BANKS + 1] = {0};
    for (unsigned i = 0; i < reader->banks->count; i++) {
        names[i] = reader->banks->items[i].name;
        if (g_str_equal(names[i], name.text))
            return (int)i;
    }
    report_unknown(diag, name, "bank", names);
    return -1;
}

static void add_members(bank_reader *reader, unsigned bank, source_span name)
{
    const project *proj = reader->proj;
    bool has_match = false;
    for (unsigned i = 0; strchr(name.text, '*') && i < proj->sound_count; i++) {
        if (g_pattern_match_simple(name.text, proj->sounds[i].name)) {
            bank_set_add(&reader->banks->members[i], bank);
            has_match = true;
        }
    }
    const project_sound *sound = has_match ? NULL : project_find_sound(proj, name, reader->diag);
    if (sound)
        bank_set_add(&reader->banks->members[sound->index], bank);
}

static void read_bank(bank_reader *reader, source_span name, const bank_keys *keys)
{
    unsigned index = add_bank(reader, name.text, name.at);
    reader->banks->items[index].is_always_loaded = keys->always.value;
    for (unsigned i = 0; i < keys->sounds.count; i++)
        add_members(reader, index, keys->sounds.items[i].from);
}

// Sounds that no bank lists go into one that has the project's name and is always loaded.
static void gather_the_rest(bank_reader *reader, GHashTable *symbols)
{
    const project *proj = reader->proj;
    int rest = -1;
    for (unsigned i = 0; i <= proj->sound_count; i++) {
        bool is_needed = i < proj->sound_count ? !bank_set_count(&reader->banks->members[i])
                                               : !reader->banks->count;
        if (is_needed && rest < 0) {
            g_autofree char *symbol = text_to_symbol(proj->name);
            if (g_hash_table_contains(symbols, symbol))
                report_error(reader->diag, proj->sounds[i].at,
                             "'%s' is in no bank, and the bank for such sounds would be named "
                             "'%s', like another; list it in one",
                             proj->sounds[i].name, proj->name);
            rest = (int)add_bank(reader, proj->name, WHOLE_FILE(proj->keys.from.at.file));
            reader->banks->items[rest].is_always_loaded = true;
        }
        if (is_needed && i < proj->sound_count)
            bank_set_add(&reader->banks->members[i], rest);
    }
}

// Keeps only the sets that no other contains.
static void add_set(bank_reader *reader, bank_set set, position at)
{
    if (bank_set_count(&set) > reader->most_at_once)
        report_error(reader->diag, at, "this makes %u banks at once, and the driver holds %u",
                     bank_set_count(&set), reader->most_at_once);
    unsigned place = reader->banks->sets->len;
    for (unsigned i = reader->banks->sets->len; i--;) {
        const bank_set *other = &g_array_index(reader->banks->sets, bank_set, i);
        unsigned shared = bank_set_count_shared(&set, other);
        if (shared == bank_set_count(&set))
            return;
        if (shared == bank_set_count(other)) {
            g_array_remove_index(reader->banks->sets, i);
            place = i;
        }
    }
    g_array_insert_val(reader->banks->sets, place, set);
}

// `with` is one set of names, or a list of such sets.
static void add_sets_with(bank_reader *reader, bank_set own, const bank_keys *keys, position at)
{
    bool has_choices = keys->with.count && !*keys->with.items[0].from.text;
    bank_set set = own;
    for (unsigned i = 0; i < keys->with.count; i++) {
        const bank_name_keys *choice = &keys->with.items[i];
        for (unsigned k = 0; k < choice->names.count; k++) {
            int other = find_bank(reader, choice->names.items[k].from, reader->diag);
            if (other >= 0)
                bank_set_add(&set, other);
        }
        if (has_choices) {
            add_set(reader, set, at);
            set = own;
        }
    }
    add_set(reader, set, at);
}

static void read_sets(bank_reader *reader, const project_keys *keys)
{
    bank_set always = {0};
    for (unsigned i = 0; i < reader->banks->count; i++) {
        if (reader->banks->items[i].is_always_loaded)
            bank_set_add(&always, i);
    }
    add_set(reader, always, keys->banks.from.at);
    for (unsigned i = 0; i < keys->banks.count; i++) {
        bank_set set = always;
        bank_set_add(&set, i);
        add_sets_with(reader, set, &keys->banks.items[i], keys->banks.names[i].from.at);
    }
}

project_banks *project_read_banks(const project *proj, unsigned most_at_once, diagnostics *diag)
{
    const project_keys *keys = &proj->keys;
    project_banks *banks = g_new0(project_banks, 1);
    banks->members = g_new0(bank_set, proj->sound_count + 1);
    banks->sets = g_array_new(false, false, sizeof(bank_set));
    bank_reader reader = {proj, banks, most_at_once, diag};
    g_autoptr(GHashTable) symbols = project_symbols_new();
    for (unsigned i = 0; i < keys->banks.count; i++) {
        project_check_symbol(symbols, keys->banks.names[i].from, diag);
        read_bank(&reader, keys->banks.names[i].from, &keys->banks.items[i]);
    }
    gather_the_rest(&reader, symbols);
    read_sets(&reader, keys);
    return banks;
}

void project_banks_free(project_banks *banks)
{
    g_free(banks->members);
    g_array_unref(banks->sets);
    g_free(banks);
}
