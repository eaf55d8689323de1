// `keyon studio`: a project built for its machines, in a page that plays it.
#pragma once

#include "targets/target.h"

typedef struct studio_options {
    const char *project_path;
    const char *output_path;
    const target *only_target; // or NULL for all of the project's
    double source_seconds;     // the most of each recording's source that the page holds
} studio_options;

// False after reporting that this Keyon was built without the page's WebAssembly.
bool studio_check_installed(diagnostics *diag);
// Builds the project and writes the page.
bool studio_write(const studio_options *options, diagnostics *diag);
// Rebuilds whenever an input changes, until interrupted. A build's errors go to stderr and to the
// page; `diag` gets only those that end the watch.
void studio_watch(const studio_options *options, diagnostics *diag);
