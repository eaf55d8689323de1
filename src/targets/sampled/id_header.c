// The C header of IDs and sizes that a game includes.
#include "base/text.h"
#include "targets/sampled/steps.h"

G_GNUC_PRINTF(4, 5)
static void define(GString *header, const char *prefix, const char *name, const char *format, ...)
{
    g_autofree char *symbol = text_to_symbol(name);
    g_string_append_printf(header, "#define %s_%s ", prefix, symbol);
    va_list values;
    va_start(values, format);
    g_string_append_vprintf(header, format, values);
    va_end(values);
    g_string_append_c(header, '\n');
}

static void write_sizes(GString *header, const sampled_build *build, const char *prefix)
{
    g_string_append(header, "\n/* The main RAM that loaded banks keep: keyon_config.tables. */\n");
    define(header, prefix, "TABLE_WORDS", "%u", build->table_words);
    g_string_append(header, "\n/* The sound RAM that is left to the game. */\n");
    define(header, prefix, "RESERVED_ADDRESS", "0x%X", build->samples_start - build->reserve_bytes);
    define(header, prefix, "RESERVED_BYTES", "%u", build->reserve_bytes);
}

static void write_banks(GString *header, const sampled_build *build)
{
    g_string_append(header, "\n/* Banks, and their files. */\n");
    for (unsigned i = 0; i < build->banks->len; i++) {
        const sampled_bank *bank = ELEMENT(build->banks, sampled_bank, i);
        define(header, "BANK", bank->name, "%u", i);
        define(header, "BANKFILE", bank->name, "\"%s\"", bank->file_name);
        define(header, "BANKBYTES", bank->name, "%u", bank->file_bytes);
    }
}

static void write_list(GString *header, const char *prefix, const GArray *entries,
                       const char *comment)
{
    if (entries->len)
        g_string_append_printf(header, "\n/* %s */\n", comment);
    for (unsigned i = 0; i < entries->len; i++)
        define(header, prefix, ELEMENT(entries, sampled_ambience, i)->name, "%u", i + 1);
}

char *sampled_header_prefix(const sampled_build *build)
{
    g_autofree char *symbol = text_to_symbol(build->proj->name);
    return g_strconcat(g_ascii_isdigit(*symbol) ? "PROJECT_" : "", symbol, NULL);
}

// ---- What belongs together ----

static uint32_t add_id(uint32_t key, const char *prefix, const char *name, uint32_t id)
{
    g_autofree char *symbol = text_to_symbol(name);
    return keyon_checksum(key, (const uint32_t[]){sampled_name_key(prefix, symbol), id}, 2);
}

uint32_t sampled_project_key(const sampled_build *build)
{
    return MAX(add_id(0, "PROJECT", build->proj->name, 0), 1);
}

uint32_t sampled_bank_ids_key(const sampled_build *build, unsigned bank)
{
    uint32_t key = add_id(0, "BANK", ELEMENT(build->banks, sampled_bank, bank)->name, bank);
    for (unsigned i = 0; i < build->proj->bus_count; i++)
        key = add_id(key, "BUS", build->proj->buses[i].name, i);
    for (unsigned i = 0; i < build->ambiences->len; i++)
        key = add_id(key, "AMBIENCE", ELEMENT(build->ambiences, sampled_ambience, i)->name, i);
    for (unsigned i = 0; i < build->tags->len; i++)
        key = add_id(key, "TAG", ELEMENT(build->tags, sampled_ambience, i)->name, i);
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (bank_set_has(&sound->banks, bank))
            key = add_id(key + sound->part_names_hash, "SND", sound->declared->symbol,
                         sound->record.id);
    }
    return MAX(key, 1);
}

static void write_keys(GString *header, const sampled_build *build, const char *prefix)
{
    enum { ROWS = 4, PLACES_IN_ROW = 4 };
    uint32_t all_ids = 0, project_key = sampled_project_key(build);
    g_string_append_printf(
        header,
        "\n/* The driver refuses a bank of this project whose IDs are not those above. */\n"
        "#ifndef KEYON_NO_HEADER_KEYS\n#define KEYON_KEYS_OF_%s {0x%08Xu, %u",
        prefix, project_key, build->banks->len);
    for (unsigned i = 0; i < build->banks->len; i++) {
        uint32_t key = sampled_bank_ids_key(build, i);
        g_string_append_printf(header, ",%s0x%08Xu", i % 6 ? " " : " \\\n    ", key);
        all_ids = keyon_checksum(all_ids, &key, 1);
    }
    g_string_append(header, "}\n");
    for (unsigned row = 0; row < ROWS; row++) {
        unsigned place = row * PLACES_IN_ROW + (project_key >> 8 * row) % PLACES_IN_ROW;
        g_string_append_printf(header,
                               "#ifndef KEYON_HAS_KEYS_%u\n#define KEYON_HAS_KEYS_%u\n"
                               "KEYON_HEADER_KEYS(%u) = KEYON_KEYS_OF_%s;\n#endif\n",
                               place, place, place, prefix);
    }
    g_string_append_printf(
        header,
        "/* The link fails if some of the game's files were compiled with other IDs. */\n"
        "KEYON_HEADER_GUARD(keyon_stale_%s_header_recompile_all, keyon_%s_ids_%08X);\n#endif\n",
        prefix, prefix, all_ids);
}

void sampled_write_header(sampled_build *build)
{
    const project *proj = build->proj;
    g_autofree char *prefix = sampled_header_prefix(build);
    GString *header = g_string_new("");
    g_string_append_printf(header,
                           "/* Written by Keyon for the %s. Both C drivers have the same IDs. */\n"
                           "#ifndef KEYON_PROJECT_%s_H\n#define KEYON_PROJECT_%s_H\n\n"
                           "#include <keyon/keyon.h>\n",
                           MACHINE_TITLES[build->out->target->id], prefix, prefix);
    write_sizes(header, build, prefix);

    g_string_append(header, "\n/* Sounds. No sound is 0. */\n");
    for (unsigned i = 0; i < proj->sound_count; i++) {
        const project_sound *sound = &proj->sounds[i];
        define(header, "SND", sound->name, "%u%s", sampled_sound_id(sound),
               sound->machines >> build->out->target->id & 1 ? "" : " /* silent on this target */");
    }
    define(header, prefix, "SOUND_COUNT", "%u", proj->sound_count);
    write_banks(header, build);

    g_string_append(header, "\n/* Buses. */\n");
    for (unsigned i = 0; i < build->proj->bus_count; i++)
        define(header, "BUS", build->proj->buses[i].name, "KEYON_BUS(%u)", i);
    write_list(header, "AMBIENCE", build->ambiences, "For keyon_select_ambience().");
    if (build->ambiences->len)
        define(header, prefix, "AMBIENCE_COUNT", "%u", build->ambiences->len);
    write_list(header, "TAG", build->tags, "For keyon_tag_ambience().");
    for (const sampled_kind *const *kind = build->machine->kinds; *kind; kind++) {
        if ((*kind)->write_header)
            (*kind)->write_header(build, header);
    }
    write_keys(header, build, prefix);
    g_string_append(header, "\n#endif\n");
    g_autofree char *file_name = g_strconcat(proj->name, ".h", NULL);
    output_list_add_text(build->out->files, file_name, header);
}
