// Shares out a limited number of voices among a score's notes, knowing what each will do next.
#pragma once

#include "music/score.h"

typedef struct placed_note {
    const score_note *note;
    unsigned slot;
    uint32_t end; // earlier than the note's own where it gives way to another
    bool is_cut;
    uint32_t slot_reused; // when the slot's next note starts, or SCORE_NEVER
} placed_note;

typedef struct slot_plan {
    GArray *notes; // placed_note, in order of start; the caller frees it
    unsigned slot_count;
    unsigned peak_voices; // that the song would use if it had no limit
    unsigned shortened;   // notes that gave way, or never got a voice
    double peak_level;    // the RMS of the loudest moment, both sides together
} slot_plan;

slot_plan slot_plan_make(const score *song, unsigned most_voices);

static inline placed_note *slot_plan_note(const slot_plan *plan, unsigned index)
{
    return &g_array_index(plan->notes, placed_note, index);
}
