#include "project/key_json.h"

#include "project/key_reader.h"

// The names of the bits in `mask`, or of all if it is 0.
static json_t *names_of(const char *const *names, unsigned mask)
{
    json_t *list = json_array();
    for (unsigned i = 0; names && names[i]; i++) {
        if (!mask || mask >> i & 1)
            json_array_append_new(list, json_string(names[i]));
    }
    return list;
}

static json_t *default_of(const key_row *row)
{
    for (int i = 0; row->words && row->words[i]; i++) {
        if ((row->meanings ? row->meanings[i] : i) == row->preset)
            return json_string(row->words[i]);
    }
    return json_real(row->preset);
}

static json_t *row_json(const key_row *row)
{
    const char *const *shapes = WORDS("one", "list", "by-name", "curve");
    const char *const *sources = WORDS("recording", "synth", "midi", "module", "notes", "vgm",
                                       "basic", "frames", "data", "routine", "tiatracker");
    const char *const *modes = key_find(&sound_keys_TYPE, "mode", 0)->words;
    return json_pack(
        "{ss? ss ss ss? ss? s[ff] s[ii] so so ss? sb sb sb so so so sb sb ss? ss?}",            //
        "name", row->name, "type", row->type->name, "shape", shapes[row->shape],                //
        "noun", row->type->noun, "unit", row->type->unit,                                       //
        "range", row->least, row->most, "items", row->least_items, row->most_items,             //
        "words", names_of(row->words, 0), "default", default_of(row), "usual", row->usual,      //
        "required", row->is_required, "short-form", row->is_short_form, "off", row->may_be_off, //
        "machines", names_of(MACHINE_NAMES, row->machines),                                     //
        "sources", names_of(sources, row->sources), "modes", names_of(modes, row->modes),       //
        "is-source", row->gives != 0, "affects-encoding", row->affects_encoding,                //
        "help", row->help, "example", row->example);
}

static void add_group(json_t *table, const key_type *group)
{
    json_t *rows = json_array();
    json_object_set_new(table, group->name, rows);
    EACH_ROW (row, group) {
        json_array_append_new(rows, row_json(row));
        if (row->type->members)
            add_group(table, row->type);
    }
}

json_t *key_table_json(void)
{
    json_t *table = json_object();
    add_group(table, &project_keys_TYPE);
    add_group(table, &machine_keys_TYPE);
    add_group(table, &sound_keys_TYPE);
    return table;
}
