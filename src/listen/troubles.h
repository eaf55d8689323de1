// What went wrong in a performance, as warnings that name the sound, the time and the cause.
#pragma once

#include "targets/target.h"

typedef struct troubles troubles;

troubles *troubles_new(const target_build *build, const scene *timeline);
void troubles_free(troubles *self);

// `view` shows the machine at that moment, or soon after.
void troubles_add_incident(troubles *self, const incident *what, const machine_view *view);
void troubles_add_clipping(troubles *self, uint32_t at_ms, uint32_t samples,
                           const machine_view *view);
void troubles_add_overload(troubles *self, const machine_overload *overload);

void troubles_report(const troubles *self, diagnostics *diag);
