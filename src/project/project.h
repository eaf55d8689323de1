// The project file, as far as all machines share it: names, targets, and which keys of each sound
// apply to which machine. What the keys mean is each target's business.
#pragma once

#include "yaml/document.h"

enum { PROJECT_MOST_SOUNDS = 4096, PROJECT_MOST_TARGETS = 8 };
// A project's symbol opens the names in its generated header, so it cannot be the runtime's.
#define PROJECT_RESERVED_SYMBOL "KEYON"

// The keys that one machine understands. Every list ends in NULL.
typedef struct project_schema {
    const char *name;
    const char *const *source_keys;  // what a sound is made from; it has exactly one
    const char *const *sound_keys;   // the rest of a sound's keys
    const char *const *project_keys; // at the top level, besides its own block
} project_schema;

typedef struct project_sound {
    unsigned index;     // its place in the file, the same for every machine
    const char *name;   // any text
    const char *symbol; // unique, and safe in source code after a prefix
    position at;
    const node *keys[PROJECT_MOST_TARGETS]; // see project_sound_keys()
} project_sound;

typedef struct project {
    document *doc;
    const node *root;
    const char *name; // safe as a file name
    char *directory;
    const project_schema *targets[PROJECT_MOST_TARGETS];
    unsigned target_count;
    project_sound *sounds;
    unsigned sound_count;
    GPtrArray *inputs; // the path of every file that it names, its own first
} project;

// Takes over `doc`, which is the file at `path`. `schemas` lists every machine and ends in NULL.
// Returns NULL only if nothing could be read. After other errors it returns the sound parts, so
// that the targets can add their errors to the run.
project *project_read(const char *path, document *doc, const project_schema *const *schemas,
                      diagnostics *diag);
void project_free(project *proj);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(project, project_free)

bool project_has_target(const project *proj, const project_schema *target);

// A map of the sound's keys as one machine sees them: overrides applied, one source, and no key
// outside its schema. NULL if the sound is not for that machine.
const node *project_sound_keys(const project *proj, const project_sound *sound,
                               const project_schema *target);

// The sound that `name` names; NULL after reporting it with the nearest name.
const project_sound *project_find_sound(const project *proj, const node *name, diagnostics *diag);

// A path relative to the project file, as seen from the working directory. The caller frees it.
char *project_path(const project *proj, const char *relative);

// The path of the file that `value` names, which lasts as long as the project and is recorded as
// an input. NULL after reporting a file that is not there.
const char *project_input_path(project *proj, const node *value, diagnostics *diag);
