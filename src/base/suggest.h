// The second half of a message about an unknown name.
#pragma once

#include "base/source_span.h"

// Returns "did you mean 'x'?" when one of the NULL-terminated `choices` is close to `word`,
// and otherwise lists them. The caller frees it.
char *suggest(const char *word, const char *const *choices);

// Reports `word` as an unknown `what`, with that advice. Returns false.
bool report_unknown(diagnostics *diag, source_span word, const char *what,
                    const char *const *choices);
