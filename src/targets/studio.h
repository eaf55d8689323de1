// What the studio needs of a target beyond its report and its machine: the scene events behind the
// page's controls, and the recordings that each sound was made from.
#pragma once

#include "audio/sample.h"
#include "targets/target.h"

enum { STUDIO_MOST_FIELDS = 3 };

// A number that a control sends: values[index] = round(number * scale) + offset.
// The key decides the number: a linear gain for "volume", -1 to 1 for "pan", cents for "pitch",
// milliseconds for "over" and "drive-busy", and a whole number from 0 to `most` for "steps".
typedef struct studio_field {
    const char *key;
    unsigned index;
    int32_t scale, offset, most;
} studio_field;

// The page offers the controls whose actions a target lists. Their names, by what they act on:
//   a sound       play
//   a play        stop, fade-volume, fade-pan, fade-pitch, dry
//   a bus         bus-volume, mute, unmute
//   a bank        load, unload
//   the machine   stop-all, master-steps, drive-busy
typedef struct studio_action {
    const char *name;
    const char *verb; // in a scene file
    const char *word; // after the verb, if it acts on the machine and has no number to give
    scene_event event;
    studio_field fields[STUDIO_MOST_FIELDS];
} studio_action;

// `name` is what the action's verb calls it, and `subject` is the event's.
typedef struct studio_subject {
    const char *name;
    uint32_t subject;
} studio_subject;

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
    GArray *actions;       // studio_action
    GArray *buses, *banks; // studio_subject
    GArray *recordings;    // studio_recording
};
