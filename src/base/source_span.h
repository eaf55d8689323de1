// Text from a user's file that knows where it was written.
#pragma once

#include "base/diagnostics.h"

typedef struct source_span {
    _Alignas(double) position at;
    const char *name;         // the key it stands under, for messages
    const char *text;         // as YAML gives it
    const char *source_start; // where it starts in the file's own text
} source_span;

// Where byte `offset` of the text stands in the file, for errors inside a listing or a tune.
position span_position_at(const source_span *value, size_t offset);
