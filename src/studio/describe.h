// A target's build, as the page reads it.
#pragma once

#include "studio/page.h"

// A `Target` of studio/types.d.ts, less its scenes. NULL after errors.
json_t *studio_describe_target(const target_build *build, double source_seconds,
                               studio_blobs *blobs, diagnostics *diag);
