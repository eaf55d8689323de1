// What `keyon build` has put in an output directory, so that a later build can remove what it no
// longer makes. There is a hidden list for each project and target, beside the target's directory.
#pragma once

#include "targets/target.h"

// Writes `outputs`, which are the files of `builds` under `directory`, as write_outputs() does.
// Then removes the files that earlier builds wrote and this one does not. One that has since been
// changed, or that the project reads, stays.
bool replace_written_files(const project *proj, const char *directory, const GPtrArray *builds,
                           const GPtrArray *outputs, diagnostics *diag);
