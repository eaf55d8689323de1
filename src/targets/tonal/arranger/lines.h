// The melody, bass, harmony and drums, as they are drawn from a draft's sources.
#pragma once

#include "targets/tonal/arranger/draft.h"

// A line is an array of these, by start. Notes that start together are a chord, and end together.
typedef struct line_note {
    int start, end; // in pulses
    int key;        // for a drum, its drum_precedence()
    role played_as;
    draft_note *origin;
} line_note;

static inline GArray *line_new(void)
{
    return g_array_new(false, false, sizeof(line_note));
}

static inline line_note *line_at(const GArray *line, unsigned index)
{
    return &g_array_index(line, line_note, index);
}

// The index after the chord that starts at `index`.
static inline unsigned line_next(const GArray *line, unsigned index)
{
    unsigned next = index + 1;
    while (next < line->len && line_at(line, next)->start == line_at(line, index)->start)
        next++;
    return next;
}

// The sources that may have a role, the first choice first. NULL leaves it to the arranger.
typedef const GPtrArray *source_choice;

// ---- voices.c ----

// What one source offers for a role, from the notes that no line has taken: its top notes, its
// bottom notes or its chords.
GArray *voice_of(const draft *self, const source *from, role wanted);

// ---- salience.c ----

// For each beat, how well a voice would serve in its role: above 0 if it is better than nothing,
// and minus infinity where it is silent.
void rate_voice(const draft *self, const GArray *voice, role wanted, float *ratings);

// ---- lines.c ----

// Takes notes for a role, following it from source to source.
GArray *take_line(draft *self, role wanted, source_choice chosen);
// Ends each note by the next one's start, on a length that recurs. Shorter rests than
// `legato_seconds` are closed.
void tidy_lengths(const draft *self, GArray *line, double legato_seconds);
// Moves each source's notes by octaves, so that its middle is within the first two keys if it can
// be, and then single notes to be within the others.
typedef struct key_range {
    int lowest_middle, highest_middle, lowest, highest;
} key_range;
void fold_octaves(const draft *self, GArray *line, key_range range);

// ---- drums.c ----

// Whether a hit carries the beat, as a kick does and a hi-hat does not.
bool is_main_drum(const line_note *hit);
// One hit at a time.
GArray *take_drums(draft *self, source_choice chosen, bool only_main);

// ---- simplify.c ----

// Replaces a bar with a commoner one that has at least this share of the same notes.
void repeat_like_bars(const draft *self, GArray *line, double likeness);
// Keeps the first note of each `step` pulses.
void thin_line(GArray *line, int step);
