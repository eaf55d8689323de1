// A project as a typed model. Targets see only this, never the YAML. What a key means to a chip is
// the target's business; its unit, range and default, and where it applies, are in keys/.
#pragma once

#include "music/importers.h"
#include "project/keys.h"

enum { PROJECT_MOST_SOUNDS = 4096, PROJECT_MOST_BUSES = 16 };
enum { BUS_MASTER, BUS_MUSIC, BUS_AMBIENCE, BUS_SFX };
// A project's symbol opens the names in its generated header, so it cannot be the runtime's.
#define PROJECT_RESERVED_SYMBOL "KEYON"

typedef struct project_sound {
    unsigned index;     // its place in the file, the same for every machine
    unsigned machines;  // that play it, as ON_PS1 and so on
    const char *name;   // any text
    const char *symbol; // unique, and safe in source code after a prefix
    position at;
    const struct node *entry; // private to src/project
} project_sound;

typedef struct project_bus {
    const char *name;
    const bus_keys *keys; // NULL for a standard one that the project does not mention
} project_bus;

typedef struct project {
    project_keys keys;
    const char *name; // safe as a file name
    char *directory;
    machine_id targets[MACHINE_COUNT]; // in the project's order
    unsigned target_count;
    project_sound *sounds;
    unsigned sound_count;
    project_bus buses[PROJECT_MOST_BUSES];
    unsigned bus_count;
    const chip_table **instruments; // ends in NULL
    GPtrArray *inputs;              // the path of every file that it names, its own first
    struct document *doc;           // private to src/project
} project;

// A sound as one machine sees it: with its block's overrides, and without keys that do not act.
typedef struct machine_sound {
    const project_sound *declared;
    machine_id machine;
    source_kind source;
    const importer *format; // where the source is a score
    unsigned bus;
    bool is_ambience;
    sound_keys keys;
    struct song_fit *fit;              // while a target is fitting an imported song to its chip
    const struct fitted_sound *fitted; // likewise a recording; NULL if it could not be read
    // Meanwhile, on a chip that plays variants: this sound with only its next file, or NULL.
    const struct machine_sound *next_variant;
} machine_sound;

typedef struct machine_project {
    machine_keys settings;
    machine_sound **sounds; // in the project's order, without those that have no usable source
    unsigned sound_count;
} machine_project;

// Both return NULL only if nothing could be read. After other errors they return the sound parts,
// so that the targets can add their errors to the run.
project *project_load(const char *path, diagnostics *diag);
// For a project that is built into the tool. `path` is only for messages.
project *project_parse(const char *path, const char *text, diagnostics *diag);
void project_free(project *proj);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(project, project_free)

bool project_has_target(const project *proj, machine_id machine);
// Reads what is for one machine, and reports its mistakes. It lasts as long as the project.
const machine_project *project_for_machine(project *proj, machine_id machine, diagnostics *diag);

// These report a name that the project lacks, with the nearest, and return NULL or -1.
const project_sound *project_find_sound(const project *proj, source_span name, diagnostics *diag);
int project_find_bus(const project *proj, source_span name, diagnostics *diag);
// Reports a name whose ID would be empty, or the same as an earlier one's in `symbols`.
void project_check_symbol(GHashTable *symbols, source_span name, diagnostics *diag);
GHashTable *project_symbols_new(void);

double project_bus_decibels(const project *proj, unsigned bus);
// A sound's own volume with its bus's and the master's.
double project_sound_decibels(const project *proj, const machine_sound *sound);

// A path relative to the project file, as seen from the working directory. The caller frees it.
char *project_path(const project *proj, const char *relative);
// The path of the file that `name` names, which lasts as long as the project and is recorded as
// an input. NULL after reporting a file that is not there.
const char *project_input_path(project *proj, source_span name, diagnostics *diag);
// Loads a VAB, and records both of its halves as inputs. NULL after reporting what is wrong.
vab *project_load_vab(project *proj, const char *path, diagnostics *diag);
// Starts a request to import a sound's score. False after reporting a file that is not there.
bool project_score_request(project *proj, const machine_sound *sound, import_request *request,
                           diagnostics *diag);
