// What `keyon info` says of a bank.
#pragma once

#include "base/diagnostics.h"

// Text for the caller to free. NULL after reporting that `file` is damaged, or that it needs a
// version or a feature that this release's driver lacks.
char *bank_describe(GBytes *file, const char *path, bool as_json, diagnostics *diag);
