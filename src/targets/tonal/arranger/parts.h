// The two ways of putting a draft on a chip's channels. Each fills in an empty score, whose tracks
// are the draft's sources and whose notes have their role as their `program`, and sets the
// `played_as` of the draft's notes.
#pragma once

#include "targets/tonal/arranger/choices.h"

// arranger.c. The caller gives the note its part and its release.
score_note *add_arranged_note(score *out, const chip_table *table, const note_state *state,
                              draft_note *origin, role played_as);

// whole.c. Keeps every note as it was played, if no more sound at once than there are channels.
bool fits_channels(const draft *self, unsigned channels);
void keep_whole(draft *self, const choices *chosen, score *out);

// reduce.c. Takes a melody, a bass, a harmony and drums.
void reduce(draft *self, const choices *chosen, score *out);
