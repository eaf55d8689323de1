// Reads YAML into the model by the key table. For src/project, and for the command line's options.
#pragma once

#include "project/keys.h"
#include "yaml/document.h"

typedef struct key_reader {
    document *doc; // owns the lists that are read
    diagnostics *diag;
    unsigned machines; // that the values are for: one, except at the top level
    // Optional. Whether a row that was given acts here; if not, it has said so.
    bool (*acts)(struct key_reader *in, const key_row *row, const node *name);
    // The value being read also describes what another machine plays in this sound's place.
    bool serves_other_source;
    bool serves_recording; // whose places are in samples, on any machine
} key_reader;

typedef KEY_ITEMS(char) any_items;

#define EACH_ROW(row, group) for (const key_row *(row) = (group)->members; (row)->type; (row)++)

static inline bool key_is_on(const key_row *row, unsigned machines)
{
    return !row->machines || row->machines & machines;
}

// To point a message at a key's name.
static inline source_span node_key_span(const node *name)
{
    return (source_span){.at = name->at, .name = name->text};
}

// The group's row of that name for those machines, or else for any machine, or else NULL.
const key_row *key_find(const key_type *group, const char *name, unsigned machines);
// The row's field in the group's struct.
void *key_field(const key_type *group, const key_row *row, const void *values);
// Expects a map, and reports each of its keys that is neither the group's nor among `others`.
bool key_check_names(const node *map, const key_type *group, unsigned machines,
                     const char *const *others, diagnostics *diag);
// Whether any of the reader's machines has the key. If none has, it is reported for each.
bool key_check_machines(const key_reader *in, const key_row *row, const node *name, bool is_error);

// Gives a group's struct its defaults.
void key_set_defaults(const key_type *group, position at, void *values);
// Reads one entry of a group, whose value may be NULL. After an error the field stays as it was.
bool key_read(key_reader *in, const key_type *group, const key_row *row, const node *value,
              void *values);
// The same for an entry of a map, which the group may not have or may not act on.
void key_read_entry(key_reader *in, const key_type *group, const node *name, const node *value,
                    void *values);
// Sets the defaults, and reads all of a group.
bool key_read_group(key_reader *in, const key_type *group, const node *value, void *values);
