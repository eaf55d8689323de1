// A bank as the driver's tables.
#pragma once

#include "targets/bbc/bank.h"

// Source for runtime/bbc/driver.s to include as "tables.s".
GString *bbc_write_tables(const bbc_bank *bank, const bbc_settings *settings);
// Appends lines of `directive` and decimal bytes.
void bbc_append_bytes(GString *text, const char *directive, const uint8_t *bytes, size_t count);
// What the sound adds to the tables.
size_t bbc_sound_bytes(const bbc_bank *bank, const bbc_sound *sound);
