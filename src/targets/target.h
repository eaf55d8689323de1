// What a machine supplies to be one of Keyon's targets.
#pragma once

#include "base/files.h"
#include "preview/machine.h"
#include "project/project.h"
#include "scene/scene.h"
#include "soundtest/check/list.h"

#include <jansson.h>

typedef struct target target;
typedef struct studio_description studio_description;

// A project compiled for one machine, in memory.
typedef struct target_build {
    const target *target;
    project *proj;
    const machine_project *model; // the project as this machine sees it
    GPtrArray *files;             // output_file: what `keyon build` writes into DIR/TARGET/
    GPtrArray *preview_files;     // output_file: what the target's machine boots from
    GString *budget;              // for people
    json_t *report;               // for programs; see the functions below
    void *state;                  // the target's own, for its scenes and sound test
    GDestroyNotify free_state;
} target_build;

struct target {
    machine_id id;

    // Reports every error it can find. It also runs on a project that already has errors, and
    // should then check its keys and inputs but need not compile.
    void (*build)(target_build *build, diagnostics *diag);
    // Optional: the slow part, such as encoding, which waits until nothing has an error. Scenes can
    // be read before it.
    void (*finish_build)(target_build *build);

    uint32_t scene_features; // which decide the calls that its scenes can make
    // Optional: adds what a scene can name besides the sounds, and what it knows of those.
    void (*add_scene_names)(const target_build *build, scene_context *context);
    // Optional: reports what is wrong with a scene's events that the table of calls cannot tell.
    void (*check_scene)(const target_build *build, const scene *timeline, diagnostics *diag);
    const machine_type *machine;
    // For traces; NULL for an address that has no name.
    const char *(*register_name)(uint32_t address);
    // See targets/studio.h. The description's arrays start empty.
    void (*describe_for_studio)(const target_build *build, studio_description *description);

    const char *const *soundtest_extensions; // with their dots; the usual one first
    // Adds to `outputs` the file `path` and any that go beside it. `timeline` may be NULL.
    void (*soundtest)(const target_build *build, const scene *timeline, const char *path,
                      GPtrArray *outputs, diagnostics *diag);

    const check_list *checks;
    // As `soundtest`, for the program that runs `checks` on the machine. It has no project.
    void (*self_check)(const char *path, GPtrArray *outputs, diagnostics *diag);
};

// Every target, by its ID; the list ends in NULL.
extern const target *const TARGETS[];

static inline const char *target_name(const target *machine)
{
    return MACHINE_NAMES[machine->id];
}

// NULL after reporting the name with the nearest one.
const target *target_named(const char *name, diagnostics *diag);
// Reports a machine that is not among the project's.
void target_check_listed(const target *machine, const project *proj, diagnostics *diag);

// With nothing compiled yet.
target_build *target_build_new(const target *machine, project *proj, const machine_project *model);
// NULL if the run has any error so far.
target_build *target_begin_build(const target *machine, project *proj, diagnostics *diag);
// Does nothing after an error, and returns whether there is still none.
bool target_finish_build(target_build *build, diagnostics *diag);
// Both of those.
target_build *target_build_project(const target *machine, project *proj, diagnostics *diag);
void target_build_free(target_build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(target_build, target_build_free)

// Adds a file named after the project to those that the build writes. Takes over `text`.
void target_add_text_file(target_build *build, const char *suffix, GString *text);

void target_report_memory(target_build *build, size_t used, size_t total);
// One stretch of the memory map. `kind` is "sound", "driver", "reserved", "reverb" or "stream".
// This and the next return the new JSON object, to which the target may add.
json_t *target_report_region(target_build *build, const char *kind, const char *name, size_t start,
                             size_t bytes);
// `seconds` is up to the end, or the end of the first pass of a sound that is `endless`.
json_t *target_report_sound(target_build *build, const project_sound *sound, size_t bytes,
                            double seconds, bool endless);
