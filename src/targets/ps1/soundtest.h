// The PlayStation's sound test, as a PS-X EXE or on a disc.
#pragma once

#include "targets/target.h"

void ps1_soundtest(const target_build *build, const scene *timeline, const char *path,
                   GPtrArray *outputs, diagnostics *diag);
