// `banks:` on the BBC Micro: what stays in the binary, and what goes in which file and overlay.
#pragma once

#include "targets/bbc/bank.h"

bool bbc_wants_bank_files(const project *proj, const machine_keys *keys);
// Gives each bank that is to be a file its overlay.
void bbc_read_banks(bbc_bank *bank, const machine_keys *keys, diagnostics *diag);
// A sound that two overlays would hold could be loaded twice, so it stays in the binary.
unsigned bbc_choose_overlay(const bbc_bank *bank, const project_sound *sound);
// Makes each overlay as large as its largest bank needs.
void bbc_lay_out_overlays(bbc_bank *bank, diagnostics *diag);

// Whether the file of the project's bank `file` has the sound.
bool bbc_file_has(const bbc_bank *bank, unsigned file, const bbc_sound *sound);
// The first bank that lists the sound.
unsigned bbc_first_bank_of(const bbc_bank *bank, const project_sound *sound);
// The banks that the driver knows by number. The one for unlisted sounds, which is last, is not.
unsigned bbc_listed_banks(const bbc_bank *bank);
// Whether a scene starts with it loaded.
bool bbc_starts_loaded(const bbc_bank *bank, unsigned file);
// The one overlay whose notes use this envelope or these frames, or 0 if they are in the binary.
unsigned bbc_overlay_of_voice(const bbc_bank *bank, bbc_voice voice, unsigned index);
// Whether a note in that file uses them, and they are not in the binary.
bool bbc_file_has_voice(const bbc_bank *bank, unsigned file, bbc_voice voice, unsigned index);
