// The instruments and drums that every project has. docs/instruments.md describes them.
#pragma once

#include "music/chip_table.h"

// Ends in NULL. The drums come last, those that a listener would miss most first.
const chip_table *const *built_in_tables(void);
// An instrument or a drum, or NULL.
const chip_table *built_in_table(const char *name);
// The nearest to a key of General MIDI's percussion channel, or NULL if it has no such key.
const chip_table *built_in_drum_for_key(int key);
// Of drums that are struck together on one channel, the lowest is heard. A project's own are 0.
unsigned drum_precedence(const chip_table *drum);
