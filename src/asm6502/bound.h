// The most cycles that a routine can take, over every path through its code.
#pragma once

#include <glib.h>
#include <stdint.h>

// `code` runs at `origin`. The count includes the JSR to `entry`, and holds wherever the code and
// its data are placed: every indexed read crosses a page, and the worst of the 256 alignments
// decides which branches do. Both ways of a branch count unless constants loaded into X, or an
// earlier branch on the same flag, rule one out. A JSR out of `code` counts as a JSR and an RTS
// that keep X. Returns -1 for a loop that a constant in X does not end, or a jump it cannot follow.
int asm6502_cycle_bound(const GByteArray *code, uint16_t origin, uint16_t entry);
