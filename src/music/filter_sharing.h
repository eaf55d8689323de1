// Each filter costs a copy of its sample, and one that moves costs more. This decides which notes
// can do with another's filter, and where a filter can stop moving.
#pragma once

#include "music/instrument_sample.h"

typedef struct filter_budget {
    double frames;        // of all the samples, as they would be stored
    uint32_t most_frames; // in one, or 0 for no limit
} filter_budget;

// Takes the instrument_samples that are played and can be loaded at once, and settles their
// `filter` and `content`. It gives up more the further they are over budget. Those that an earlier
// call settled stay as they are.
void share_filters(GPtrArray *samples, filter_budget budget);
