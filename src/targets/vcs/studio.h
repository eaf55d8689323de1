#pragma once

#include "targets/studio.h"

void vcs_describe_for_studio(const target_build *build, studio_description *description);
