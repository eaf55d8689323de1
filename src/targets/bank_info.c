#include "targets/bank_info.h"

#include "common/bank_format.h"

#include <jansson.h>

// NULL unless they and the header are whole.
static const keyon_bank *tables_of(const keyon_bank_header *header, size_t size)
{
    const uint32_t *words = (const uint32_t *)header;
    size_t first = KEYON_WORDS_OF(*header);
    if (size < sizeof *header || keyon_checksum(0, words, first - 1) != header->header_checksum ||
        size < MAX(header->total_bytes, 4 * (first + header->project_words + header->table_words)))
        return NULL;
    words += first + header->project_words;
    bool is_whole = keyon_checksum(0, words, header->table_words) == header->table_checksum &&
                    keyon_sections_fit(words, KEYON_WORDS_OF(keyon_bank), header->table_sections,
                                       header->table_words);
    return is_whole ? (const keyon_bank *)words : NULL;
}

char *bank_describe(GBytes *file, const char *path, bool as_json, diagnostics *diag)
{
    size_t size;
    const keyon_bank_header *header = g_bytes_get_data(file, &size);
    bool is_bank = size >= sizeof *header && header->magic == KEYON_BANK_MAGIC;
    bool is_newer = is_bank && header->version > KEYON_BANK_VERSION;
    const keyon_bank *bank = is_bank && !is_newer ? tables_of(header, size) : NULL;
    if (!bank) {
        report_error(diag, WHOLE_FILE(path),
                     is_newer ? "a newer Keyon made it; use that one"
                              : "it is damaged, or not a bank; build it again");
        return NULL;
    }
    g_autofree char *code = g_utf8_make_valid((const char *)&header->target, sizeof header->target);
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s: bank %u for %s, version %u, %u sound%s", path, header->bank,
                    g_strchomp(code), header->version, bank->sounds.count,
                    bank->sounds.count == 1 ? "" : "s");

    json_t *features = json_array();
    keyon_span words = keyon_find_section(bank + 1, header->table_sections, KEYON_SECTION_FEATURES);
    const keyon_feature_name *names = KEYON_SPAN_ITEMS(const keyon_feature_name, bank, words);
    for (uint32_t i = 0; i < words.count / KEYON_WORDS_OF(*names); i++) {
        g_autofree char *name =
            g_utf8_make_valid(names[i].text, strnlen(names[i].text, sizeof names->text));
        if (names[i].feature & ~KEYON_KNOWN_FEATURES)
            report_error(
                diag, WHOLE_FILE(path),
                "it needs the feature '%s', which this Keyon lacks; use the one that made it",
                name);
        g_string_append_printf(text, "%s%s", i ? ", " : "; needs ", name);
        json_array_append_new(features, json_string(name));
    }
    json_t *about = json_pack("{ss si ss sI sI so}", "format", "bank", "version", header->version,
                              "machine", code, "bank", (json_int_t)header->bank, "sounds",
                              (json_int_t)bank->sounds.count, "features", features);
    g_autofree char *dumped = json_dumps(about, JSON_INDENT(2));
    json_decref(about);
    return diagnostics_error_count(diag) ? NULL
                                         : g_strconcat(as_json ? dumped : text->str, "\n", NULL);
}
