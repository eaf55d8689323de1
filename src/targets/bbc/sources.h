// What a sound can be made from. Each of these fills in `sound`, or reports why it cannot.
#pragma once

#include "targets/bbc/bank.h"

// `loops` is false where the sound processor does the repeating.
void bbc_compile_synth(bbc_bank *bank, bbc_sound *sound, bool loops, diagnostics *diag);
void bbc_compile_tune(bbc_bank *bank, bbc_sound *sound, diagnostics *diag);
void bbc_compile_vgm(bbc_bank *bank, bbc_sound *sound, diagnostics *diag);

// A sound made of SOUND statements or a recipe, with what the sound processor does to it.
void bbc_compile_effect(bbc_bank *bank, bbc_sound *sound, diagnostics *diag);

// Reads the machine's block and every sound.
bbc_bank *bbc_read_project(const target_build *build, diagnostics *diag);
