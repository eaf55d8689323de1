#include "base/source_span.h"

static void step_over(const char **source, position *at)
{
    if (**source == '\n') {
        at->line++;
        at->column = 1;
    } else if (((unsigned char)(*source)[1] & 0xC0) != 0x80) {
        at->column++;
    }
    (*source)++;
}

// YAML re-indents and folds a value but keeps its other characters in order, so they can be
// matched against the file one by one.
position span_position_at(const source_span *value, size_t offset)
{
    position at = value->at;
    const char *source = value->source_start;
    if (*source == '|' || *source == '>') {
        while (*source && *source != '\n')
            step_over(&source, &at);
    }
    for (size_t i = 0; value->text[i]; i++) {
        if (g_ascii_isspace(value->text[i]))
            continue;
        while (*source && *source != value->text[i])
            step_over(&source, &at);
        if (!*source)
            return value->at;
        if (i >= offset)
            break;
        step_over(&source, &at);
    }
    return at;
}
