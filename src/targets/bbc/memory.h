// Where the driver lies in the BBC Micro's memory.
#pragma once

#include "targets/bbc/bank.h"

enum { BBC_DEFAULT_ORIGIN = 0x1900, BBC_DEFAULT_ZERO_PAGE = 0x70, BBC_MODE_7_SCREEN = 0x7C00 };

// Reads the bbc block's addresses, which are judged by the settings' `update` and `uses_osword`.
void bbc_read_memory(const machine_keys *keys, bbc_settings *settings, diagnostics *diag);
// Whether `size` bytes from the origin fit, and keep clear of everything else.
bool bbc_check_memory(const bbc_settings *settings, int size, diagnostics *diag);
