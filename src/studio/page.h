// What the studio's page holds, and writing it as one HTML file.
#pragma once

#include "targets/target.h"

// Files that the page decodes only when it needs them, as GBytes by a digest of their contents.
typedef GHashTable studio_blobs;

studio_blobs *studio_blobs_new(void);
// Returns the blob's name, as a JSON string.
json_t *studio_blobs_add(studio_blobs *blobs, GBytes *bytes);
void studio_append_base64(GString *text, GBytes *bytes);

// Appends JSON that is also safe as JavaScript, and inside an HTML script element.
void studio_append_json(GString *text, const json_t *value);
// A JSON string of text that need not be UTF-8, such as a path.
json_t *studio_json_text(const char *text);

// False after reporting that this Keyon was built without the page's WebAssembly.
bool studio_check_installed(diagnostics *diag);

// `data` is a `Page` of studio/types.d.ts.
bool studio_write_page(const char *path, const json_t *data, studio_blobs *blobs,
                       const GPtrArray *inputs, diagnostics *diag);
