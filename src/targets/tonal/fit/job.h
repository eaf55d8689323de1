// One recording's fits, at each degree of simplicity, through the cache.
#pragma once

#include "audio/cache.h"
#include "targets/tonal/fit/analysis.h"

enum { SIMPLEST_FIT = 12 };

// What a project's jobs share.
typedef struct fit_workshop {
    fit_chip chip;
    cache *store;
    GOnce palette; // made when a fit is first missing from the cache
} fit_workshop;

typedef struct fit_job {
    fit_workshop *shop;
    machine_sound *sound;
    sample_recipe recipe;
    fit_choice choice;
    unsigned simplify; // that is wanted now
    unsigned variant;  // which of the sound's files, from 0
    fitted_sound *fits[SIMPLEST_FIT + 1];
    GError *error;
    // Once the file has been read:
    analysis *heard;
    double source_seconds;
    char *warning;
} fit_job;

// False after reporting a mistake. The caller clears the job either way.
bool fit_job_init(fit_job *job, fit_workshop *shop, const target_build *build, machine_sound *sound,
                  diagnostics *diag);
void fit_job_clear(fit_job *job);

// Gives the job the fit that it wants, or an error. Jobs may run at the same time.
void fit_job_run(fit_job *job);
