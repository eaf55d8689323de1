// The project's banks, as files for the consoles.
#include "project/banks.h"
#include "targets/sampled/steps.h"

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

void sampled_read_banks(sampled_build *build)
{
    g_autoptr(project_banks) banks =
        project_read_banks(build->proj, KEYON_MOST_LOADED_BANKS, build->diag);
    for (unsigned i = 0; i < banks->count; i++) {
        const project_bank *declared = &banks->items[i];
        sampled_bank bank = {.name = declared->name,
                             .file_name = sampled_file_name(build, declared->name, "KYB"),
                             .at = declared->at,
                             .is_always_loaded = declared->is_always_loaded};
        g_array_append_val(build->banks, bank);
    }
    g_array_append_vals(build->sets, banks->sets->data, banks->sets->len);
    for (unsigned i = 0; i < build->sounds->len; i++) {
        sampled_sound *sound = build->sounds->pdata[i];
        sound->banks = banks->members[sound->declared->index];
    }
}
