// `banks:`: which sounds load together, and which banks can be loaded at once.
#pragma once

#include "project/bank_set.h"
#include "project/project.h"

typedef struct project_bank {
    const char *name;
    position at;
    bool is_always_loaded;
} project_bank;

// They are numbered alike on all machines.
typedef struct project_banks {
    project_bank items[PROJECT_MOST_BANKS]; // as listed, and then one for any sounds that are left
    unsigned count;
    bank_set *members; // by a sound's index: the banks that have it
    GArray *sets;      // bank_set: each can be loaded at once; scenes start with the first
} project_banks;

// Reports a set of more than `most_at_once` banks.
project_banks *project_read_banks(const project *proj, unsigned most_at_once, diagnostics *diag);
void project_banks_free(project_banks *banks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(project_banks, project_banks_free)
