#include "yaml/document.h"

#include "base/files.h"

#include <string.h>
#include <yaml.h>

enum { MOST_BYTES = 16 << 20, MOST_LEVELS = 64, MOST_VALUES = 500000 };

#define NO_BREAK_SPACE "\u00a0"

struct document {
    char *path, *source;
    GPtrArray *memory;
    const node *root;
};

// What a value amounts to with its aliases expanded.
typedef struct extent {
    size_t bytes, values;
} extent;

typedef struct anchor {
    const node *value;
    extent size;
    int levels;
} anchor;

typedef struct parser {
    yaml_parser_t yaml;
    yaml_event_t event;
    document *doc;
    diagnostics *diag;
    GHashTable *anchors;
    extent total;
    int deepest;
    const char *cursor; // follows the events through doc->source
    position cursor_at;
} parser;

void *document_allocate(document *doc, size_t size)
{
    void *memory = g_malloc0(size);
    g_ptr_array_add(doc->memory, memory);
    return memory;
}

static void *keep_copy(document *doc, const void *data, size_t size)
{
    return size ? memcpy(document_allocate(doc, size + 1), data, size) : document_allocate(doc, 1);
}

const char *document_keep_text(document *doc, const char *text)
{
    return keep_copy(doc, text, strlen(text));
}

static position position_of(const parser *in, yaml_mark_t mark)
{
    return (position){in->doc->path, (int)mark.line + 1, (int)mark.column + 1};
}

static const char *source_at(parser *in, position at)
{
    while (*in->cursor && in->cursor_at.line < at.line) {
        if (*in->cursor++ == '\n')
            in->cursor_at = (position){.line = in->cursor_at.line + 1, .column = 1};
    }
    for (; *in->cursor && *in->cursor != '\n' && in->cursor_at.column < at.column;
         in->cursor_at.column++)
        in->cursor = g_utf8_find_next_char(in->cursor, NULL);
    return in->cursor;
}

static bool report_encoding_error(parser *in)
{
    position at = {in->doc->path, 1, 1};
    for (size_t i = 0; i < in->yaml.problem_offset && in->doc->source[i]; i++) {
        at.line += in->doc->source[i] == '\n';
        at.column = in->doc->source[i] == '\n' ? 1 : at.column + 1;
    }
    return report_error(in->diag, at, "%s; save the file as UTF-8 text", in->yaml.problem);
}

static bool report_syntax_error(parser *in)
{
    if (in->yaml.error == YAML_READER_ERROR)
        return report_encoding_error(in);
    position at = position_of(in, in->yaml.problem_mark);
    const char *found = source_at(in, at);
    if (*found == '\t')
        return report_error(in->diag, at, "YAML does not allow a tab here; indent with spaces");
    if (g_str_has_prefix(found, "```"))
        return report_error(in->diag, at, "remove the Markdown fences that were pasted with this");
    if (strstr(in->yaml.problem, "hexdecimal") || strstr(in->yaml.problem, "escape"))
        return report_error(in->diag, at,
                            "between double quotes a backslash starts an escape; write a path with "
                            "/ or between single quotes");
    if (strstr(in->doc->source, ":" NO_BREAK_SPACE) || strstr(in->doc->source, "\n" NO_BREAK_SPACE))
        return report_error(in->diag, at,
                            "%s; the file has no-break spaces, as text from a web page does, so "
                            "replace them with plain ones",
                            in->yaml.problem);
    if (!in->yaml.context)
        return report_error(in->diag, at, "%s; check the indentation, or quote the value",
                            in->yaml.problem);
    return report_error(in->diag, at, "%s %s that starts on line %zu", in->yaml.problem,
                        in->yaml.context, in->yaml.context_mark.line + 1);
}

static bool next_event(parser *in)
{
    yaml_event_delete(&in->event);
    return yaml_parser_parse(&in->yaml, &in->event) || report_syntax_error(in);
}

static bool account_for(parser *in, extent size, int level)
{
    position at = position_of(in, in->event.start_mark);
    in->total.bytes += size.bytes;
    in->total.values += size.values;
    in->deepest = MAX(in->deepest, level);
    if (level > MOST_LEVELS)
        return report_error(in->diag, at, "nested deeper than the limit of %d levels", MOST_LEVELS);
    if (in->total.bytes > MOST_BYTES || in->total.values > MOST_VALUES)
        return report_error(in->diag, at,
                            "with aliases expanded, the file passes the limit of 16 MiB or "
                            "500,000 values here");
    return true;
}

static const node *parse_value(parser *in, const char *name, int level);

static const node *parse_alias(parser *in, int level)
{
    const char *label = (const char *)in->event.data.alias.anchor;
    const anchor *found = g_hash_table_lookup(in->anchors, label);
    if (!found) {
        report_error(in->diag, position_of(in, in->event.start_mark),
                     "'*%s' names no earlier anchor; quote a value that starts with *", label);
        return NULL;
    }
    return account_for(in, found->size, level + found->levels) ? found->value : NULL;
}

static bool parse_list(parser *in, node *list, int level)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    while (next_event(in)) {
        if (in->event.type == YAML_SEQUENCE_END_EVENT) {
            list->count = items->len;
            list->items = keep_copy(in->doc, items->pdata, items->len * sizeof(void *));
            return true;
        }
        const node *item = parse_value(in, list->name, level + 1);
        if (!item)
            break;
        g_ptr_array_add(items, (void *)item);
    }
    return false;
}

typedef struct entries {
    GPtrArray *keys, *values;
    GHashTable *by_text;
} entries;

// Returns the earlier key of the same text, if there is one, and then adds nothing.
static const node *add_entry(entries *map, const node *key, const node *value)
{
    const node *earlier = g_hash_table_lookup(map->by_text, key->text);
    if (!earlier) {
        g_hash_table_insert(map->by_text, (void *)key->text, (void *)key);
        g_ptr_array_add(map->keys, (void *)key);
        g_ptr_array_add(map->values, (void *)value);
    }
    return earlier;
}

// "<<: *defaults" supplies the keys that the map does not give itself.
static void merge_defaults(parser *in, entries *map, const node *defaults)
{
    for (unsigned i = 0; i < node_list_count(defaults); i++) {
        const node *other = node_list_item(defaults, i);
        if (!node_expect_map(other, in->diag))
            continue;
        for (unsigned k = 0; k < other->count; k++)
            add_entry(map, other->keys[k], other->items[k]);
    }
}

static bool parse_entries(parser *in, entries *map, int level)
{
    const node *defaults = NULL;
    while (next_event(in)) {
        if (in->event.type == YAML_MAPPING_END_EVENT) {
            merge_defaults(in, map, defaults);
            return true;
        }
        const node *key = parse_value(in, "key", level + 1);
        if (key && key->kind != NODE_TEXT)
            return report_error(in->diag, key->at, "a key must be plain text");
        const node *value = key && next_event(in) ? parse_value(in, key->text, level + 1) : NULL;
        if (!value)
            break;
        const node *earlier = NULL;
        if (node_is_text(key, "<<") && !defaults)
            defaults = value;
        else
            earlier = add_entry(map, key, value);
        if (earlier)
            report_error(in->diag, key->at, "'%.60s' is already given on line %d; remove one",
                         key->text, earlier->at.line);
    }
    return false;
}

static bool parse_map(parser *in, node *map, int level)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
    if (!parse_entries(in, &(entries){keys, values, by_text}, level))
        return false;
    map->count = keys->len;
    map->keys = keep_copy(in->doc, keys->pdata, keys->len * sizeof(void *));
    map->items = keep_copy(in->doc, values->pdata, values->len * sizeof(void *));
    return true;
}

static bool parse_contents(parser *in, node *value, int level)
{
    if (in->event.type == YAML_SCALAR_EVENT) {
        size_t length = in->event.data.scalar.length;
        value->text = keep_copy(in->doc, in->event.data.scalar.value, length);
        return account_for(in, (extent){length, 1}, level - 1);
    }
    if (!account_for(in, (extent){1, 1}, level))
        return false;
    value->kind = in->event.type == YAML_SEQUENCE_START_EVENT ? NODE_LIST : NODE_MAP;
    return value->kind == NODE_LIST ? parse_list(in, value, level) : parse_map(in, value, level);
}

static char *anchor_label(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return g_strdup((const char *)event->data.scalar.anchor);
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return g_strdup((const char *)event->data.sequence_start.anchor);
    return g_strdup((const char *)event->data.mapping_start.anchor);
}

static node *new_node(parser *in, const char *name, position at)
{
    node *value = document_allocate(in->doc, sizeof *value);
    *value = (node){.at = at, .name = name, .text = "", .source_start = ""};
    return value;
}

static const node *parse_value(parser *in, const char *name, int level)
{
    if (in->event.type == YAML_ALIAS_EVENT)
        return parse_alias(in, level);

    node *value = new_node(in, name, position_of(in, in->event.start_mark));
    value->source_start = source_at(in, value->at);

    g_autofree char *label = anchor_label(&in->event);
    extent before = in->total;
    int deepest_before = in->deepest;
    in->deepest = 0;
    if (!parse_contents(in, value, level))
        return NULL;
    if (label) {
        anchor *target = document_allocate(in->doc, sizeof *target);
        extent size = {in->total.bytes - before.bytes, in->total.values - before.values};
        *target = (anchor){value, size, in->deepest - level};
        g_hash_table_insert(in->anchors, g_steal_pointer(&label), target);
    }
    in->deepest = MAX(in->deepest, deepest_before);
    return value;
}

static const node *parse_file(parser *in)
{
    const node *root = NULL;
    while (next_event(in)) {
        yaml_event_type_t type = in->event.type;
        if (type == YAML_STREAM_END_EVENT)
            return root ? root : new_node(in, in->doc->path, (position){in->doc->path, 1, 1});
        if (type != YAML_DOCUMENT_START_EVENT)
            continue;
        const node *value = next_event(in) ? parse_value(in, in->doc->path, 1) : NULL;
        if (!value)
            break;
        if (root && !node_is_text(value, "")) {
            report_error(in->diag, value->at, "a second document starts here; remove the '---'");
            break;
        }
        root = root ? root : value;
    }
    return NULL;
}

document *document_parse(const char *path, const char *text, size_t size, diagnostics *diag)
{
    g_autoptr(document) doc = g_new0(document, 1);
    doc->memory = g_ptr_array_new_with_free_func(g_free);
    doc->path = keep_copy(doc, path, strlen(path));
    doc->source = keep_copy(doc, text, size);

    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    parser in = {
        .doc = doc,
        .diag = diag,
        .anchors = anchors,
        .cursor = doc->source,
        .cursor_at = {.line = 1, .column = 1},
    };
    yaml_parser_initialize(&in.yaml);
    yaml_parser_set_input_string(&in.yaml, (const unsigned char *)doc->source, size);
    doc->root = parse_file(&in);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.yaml);
    return doc->root ? g_steal_pointer(&doc) : NULL;
}

document *document_load(const char *path, diagnostics *diag)
{
    g_autoptr(GBytes) bytes = read_input(path, MOST_BYTES, NOWHERE, diag);
    if (!bytes)
        return NULL;
    return document_parse(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), diag);
}

void document_free(document *doc)
{
    g_ptr_array_unref(doc->memory);
    g_free(doc);
}

const node *document_root(const document *doc)
{
    return doc->root;
}
