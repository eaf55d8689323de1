#pragma once

#include "targets/studio.h"

// A sampled machine's target.describe_for_studio.
void sampled_describe_for_studio(const target_build *out, studio_description *description);
