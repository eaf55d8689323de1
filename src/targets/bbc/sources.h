// What a sound can be made from. Each of these fills in `sound`, or reports why it cannot.
#pragma once

#include "targets/bbc/bank.h"

// A sound's `channel` key.
typedef struct bbc_channel_choice {
    const node *given; // NULL if the key is absent
    bool is_any;
    int first, last;
} bbc_channel_choice;

void bbc_compile_synth(bbc_bank *bank, bbc_sound *sound, const node *recipe, bool loops,
                       diagnostics *diag);
void bbc_compile_tune(bbc_bank *bank, bbc_sound *sound, const node *text, bbc_channel_choice choice,
                      diagnostics *diag);
void bbc_compile_vgm(bbc_bank *bank, bbc_sound *sound, const node *file, diagnostics *diag);

// Reads the machine's block and every sound.
bbc_bank *bbc_read_project(const target_build *build, diagnostics *diag);
