// Names, sizes and JSON, as generated source and reports show them. The caller frees results.
#pragma once

#include <glib.h>
#include <jansson.h>

// "Été 2" becomes "ETE_2": capitals, digits and single underscores.
char *text_to_symbol(const char *name);
// One line of printable ASCII that cannot end or continue a comment in C or assembly.
char *text_to_comment(const char *name);
// 126144 becomes "126,144".
char *text_with_thousands(size_t number);
// Appends `text` and then spaces, up to `width` characters.
void text_append_padded(GString *line, const char *text, int width);
// Takes over `value`. Indented, and ending in a line end. `flags` are more of json_dumps()'s.
char *text_from_json(json_t *value, size_t flags);
