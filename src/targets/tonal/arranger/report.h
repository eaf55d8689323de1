// Says what went where and what was left out.
#pragma once

#include "targets/target.h"
#include "targets/tonal/arranger/choices.h"

// As `build --json` gives it. `out` is the arranged score.
json_t *describe_arrangement(const draft *self, const choices *chosen, const score *out,
                             bool is_whole);
// Adds that to the build's JSON for a sound, and in words to its budget.
void report_arrangement(target_build *build, const char *sound, json_t *report);
