// What the studio needs of a target beyond its report, its machine and its calls.
#pragma once

#include "audio/sample.h"
#include "targets/target.h"

typedef struct studio_recording {
    const project_sound *sound; // whose variants are listed in order
    const sample_recipe *recipe;
    const sample *encoded;
    const char *format; // for people
} studio_recording;

// Its pointers last as long as the build.
struct studio_description {
    const char *memory_name;
    int memory_origin; // the address from which the report's regions count
    // If not 0, the sounds are tones that change this many times a second.
    double tone_frame_rate;
    int tone_most_volume;
    GArray *recordings; // studio_recording
};
