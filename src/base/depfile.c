#include "base/depfile.h"

#include "base/files.h"

#include <string.h>

static void append_path(GString *text, const char *path)
{
    for (; *path; path++) {
        if (strchr(" #:", *path))
            g_string_append_c(text, '\\');
        if (*path == '$')
            g_string_append_c(text, '$');
        g_string_append_c(text, *path);
    }
}

GString *depfile_text(const GPtrArray *outputs, const GPtrArray *inputs)
{
    GString *text = g_string_new("");
    for (unsigned i = 0; i < outputs->len; i++) {
        g_string_append(text, i ? " " : "");
        append_path(text, ((const output_file *)outputs->pdata[i])->name);
    }
    g_string_append_c(text, ':');

    // An empty rule for each input lets Make go on when one has been renamed or removed.
    g_autoptr(GString) empty_rules = g_string_new("\n");
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < inputs->len; i++) {
        if (!g_hash_table_add(listed, inputs->pdata[i]))
            continue;
        g_string_append(text, " \\\n  ");
        append_path(text, inputs->pdata[i]);
        append_path(empty_rules, inputs->pdata[i]);
        g_string_append(empty_rules, ":\n");
    }
    return g_string_append(text, empty_rules->str);
}
