// Works out which of a sound's keys apply to which machine. Private to project.c.
#pragma once

#include "project/project.h"

// Fills sound->keys from the sound's entry in the file.
void sound_keys_resolve(project *proj, project_sound *sound, const node *entry,
                        const project_schema *const *schemas, diagnostics *diag);
