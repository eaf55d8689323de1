// What the studio's files share. Capitalised types in comments are those of studio/types.d.ts.
#pragma once

#include "studio/studio.h"
#include "targets/studio.h"

// Files that the page decodes only when it needs them, in Base64, by a digest of their contents.
typedef GHashTable studio_blobs;

typedef struct studio_build {
    json_t *data; // a `Build`; NULL after errors
    studio_blobs *blobs;
    json_t *messages;  // its errors and warnings, each a `Message`
    GPtrArray *inputs; // the path of each file that it read, or tried to
} studio_build;

studio_build *studio_build_new(const studio_options *options, diagnostics *diag);
void studio_build_free(studio_build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(studio_build, studio_build_free)

// page.c. Returns the blob's name, as a JSON string.
json_t *studio_blobs_add(studio_blobs *blobs, GBytes *bytes);
// JSON that is also safe as JavaScript, and inside an HTML script element. The caller frees it.
char *studio_dump_json(const json_t *value);
// A JSON string of text that need not be UTF-8, such as a path.
json_t *studio_json_text(const char *text);
// `data` is a `Page`. `blobs` may be NULL.
bool studio_write_page(const char *path, const json_t *data, studio_blobs *blobs,
                       const GPtrArray *inputs, diagnostics *diag);

// calls.c. A `CallRow` for each of the machine's rows of the table of calls.
json_t *studio_describe_calls(const target_build *build);
// The text of the module layout.js, which studio/layout.d.ts declares. The caller frees it.
char *studio_layout_module(void);

// describe.c. A `Target`, less its scenes. NULL after errors.
json_t *studio_describe_target(const target_build *build, double source_seconds,
                               studio_blobs *blobs, diagnostics *diag);

// scenes.c. The paths of the YAML files beside the project and in scenes/.
GPtrArray *studio_list_yaml(const char *project_directory);
// Those of them that are scenes.
GPtrArray *studio_find_scenes(const char *project_directory);
// A `Scene` for each. Scenes are often for one machine alone, so one that this machine cannot play
// is listed with the reason, and fails nothing.
json_t *studio_describe_scenes(const target_build *build, const GPtrArray *paths,
                               studio_blobs *blobs);

// sources.c. FLAC is written at a rate that every browser takes, which need not be the recording's.
int studio_source_stated_rate(const sample *encoded);
// A GBytes of FLAC for each studio_recording: the source after mixing, trimming and cutting its
// loop, which then goes on past the seam, up to `most_seconds`. NULL after errors.
GPtrArray *studio_sources_make(const GArray *recordings, double most_seconds, diagnostics *diag);
