// The Dreamcast as a target: what its parts share.
#pragma once

#include "targets/sampled/sampled.h"

extern const target DREAMCAST_TARGET;
extern const sampled_song_chip DREAMCAST_SONG_CHIP;

// ---- samples.c: the hooks of a sampled_machine ----

void dreamcast_read_voice(sampled_build *build, sampled_sound *sound, sample_recipe *recipe,
                          uint32_t *chip);
void dreamcast_append_channel(const sample *encoded, int channel, GByteArray *data);
void dreamcast_finish_sample(const sample *encoded, keyon_sample *record);
// The channel registers that a use of a sample has before the driver adds to them.
void dreamcast_unpack_registers(const uint32_t *chip, const sample *encoded, uint16_t *reg);

// ---- osb_export.c ----

// Adds each bank's resident sounds as BANK.osb, and a header of their numbers.
void dreamcast_export_osb(sampled_build *build);

// ---- programs.c ----

// Adds keyon_arm.c.
void dreamcast_add_arm_program(sampled_build *build);
void dreamcast_soundtest(const target_build *build, const scene *timeline, const char *path,
                         GPtrArray *outputs, diagnostics *diag);
void dreamcast_self_check(const char *path, GPtrArray *outputs, diagnostics *diag);
