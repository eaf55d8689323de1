// Tunes in plain text, for the machines that play notes on a sound chip. See docs/notes.md.
#pragma once

#include "base/source_span.h"

// Times are in seconds from the start of the tune. Round each time, not each length, to a frame,
// and the tempo holds.
typedef struct tune_note {
    double start;
    double end;      // where it stops sounding, after `gate`; rests are the gaps
    int pitch;       // a MIDI note number, after `transpose`; see note_to_hertz()
    double decibels; // 0 or less
    unsigned part;   // from 0; notes of one part never overlap, so a part needs one channel
    size_t offset;   // in the text, for span_position_at()
} tune_note;

typedef struct tune {
    GArray *notes;       // tune_note, by start and then by part; never empty
    unsigned part_count; // each voice has as many parts as its largest chord has notes
    double seconds;      // to the end of the longest voice, rests included
    bool loops;          // the text has a `loop` mark
    double loop_start;   // where that mark is; 0 without one
} tune;

// NULL after reporting errors, among them a tune that needs more than `most_parts` channels.
tune *notes_read(const source_span *text, unsigned most_parts, diagnostics *diag);
void tune_free(tune *music);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tune, tune_free)

static inline const tune_note *tune_note_at(const tune *music, unsigned index)
{
    return &g_array_index(music->notes, tune_note, index);
}
