// A score laid out for a chip that has a few channels of plain tones: the 2600's or the BBC
// Micro's.
#pragma once

#include "music/score.h"
#include "targets/tonal/loop.h"

// A stretch of a score's note that can be heard and stays on one semitone. Times are in seconds.
// Round each time, not each length, to the driver's frame, and the tempo holds.
typedef struct tonal_note {
    const score_note *written;
    double start, end;
    int key;         // a MIDI note number
    double decibels; // at its loudest; 0 is the chip's full volume
    bool is_steady;  // its level does not change, apart from what its instrument does
    bool is_slurred; // it is the note before, bent to another semitone
    unsigned part;   // from 0; each part takes a channel
} tonal_note;

typedef struct tonal_tune {
    GArray *notes; // tonal_note, in order of start; never empty
    unsigned part_count;
    double seconds;

    // Private:
    score *song;
    sample_pool *pool;
    double full_gain;
    diagnostics *diag;
} tonal_tune;

// NULL after reporting errors, among them a score that needs more than `channels`.
tonal_tune *tonal_tune_read(project *proj, const machine_sound *sound, unsigned channels,
                            diagnostics *diag);
void tonal_tune_free(tonal_tune *tune);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tonal_tune, tonal_tune_free)

static inline tonal_note *tonal_note_at(const tonal_tune *tune, unsigned index)
{
    return &g_array_index(tune->notes, tonal_note, index);
}

// For a driver that takes `rate` steps a second: the nearest to a time, how many the tune lasts,
// and the loop that it marks.
int tonal_frame_at(double seconds, double rate);
int tonal_tune_frames(const tonal_tune *tune, double rate);
tonal_loop tonal_tune_loop(const tonal_tune *tune, double rate);

// A note's level at a time in the tune, with its instrument's table applied.
double tonal_decibels_at(const tonal_tune *tune, const tonal_note *note, double seconds);

// Warns at the note's place in its text, or else names its track and its time.
void tonal_warn(const tonal_tune *tune, const tonal_note *note, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
