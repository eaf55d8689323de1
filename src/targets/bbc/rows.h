// A sound as the chip's registers in each fiftieth of a second: `frames`, or a fitted recording.
#pragma once

#include "targets/bbc/bank.h"
#include "targets/tonal/fit.h"

typedef struct bbc_row {
    uint16_t tone, level;               // a divider, and 0 to 15
    uint16_t noise, clock, noise_level; // the noise register, and channel 1's divider
} bbc_row;

void bbc_describe_chip(const target_build *build, fit_chip *chip);
bbc_row bbc_row_of_fit(const fitted_sound *fitted, unsigned index);

// For either source. `loops` is false where the sound processor does the repeating.
void bbc_compile_rows(bbc_bank *bank, bbc_sound *sound, bool loops, diagnostics *diag);
