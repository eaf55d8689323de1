// The PROJECT operand and the --target option, which most commands share.
#pragma once

#include "cli/command.h"
#include "targets/target.h"

#define TARGET_OPTION                                                                              \
    {                                                                                              \
        "target", 't', "T", "ps1, dreamcast, vcs or bbc"                                           \
    }

// The project and the targets to work on: the one asked for, or else all of the project's.
typedef struct selection {
    project *proj;
    const target *targets[MACHINE_COUNT];
    unsigned target_count;
} selection;

void selection_clear(selection *chosen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(selection, selection_clear)

// NULL if --target is left out, and after a usage error.
const target *wanted_target(arguments *args, diagnostics *diag);
// The project file that the operand stands for. NULL after an error; the caller frees it.
char *project_operand_path(const arguments *args, diagnostics *diag);
// Leaves no targets if there is nothing to go on with.
selection select_targets(arguments *args, diagnostics *diag);
// The one asked for, or else every machine.
selection select_targets_without_project(arguments *args, diagnostics *diag);
// target_begin_build() for the only selected target; having several is a usage error.
target_build *begin_only_target(const selection *chosen, arguments *args, diagnostics *diag);
