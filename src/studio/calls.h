// What the page needs to make a machine's calls and to read its answers.
#pragma once

#include "targets/target.h"

// The machine's rows of the table of calls. See `CallRow` in studio/types.d.ts.
json_t *studio_describe_calls(const target_build *build);
// The text of the module layout.js, which studio/layout.d.ts declares. The caller frees it.
char *studio_layout_module(void);
