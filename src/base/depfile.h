// Dependency files, as Make and Ninja read them.
#pragma once

#include <glib.h>

// Says that `outputs`, an array of output_file, are made from `inputs`, an array of paths.
GString *depfile_text(const GPtrArray *outputs, const GPtrArray *inputs);
