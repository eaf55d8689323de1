// The PlayStation as a target: what its parts share.
#pragma once

#include "targets/sampled/sampled.h"

extern const target PS1_TARGET;

// ---- adsr.c ----

extern const sampled_song_chip PS1_SONG_CHIP;
// The SPU's two envelope registers for a sound's `envelope` or `adsr`, the low one in the low half.
// Without either key, a plain gate.
uint32_t ps1_read_adsr(const sound_keys *keys, diagnostics *diag);

// ---- reverb.c ----

// Reserves the reverb's RAM and sets the project's chip words.
void ps1_read_reverb(sampled_build *build, const machine_keys *settings);

// ---- disc_audio.c ----

extern const sampled_kind PS1_DISC_AUDIO;
// Once every file is made: checks that they fit a disc, and adds the project for mkpsxiso.
void ps1_finish_disc(target_build *out, diagnostics *diag);

// ---- programs.c ----

void ps1_soundtest(const target_build *build, const scene *timeline, const char *path,
                   GPtrArray *outputs, diagnostics *diag);
void ps1_self_check(const char *path, GPtrArray *outputs, diagnostics *diag);
// The project that holds the self-check's sounds.
project *ps1_self_check_project(diagnostics *diag);
