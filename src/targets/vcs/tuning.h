// Gives each of a tune's notes one of the TIA's few pitches, as its `tuning` key asks.
#pragma once

#include "targets/tonal/tune.h"
#include "targets/vcs/sound.h"

typedef struct vcs_tuner vcs_tuner;

vcs_tuner *vcs_tuner_new(const vcs_reader *in, const tonal_tune *tune);
void vcs_tuner_free(vcs_tuner *tuner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vcs_tuner, vcs_tuner_free)

// AUDC and AUDF for a note that is not a drum, `frame` frames after its first, where it is no
// noise.
vcs_frame vcs_tuner_tone(const vcs_tuner *tuner, const tonal_note *note, chip_state state,
                         unsigned frame);

// Fills in the sound's `tunings` and `tuning`, and warns of a note that is far out.
void vcs_tuner_describe(const vcs_tuner *tuner, vcs_sound *sound);
// Adds that `tuning`, which may be NULL, to the budget and to the sound's JSON.
void vcs_report_tuning(GString *text, json_t *entry, json_t *tuning);
