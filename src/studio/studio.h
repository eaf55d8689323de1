// `keyon studio`: a project built for its machines, in a page that plays it.
#pragma once

#include "studio/page.h"

typedef struct studio_options {
    const char *project_path;
    const char *output_path;
    const target *only_target; // or NULL for all of the project's
    double source_seconds;     // the most of each recording's source that the page holds
} studio_options;

typedef struct studio_build {
    json_t *data; // a `Build` of studio/types.d.ts; NULL after errors
    studio_blobs *blobs;
    json_t *messages;  // its errors and warnings, each a `Message`
    GPtrArray *inputs; // the path of each file that it read, or tried to
} studio_build;

studio_build *studio_build_new(const studio_options *options, diagnostics *diag);
void studio_build_free(studio_build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(studio_build, studio_build_free)

// Builds the project and writes the page.
bool studio_write(const studio_options *options, diagnostics *diag);
