#include "project/key_reader.h"

#include "yaml/quantity.h"

#include <string.h>

const key_row *key_find(const key_type *group, const char *name, unsigned machines)
{
    const key_row *found = NULL;
    EACH_ROW (row, group) {
        if (!row->name || *row->name != *name || strcmp(row->name, name) != 0)
            continue;
        if (key_is_on(row, machines))
            return row;
        found = found ? found : row;
    }
    return found;
}

void *key_field(const key_type *group, const key_row *row, const void *values)
{
    size_t offset = sizeof(source_span);
    for (const key_row *before = group->members; before < row; before++)
        offset += before->size;
    return (char *)values + offset;
}

bool key_check_names(const node *map, const key_type *group, unsigned machines,
                     const char *const *others, diagnostics *diag)
{
    if (!node_expect_map(map, diag))
        return false;
    g_autoptr(GPtrArray) names = word_list_new();
    word_list_add(names, others);
    // Another machine's key is no misspelling, and is reported as having no effect.
    unsigned known = 0;
    for (unsigned i = 0; map && i < map->count; i++) {
        const char *name = map->keys[i]->text;
        if (key_find(group, name, machines))
            word_list_add(names, WORDS(name));
        known += g_strv_contains(word_list_words(names), name);
    }
    if (!map || known == map->count)
        return true;
    EACH_ROW (row, group) {
        if (key_is_on(row, machines))
            word_list_add(names, WORDS(row->name));
    }
    return node_check_keys(map, word_list_words(names), diag);
}

bool key_check_machines(const key_reader *in, const key_row *row, const node *name, bool is_error)
{
    if (key_is_on(row, in->machines))
        return true;
    for (machine_id machine = 0; machine < MACHINE_COUNT; machine++) {
        g_autofree char *where = g_strconcat("the ", MACHINE_TITLES[machine], NULL);
        if (in->machines >> machine & 1)
            report_no_effect(in->diag, is_error, node_key_span(name), where, "remove it");
    }
    return false;
}

static void store(const key_type *type, double number, void *out)
{
    if (type->storage == AS_FLAG)
        ((flag_key *)out)->value = number != 0;
    else if (type->storage == AS_WHOLE)
        ((whole_key *)out)->value = (int)number;
    else if (type->storage == AS_NUMBER)
        ((number_key *)out)->value = number;
    else if (type->storage == AS_LOUDNESS)
        ((loudness_key *)out)->value = number;
    else if (type->storage == AS_TIME)
        ((time_key *)out)->value = (duration){.amount = number};
    else if (type->storage == AS_RANGE)
        ((range_key *)out)->first = ((range_key *)out)->last = (int)number;
}

static void set_default(const key_row *row, position at, void *out)
{
    memset(out, 0, row->size);
    if (row->shape == KEY_ONE && row->type->members)
        key_set_defaults(row->type, at, out);
    else if (row->shape == KEY_ONE)
        store(row->type, row->preset, out);
    *(source_span *)out = (source_span){.at = at, .name = row->name};
}

void key_set_defaults(const key_type *group, position at, void *values)
{
    *(source_span *)values = (source_span){.at = at};
    char *field = (char *)values + sizeof(source_span);
    EACH_ROW (row, group) {
        set_default(row, at, field);
        field += row->size;
    }
}

// `off`, `no` and `false` are one word, since programs that write YAML change between them.
static bool is_word(const node *value, const char *word)
{
    const node *other = &(node){.text = word};
    bool is_on = false, is_other_on = false;
    return node_is_text(value, word) ||
           (node_is_bool(value) && node_is_bool(other) && read_bool(value, &is_on, NULL) &&
            read_bool(other, &is_other_on, NULL) && is_on == is_other_on);
}

static bool read_scalar(key_reader *in, const key_row *row, const node *value, void *out)
{
    const char *text = "";
    if (!read_text(value, &text, in->diag))
        return false;
    *(source_span *)out = node_span(value);
    for (int i = 0; row->words && row->words[i]; i++) {
        if (is_word(value, row->words[i])) {
            store(row->type, row->meanings ? row->meanings[i] : i, out);
            return true;
        }
    }
    if (!row->words || (row->type == &choice_key_TYPE && row->name) || !g_ascii_isalpha(*text) ||
        node_is_text(value, "silent"))
        return row->type->read(in, row, value, out);
    g_autofree char *words = g_strjoinv(", ", (char **)row->words);
    return report_error(in->diag, value->at, "'%s' takes %s or %s, not '%.60s'", value->name, words,
                        row->name ? row->type->noun : "'key: value' entries", text);
}

static bool read_item(key_reader *in, const key_row *row, const node *value, void *out)
{
    return row->type->members ? key_read_group(in, row->type, value, out)
                              : read_scalar(in, row, value, out);
}

static bool check_count(const key_reader *in, const key_row *row, const node *value, unsigned count)
{
    if (count >= row->least_items && (!row->most_items || count <= row->most_items))
        return true;
    if (row->least_items == row->most_items)
        return report_error(in->diag, value->at, "'%s' takes %u values, as in %s", value->name,
                            row->most_items, row->example);
    if (count == 0)
        return report_error(in->diag, value->at, "'%s' is empty, and takes %s, or a list of them",
                            value->name,
                            row->type->members ? "'key: value' entries" : row->type->noun);
    return report_error(in->diag, value->at, "'%s' has %u items, and takes at most %u", value->name,
                        count, row->most_items);
}

static bool read_items(key_reader *in, const key_row *row, const node *value, any_items *out)
{
    bool has_names =
        row->shape == KEY_BY_NAME || (row->shape == KEY_CURVE && value->kind == NODE_MAP);
    if (has_names && !node_expect_map(value, in->diag))
        return false;
    unsigned count = has_names ? value->count : node_list_count(value);
    if (!check_count(in, row, value, count))
        return false;
    *out = (any_items){node_span(value), count, document_allocate(in->doc, count * row->type->size),
                       has_names ? document_allocate(in->doc, count * sizeof(time_key)) : NULL};
    bool ok = true;
    for (unsigned i = 0; i < count; i++) {
        source_span *item = (source_span *)(out->items + i * row->type->size);
        if (!read_item(in, row, has_names ? value->items[i] : node_list_item(value, i), item)) {
            item->text = NULL;
            ok = false;
        }
        if (has_names)
            out->names[i].from = node_span(value->keys[i]);
        if (has_names && row->shape == KEY_CURVE)
            ok &= read_video_duration(value->keys[i], &out->names[i].value, in->diag);
    }
    // The names stay, so that what refers to one of them is not reported too.
    return ok || row->shape == KEY_BY_NAME;
}

bool key_read(key_reader *in, const key_type *group, const key_row *row, const node *value,
              void *values)
{
    if (!value || (row->may_be_off && node_is_off(value)))
        return true;
    source_span *field = key_field(group, row, values);
    position group_at = field->at;
    bool ok = row->shape == KEY_ONE ? read_item(in, row, value, field)
                                    : read_items(in, row, value, (any_items *)field);
    if (!ok)
        set_default(row, group_at, field);
    return ok;
}

void key_read_entry(key_reader *in, const key_type *group, const node *name, const node *value,
                    void *values)
{
    const key_row *row = key_find(group, name->text, in->machines);
    if (row && (!in->acts || in->acts(in, row, name)))
        key_read(in, group, row, value, values);
}

bool key_read_group(key_reader *in, const key_type *group, const node *value, void *values)
{
    key_set_defaults(group, value->at, values);
    *(source_span *)values = node_span(value);
    EACH_ROW (row, group) {
        if (row->is_short_form && (value->kind != NODE_MAP || !group->members[1].type))
            return key_read(in, group, row, value, values);
    }
    if (!node_expect_map(value, in->diag))
        return false;
    bool is_spelt_right = key_check_names(value, group, in->machines, NULL, in->diag);
    for (unsigned i = 0; i < value->count; i++)
        key_read_entry(in, group, value->keys[i], value->items[i], values);
    bool ok = true;
    EACH_ROW (row, group) {
        if (!row->is_required || GIVEN(*(text_key *)key_field(group, row, values)))
            continue;
        ok = false;
        if (is_spelt_right) // or else that is the likely cause
            node_require(value, row->name, in->diag);
    }
    return ok;
}

int key_within(const whole_key *given, int least, int most, int usual, diagnostics *diag)
{
    if (!GIVEN(*given))
        return usual;
    if (given->value >= least && given->value <= most)
        return given->value;
    report_error(diag, given->from.at, "'%s' is %.60s, but must be from %d to %d", given->from.name,
                 given->from.text, least, most);
    return usual;
}

void report_no_effect(diagnostics *diag, bool is_error, source_span given, const char *where,
                      const char *advice)
{
    g_autofree char *text =
        g_strdup_printf("'%s' has no effect on %s; %s", given.name, where, advice);
    if (is_error)
        report_error(diag, given.at, "%s", text);
    else
        report_warning(diag, given.at, "%s", text);
}
