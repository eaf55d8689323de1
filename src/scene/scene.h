// Scene files: timelines of the calls that a game would make.
#pragma once

#include "base/diagnostics.h"
#include "scene/calls.h"

// Where the user wrote an event.
typedef struct scene_origin {
    position at;
    char *words; // such as "load: cave"
} scene_origin;

typedef struct scene {
    uint32_t length_ms;
    GArray *events;  // scene_event, in order of time
    GArray *origins; // scene_origin, one for each
    char *path;
} scene;

typedef struct scene_sound {
    bool is_built; // for this machine
    uint32_t kind; // a keyon_kind
    const GPtrArray *track_names;
} scene_sound;

// What a scene can name and do on one machine.
typedef struct scene_context {
    const char *machine;
    uint32_t features;
    GPtrArray *names[SCENE_LIST_COUNT]; // each ends in NULL
    scene_sound *sounds;                // one for each name of SCENE_SOUNDS
} scene_context;

// Both return a scene even after errors, so that a machine can check the rest of it. The events
// that had errors are then SCENE_NO_CALL.
scene *scene_read(const char *path, const scene_context *context, diagnostics *diag);
// Plays one sound at the start. Its length is left at zero.
scene *scene_of_sound(const char *name, const scene_context *context, diagnostics *diag);
void scene_free(scene *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene, scene_free)

// The first row after `after` that the machine has with this verb. Either may be NULL, for any.
const scene_call *scene_next_call(const scene_context *context, const char *verb,
                                  const scene_call *after);
// The call's event before any key is given.
scene_event scene_default_event(const scene_call *call);
// A word or two, for the manual and the studio. A name's is that of its list, such as "bus".
const char *scene_unit_name(const scene_key *key);
