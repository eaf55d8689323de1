#include "yaml/node.h"

#include "base/suggest.h"

#include <string.h>

static const char *const BOOLEANS[] = {"false", "true", "no", "yes", "off", "on", NULL};

static int find_entry(const node *map, const char *key)
{
    for (unsigned i = 0; map && map->kind == NODE_MAP && i < map->count; i++) {
        if (g_str_equal(map->keys[i]->text, key))
            return (int)i;
    }
    return -1;
}

const node *node_get(const node *map, const char *key)
{
    int entry = find_entry(map, key);
    return entry < 0 ? NULL : map->items[entry];
}

const node *node_get_key(const node *map, const char *key)
{
    int entry = find_entry(map, key);
    return entry < 0 ? NULL : map->keys[entry];
}

const node *node_require(const node *map, const char *key, diagnostics *diag)
{
    const node *value = node_get(map, key);
    if (!value)
        report_error(diag, map->at, "'%s' needs the key '%s'", map->name, key);
    return value;
}

bool node_is_text(const node *value, const char *text)
{
    return value && value->kind == NODE_TEXT && g_ascii_strcasecmp(value->text, text) == 0;
}

static int find_choice(const node *value, const char *const *choices)
{
    for (int i = 0; choices[i]; i++) {
        if (node_is_text(value, choices[i]))
            return i;
    }
    return -1;
}

bool node_is_bool(const node *value)
{
    return find_choice(value, BOOLEANS) >= 0;
}

bool node_is_off(const node *value)
{
    return !value || node_is_text(value, "off") || node_is_text(value, "false");
}

unsigned node_list_count(const node *value)
{
    if (!value || node_is_text(value, ""))
        return 0;
    return value->kind == NODE_LIST ? value->count : 1;
}

const node *node_list_item(const node *value, unsigned index)
{
    return value->kind == NODE_LIST ? value->items[index] : value;
}

bool node_expect_map(const node *value, diagnostics *diag)
{
    if (!value || value->kind == NODE_MAP || node_is_text(value, ""))
        return true;
    if (value->kind == NODE_LIST)
        return report_error(diag, value->at, "'%s' takes 'key: value' entries, not a list",
                            value->name);
    return report_error(diag, value->at, "'%s' takes 'key: value' entries, not '%.60s'%s",
                        value->name, value->text,
                        strchr(value->text, ':') ? "; put a space after the colon" : "");
}

bool node_report_unknown(const node *word, const char *what, const char *const *choices,
                         diagnostics *diag)
{
    return report_unknown(diag, node_span(word), what, choices);
}

static bool report_unknown_key(const node *key, const node *value, const char *const *allowed,
                               diagnostics *diag)
{
    // Between braces, YAML reads "a:1" as one word and "1,5s" as two entries.
    if (strchr(key->text, ':'))
        return report_error(diag, key->at, "'%.60s' needs a space after its colon", key->text);
    if (g_ascii_isdigit(key->text[0]) && node_is_text(value, ""))
        return report_error(diag, key->at,
                            "'%.60s' stands alone after a comma; write numbers without commas, "
                            "and decimals with a point",
                            key->text);
    return node_report_unknown(key, "key", allowed, diag);
}

bool node_check_keys(const node *map, const char *const *allowed, diagnostics *diag)
{
    if (!node_expect_map(map, diag))
        return false;
    bool ok = true;
    for (unsigned i = 0; map && i < map->count; i++) {
        if (!g_strv_contains(allowed, map->keys[i]->text))
            ok = report_unknown_key(map->keys[i], map->items[i], allowed, diag);
    }
    return ok;
}

bool read_text(const node *value, const char **text, diagnostics *diag)
{
    if (!value)
        return true;
    if (value->kind != NODE_TEXT)
        return report_error(diag, value->at, "'%s' takes a single value, not %s", value->name,
                            value->kind == NODE_LIST ? "a list" : "'key: value' entries");
    if (!*value->text)
        return report_error(diag, value->at,
                            "'%s' has no value; one that starts with # or & needs quotes",
                            value->name);
    *text = value->text;
    return true;
}

bool read_choice(const node *value, const char *const *choices, int *index, diagnostics *diag)
{
    const char *text;
    if (!value || !read_text(value, &text, diag))
        return !value;
    int found = find_choice(value, choices);
    if (found < 0)
        return node_report_unknown(value, value->name, choices, diag);
    *index = found;
    return true;
}

bool read_bool(const node *value, bool *truth, diagnostics *diag)
{
    const char *text = "";
    if (!value || !read_text(value, &text, diag))
        return !value;
    int found = find_choice(value, BOOLEANS);
    if (found < 0)
        return report_error(diag, value->at, "'%s' is true or false, not '%.60s'", value->name,
                            text);
    *truth = found % 2 == 1;
    return true;
}

char *listing_read(const node *value, diagnostics *diag)
{
    static const char SPACES[] = " \t\r\n";
    const char *folded = "";
    if (!read_text(value, &folded, diag))
        return NULL;
    char *text = g_strdup(folded);
    const char *source = value->source_start;
    char style = *source;
    bool is_quoted = style == '"' || style == '\'';
    // A program that writes YAML keeps the real line ends, and folds long lines besides.
    if (style == '|' || (style != '>' && strchr(text, '\n')))
        return text;
    source += style == '>' ? strcspn(source, "\n") : is_quoted;
    // The two stay in step until an escape. A single quote is written twice.
    for (char *next = text; *(next += strspn(next, SPACES)); next++, source++) {
        size_t gap = strspn(source, SPACES);
        if (source[gap] != *next)
            break;
        if (next > text && next[-1] == ' ' && memchr(source, '\n', gap))
            next[-1] = '\n';
        source += gap + (style == '\'' && *next == '\'');
    }
    return text;
}
