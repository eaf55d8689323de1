// The project's scenes, compiled for the page.
#pragma once

#include "studio/page.h"

// The paths of the YAML files beside the project and in scenes/.
GPtrArray *studio_list_yaml(const char *project_directory);
// Those of them that are scenes.
GPtrArray *studio_find_scenes(const char *project_directory);

// A list of `Scene` of studio/types.d.ts. Scenes are often for one machine alone, so one that this
// machine cannot play is listed with the reason, and fails nothing.
json_t *studio_describe_scenes(const target_build *build, const GPtrArray *paths,
                               studio_blobs *blobs);
