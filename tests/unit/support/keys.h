#pragma once

#include "project/key_reader.h"

// Reads `text` as a group of keys for a machine. They last until the next call.
void read_keys(const char *text, const key_type *group, machine_id machine, void *keys,
               diagnostics *diag);
