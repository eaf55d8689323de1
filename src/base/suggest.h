// The second half of a message about an unknown name.
#pragma once

// Returns "did you mean 'x'?" when one of the NULL-terminated `choices` is close to `word`,
// and otherwise lists them. The caller frees it.
char *suggest(const char *word, const char *const *choices);
