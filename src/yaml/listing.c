#include "yaml/listing.h"

#include <string.h>

static const char SPACES[] = " \t\r\n";

char *listing_read(const node *value, diagnostics *diag)
{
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
