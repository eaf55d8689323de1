// The instruments and drums that every project has. docs/instruments.md describes them.
#pragma once

#include "base/source_span.h"
#include "music/chip_table.h"

// An instrument or a drum, or NULL.
const chip_table *built_in_table(const char *name);
// The same, but first among a project's `own`, which ends in NULL or is NULL.
const chip_table *find_chip_table(const chip_table *const *own, const char *name);
// As that, and reports a name that is not there.
const chip_table *require_chip_table(const chip_table *const *own, source_span name,
                                     diagnostics *diag);
// The names of the drums, or of the other instruments, as a word list.
GPtrArray *chip_table_names(const chip_table *const *own, bool of_drums);
// The nearest to a key of General MIDI's percussion channel, or NULL if it has no such key.
const chip_table *built_in_drum_for_key(int key);
// Of drums that are struck together on one channel, the lowest is heard. One of a new name is 0.
unsigned drum_precedence(const chip_table *drum);
