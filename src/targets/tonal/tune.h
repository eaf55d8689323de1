// A score laid out for a chip that has a few channels of plain tones: the 2600's or the BBC
// Micro's.
#pragma once

#include "music/score.h"
#include "targets/tonal/loop.h"

enum { TONAL_MOST_CHORD = 8 };

// A stretch of a score's note that can be heard and stays on one semitone, or of several that
// share a part and so make an arpeggio. Times are in seconds. Round each time, not each length, to
// the driver's frame, and the tempo holds.
typedef struct tonal_note {
    const score_note *written;   // of an arpeggio, the newest
    const chip_table *table;     // never NULL
    double start, end;           // it is released at `end`
    double until;                // it has died away, or the next in its part starts
    int key;                     // a MIDI note number; of an arpeggio, the lowest
    unsigned chord_size;         // 0, or how many notes the arpeggio has
    int chord[TONAL_MOST_CHORD]; // semitones above `key`, rising from 0
    double decibels;             // at its loudest; 0 is the chip's full volume
    bool is_steady;              // its level does not change, apart from what its instrument does
    bool is_slurred;             // it is the note before, with another semitone or chord
    bool is_released;            // otherwise the next in its part takes over at `end`
    // From 0; each part takes a channel. For a drum, the part that it should interrupt where it
    // has no channel of its own, or `part_count` or more if the score does not say.
    unsigned part;
} tonal_note;

typedef struct tonal_tune {
    // Both are of tonal_note, in order of start. One of them may be empty.
    GArray *notes;
    GArray *drums; // one at a time: each lasts until it dies away or the next is struck
    unsigned part_count;
    double seconds;
    bool is_imported;    // it was not written for the chip
    bool is_reduced;     // and lines have been taken from it, in place of all of its notes
    unsigned free_parts; // a bit for each whose octave the arranger chose, and a tuning may change

    // Private:
    score *song;
    sample_pool *pool;
    diagnostics *diag;
} tonal_tune;

// Has at most `channels` parts, besides its drums. NULL after reporting errors.
tonal_tune *tonal_tune_read(project *proj, const machine_sound *sound, unsigned channels,
                            diagnostics *diag);
void tonal_tune_free(tonal_tune *tune);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tonal_tune, tonal_tune_free)

static inline tonal_note *tonal_note_at(const tonal_tune *tune, unsigned index)
{
    return &g_array_index(tune->notes, tonal_note, index);
}

static inline tonal_note *tonal_drum_at(const tonal_tune *tune, unsigned index)
{
    return &g_array_index(tune->drums, tonal_note, index);
}

// For a driver that takes `rate` steps a second: the nearest to a time, how many the tune lasts,
// and the loop that it marks.
int tonal_frame_at(double seconds, double rate);
int tonal_tune_frames(const tonal_tune *tune, double rate);
tonal_loop tonal_tune_loop(const tonal_tune *tune, double rate);

// What a note or a drum sounds like `frame` frames after its first, with its instrument, its
// arpeggio and its release. Cents are absolute, and 0 dB is the chip's full volume. Notes that are
// written alike give the same frames, wherever they start.
chip_state tonal_state_at(const tonal_tune *tune, const tonal_note *note, int frame, double rate);
// Whether it has neither an instrument nor a chord.
bool tonal_is_plain(const tonal_note *note);
// The first frame of its release, or G_MAXINT if it has none.
int tonal_held_frames(const tonal_note *note, double rate);

// Warns at the note's place in its text, or else names its track and its time.
void tonal_warn(const tonal_tune *tune, const tonal_note *note, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
