// The repeats in the songs' notes, as patterns and order lists.
#pragma once

#include "targets/vcs/music/notes.h"

enum { VCS_LONGEST_PATTERN = 127, VCS_MOST_ORDERS = 255 };

// How notes name their pitch, which decides what repeats can be found.
typedef enum vcs_scale_kind {
    VCS_NO_SCALE,    // by tone, so that nothing is transposed
    VCS_CHROMATIC,   // by semitone
    VCS_KEYS_IN_USE, // by rank among the keys that are played, which follows a scale's degrees
    VCS_SCALE_KINDS,
} vcs_scale_kind;

// A note as it is stored. `pitch` is a tone, or a place in the scale.
typedef struct vcs_stored_note {
    uint8_t shape, pitch;
} vcs_stored_note;

typedef struct vcs_scale {
    GByteArray *tones;   // empty with VCS_NO_SCALE
    unsigned first_drum; // pitches below this can be transposed
    GPtrArray *lines;    // for each of the notes' lines, a GArray of vcs_stored_note
} vcs_scale;

// scale.c. NULL if the scale would be too long.
vcs_scale *vcs_scale_new(const vcs_notes *notes, vcs_scale_kind kind);
void vcs_scale_free(vcs_scale *scale);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vcs_scale, vcs_scale_free)

// Any run of the stored notes. Patterns may overlap.
typedef struct vcs_pattern {
    unsigned start, length;
    uint8_t transposition;
} vcs_pattern;

typedef struct vcs_patterns {
    GArray *stored;   // vcs_stored_note
    GArray *patterns; // vcs_pattern
    // Every line's order list in turn. Patterns and places count from 1. A list ends in a zero and
    // the place that it loops to, or a second zero.
    GArray *orders;       // unsigned
    GByteArray *leaps;    // for each place, up to the last that channel 0 plays
    GArray *first_orders; // unsigned, for each line
} vcs_patterns;

// A run of notes is stored again unless at least `shortest_repeat` of them repeat. NULL if there
// are far too many for a cartridge. The order lists may be too long.
vcs_patterns *vcs_patterns_new(const vcs_notes *notes, const vcs_scale *scale,
                               unsigned shortest_repeat);
void vcs_patterns_free(vcs_patterns *patterns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vcs_patterns, vcs_patterns_free)
