// Reading inputs, and writing outputs so that a failure leaves the earlier ones whole.
#pragma once

#include "base/diagnostics.h"

// Returns NULL after reporting at `at` if the file cannot be read or exceeds `most_bytes`.
// A zero, not counted in the size, follows the data.
GBytes *read_input(const char *path, size_t most_bytes, position at, diagnostics *diag);

// Whether the path ends in `extension`, such as ".wav", in any case.
bool path_has_extension(const char *path, const char *extension);
// The same for a list that ends in NULL.
bool path_has_any_extension(const char *path, const char *const *extensions);

typedef struct output_file {
    char *name;
    GBytes *bytes;
} output_file;

// An array of output_file pointers that owns them.
GPtrArray *output_list_new(void);
// These take over `bytes` and `text`.
void output_list_add(GPtrArray *files, const char *name, GBytes *bytes);
void output_list_add_text(GPtrArray *files, const char *name, GString *text);
const output_file *output_list_find(const GPtrArray *files, const char *name);

// Report at once what would otherwise fail after long work. `path` need not exist.
void check_writable(const char *path, diagnostics *diag); // NULL passes
void check_writable_directory(const char *path, diagnostics *diag);

// Writes every file beside its name, creating directories, and renames them only once all are
// written. Removes what a killed run left there. Refuses to replace one of `inputs`, an array of
// paths that may be NULL.
bool write_outputs(const GPtrArray *files, const GPtrArray *inputs, diagnostics *diag);

// A dependency file for Make or Ninja, which says that `outputs`, an array of output_file, are made
// from `inputs`, an array of paths.
GString *depfile_text(const GPtrArray *outputs, const GPtrArray *inputs);
