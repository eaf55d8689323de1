// Scenes for one machine's build.
#pragma once

#include "targets/target.h"

// Both return NULL if the run has any error. The file is recorded among the project's inputs.
scene *target_load_scene(const target_build *build, const char *path, diagnostics *diag);
scene *target_scene_of_sound(const target_build *build, const char *name, diagnostics *diag);

// Its names last as long as the build.
scene_context target_scene_context(const target_build *build);
void scene_context_clear(scene_context *context);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scene_context, scene_context_clear)
