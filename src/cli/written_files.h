// What `keyon build` has put in an output directory, so that a later build can remove what it no
// longer makes. There is a hidden list for each project and target, beside the target's directory.
#pragma once

#include "base/files.h"
#include "project/project.h"

typedef struct written_files written_files;

written_files *written_files_new(const project *proj, const char *directory);
void written_files_free(written_files *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(written_files, written_files_free)

// Gives the target these output_file pointers, named within its own directory. With none, the
// project is no longer for that target.
void written_files_set(written_files *self, const char *target, const GPtrArray *files);

// Writes `outputs` as write_outputs() does, and then removes the files that earlier builds wrote
// and this one does not. One that has since been changed, or that the project reads, stays.
bool written_files_replace(written_files *self, const GPtrArray *outputs, diagnostics *diag);
