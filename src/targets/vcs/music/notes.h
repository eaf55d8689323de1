// The songs as the player's notes, each of which plays part of a shared table of envelopes.
#pragma once

#include "targets/vcs/song.h"

enum {
    VCS_TABLE_SIZE = 256, // of whatever an index register reaches
    VCS_LONGEST_NOTE = 255,
    VCS_LONGEST_JUMP = 15,
    VCS_NARROW_BENDS = 15,    // the sixteenth value of a step's top bits is a jump
    VCS_NARROW_WAVEFORMS = 8, // in a tone's top bits
    VCS_WAVEFORM_SHIFT = 5,
    VCS_ODD_WAVEFORM = 0x10, // in a wide step's level
};

// One frame of an envelope, or a jump back within it.
typedef struct vcs_step {
    uint8_t level;
    uint8_t bend; // added to the tone after this frame
    uint8_t jump; // how far back; 0 in a step that is played
} vcs_step;

// The frames of a written note, whatever its tone. Notes that are alike share one.
typedef struct vcs_contour {
    unsigned length, heard_length; // the second ends with the last frame that is not silent
    vcs_step *steps;               // the last bend means nothing
    double price;                  // in bytes, of playing it as one more note
    GArray *cuts;                  // vcs_cut, which vcs_fit_envelopes() fills in
} vcs_contour;

// The part of a contour that one of the player's notes covers.
typedef struct vcs_cut {
    unsigned first_step, length;
    uint8_t tone_offset; // from the contour's first tone
    bool is_silent;
} vcs_cut;

typedef struct vcs_note {
    uint8_t shape, tone;
    uint8_t key; // VCS_NO_KEY for rests too
    uint8_t leap;
    bool is_silent;
    bool starts_section; // a loop or a tempo starts here, and so must a pattern
} vcs_note;

// What one channel of one song plays.
typedef struct vcs_line {
    GArray *notes; // vcs_note
    int loop_note; // or VCS_NO_LOOP
    unsigned channel;
} vcs_line;

typedef struct vcs_notes {
    bool has_wide_steps;
    GByteArray
        *waveforms; // the AUDC for each value of a tone's top bits; empty if those are AUDC's
    GArray *steps;  // vcs_step
    GByteArray *shape_lengths, *shape_steps;
    GArray *lines; // vcs_line, by song and then by channel
} vcs_notes;

// `songs` holds vcs_song. A higher `step_price` gives fewer steps and more notes. NULL if a table
// would overflow.
vcs_notes *vcs_notes_new(const GPtrArray *songs, bool has_wide_steps, double step_price);
void vcs_notes_free(vcs_notes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vcs_notes, vcs_notes_free)

// envelopes.c. Returns steps from which each of `contours` can be played, with at most `most_bends`
// different bends, and cuts each contour to suit. NULL if there are too many.
GArray *vcs_fit_envelopes(GPtrArray *contours, unsigned most_bends, double step_price);

static inline vcs_line *vcs_line_at(const vcs_notes *notes, unsigned index)
{
    return &g_array_index(notes->lines, vcs_line, index);
}

static inline vcs_note *vcs_note_at(const vcs_line *line, unsigned index)
{
    return &g_array_index(line->notes, vcs_note, index);
}
