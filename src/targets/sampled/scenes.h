// The PlayStation's and the Dreamcast's part in reading a scene. See `target`.
#pragma once

#include "targets/target.h"

void sampled_add_scene_names(const target_build *out, scene_context *context);
void sampled_check_scene(const target_build *out, const scene *timeline, diagnostics *diag);
