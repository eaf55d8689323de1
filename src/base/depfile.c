
#include "base/files.h"

#include <string.h>

#define NEVER_READ ";|\\\t\n\v\f\r" // as part of a name, by Make or Ninja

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

// Some characters are syntax to Make, and have no escape that Ninja and CMake read too. Each
// becomes the wildcard '?', by which Make finds the file. Ninja finds none, and so runs Keyon every
// time.
static char *with_wildcards(const char *path, const char *syntax)
{
    char *pattern = g_strdelimit(g_strdup(path), syntax, '?');
    // At a name's end these mean an archive's member and a group of targets.
    g_strdelimit(pattern + strlen(pattern) - 1, ")&", '?');
    return strpbrk(pattern, "?*") ? g_strdelimit(pattern, "[", '?') : pattern;
}

GString *depfile_text(const GPtrArray *outputs, const GPtrArray *inputs)
{
    GString *text = g_string_new("");
    for (unsigned i = 0; i < outputs->len; i++) {
        g_string_append(text, i ? " " : "");
        // Ninja needs an output's own name, wherever it can read that.
        g_autofree char *output =
            with_wildcards(((const output_file *)outputs->pdata[i])->name, NEVER_READ);
        append_path(text, output);
    }
    g_string_append_c(text, ':');

    // An empty rule for each input lets Make go on when one has been renamed or removed.
    g_autoptr(GString) empty_rules = g_string_new("\n");
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < inputs->len; i++) {
        if (!g_hash_table_add(listed, inputs->pdata[i]))
            continue;
        g_string_append(text, " \\\n  ");
        g_autofree char *input = with_wildcards(inputs->pdata[i], NEVER_READ "=%");
        append_path(text, input);
        append_path(empty_rules, input);
        g_string_append(empty_rules, ":\n");
    }
    return g_string_append(text, empty_rules->str);
}
