#pragma once

#include "project/project.h"

// Fills in the project's `instruments` from its keys.
void project_gather_instruments(project *proj, diagnostics *diag);
