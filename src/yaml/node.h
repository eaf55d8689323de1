// A YAML value that knows where it was written.
//
// Readers here and in quantity.h take a NULL node as "key absent": they succeed and leave the
// default in place. On a bad value they report it, leave the default and return false.
#pragma once

#include "base/source_span.h"
#include "base/word_list.h"

typedef enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAP } node_kind;

typedef struct node node;
struct node {
    node_kind kind;
    unsigned count; // of a list's items or a map's entries
    position at;
    const char *name;         // the key it stands under, for messages
    const char *text;         // "" for a list or a map
    const node **keys;        // a map's keys
    const node **items;       // a list's items or a map's values
    const char *source_start; // where it starts in the file's text
};

// NULL if `map` is NULL, is not a map or lacks the key.
const node *node_get(const node *map, const char *key);
// The key itself, to point a message at it.
const node *node_get_key(const node *map, const char *key);
// Like node_get(), but reports a missing key.
const node *node_require(const node *map, const char *key, diagnostics *diag);

bool node_is_text(const node *value, const char *text);
// Whether it is one of the spellings of true or false.
bool node_is_bool(const node *value);

// Whether it is absent, `off`, or `false` as programs that write YAML spell that.
bool node_is_off(const node *value);

// A single value counts as a list of one, and an absent or empty one as a list of none.
unsigned node_list_count(const node *value);
const node *node_list_item(const node *value, unsigned index);

// A key with nothing after it counts as an empty map.
bool node_expect_map(const node *value, diagnostics *diag);
// Expects a map, and reports each of its keys that is not in `allowed`.
bool node_check_keys(const node *map, const char *const *allowed, diagnostics *diag);
// Reports `word` as an unknown `what`, with the nearest of `choices`. Returns false.
bool node_report_unknown(const node *word, const char *what, const char *const *choices,
                         diagnostics *diag);

bool read_text(const node *value, const char **text, diagnostics *diag);
bool read_bool(const node *value, bool *truth, diagnostics *diag);
// The index of the value in `choices`, whatever its case.
bool read_choice(const node *value, const char *const *choices, int *index, diagnostics *diag);
// For text whose line ends matter, because a comment runs to the end of its line: a copy with those
// that YAML folded into spaces put back. Offsets are unchanged. NULL after an error.
char *listing_read(const node *value, diagnostics *diag);

static inline source_span node_span(const node *value)
{
    return (source_span){value->at, value->name, value->text, value->source_start};
}
