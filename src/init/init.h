// A small project to start from.
#pragma once

#include "targets/target.h"

// Writes it into `directory`, for one target or with NULL for all. Replaces nothing.
bool init_project(const char *directory, const target *only, diagnostics *diag);
