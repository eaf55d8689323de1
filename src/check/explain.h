// `keyon info CODE`: what the code from a machine's self-check says. See soundtest/check/code.h.
#pragma once

#include "base/diagnostics.h"
#include "soundtest/check/list.h"

// Whether the text is more like a code, perhaps mistyped, than like a file's name.
bool check_code_is_likely(const char *text);

typedef struct check_report {
    const struct target *machine;
    check_result results[CHECK_MOST]; // each value is rounded to its measure's step
} check_report;

// Takes any case, spaces and dashes anywhere, O for 0, and I or L for 1. `machines` ends in NULL.
bool check_code_read(const char *text, const struct target *const *machines, check_report *report,
                     diagnostics *diag);

// The caller frees these.
char *check_report_text(const check_report *report);
char *check_report_json(const check_report *report);
