// Private to src/project.
#pragma once

#include "project/project.h"

// Numbers the standard buses, and then the project's own.
void project_gather_buses(project *proj, diagnostics *diag);
