#pragma once

#include "targets/tonal/fit/job.h"

// Adds the fits that a build was compiled with to its reports, and warns of what they lack.
void report_fits(target_build *build, const fit_job *jobs, unsigned count, diagnostics *diag);
