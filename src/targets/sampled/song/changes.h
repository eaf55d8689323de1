// Writes what happens to a note after it starts: its changes of level, pan, pitch and vibrato.
#pragma once

#include "targets/sampled/song/curves.h"
#include "targets/sampled/song/timeline.h"

// Takes a note's states to the player's units.
typedef struct note_scale {
    double gain;  // makes the song's loudest state 1
    double cents; // to add to a state's pitch above its sample's
} note_scale;

// A note's state as the player holds it.
typedef struct slot_state {
    int lanes[LANES];
    unsigned vibrato;
} slot_state;

slot_state slot_state_of(const score_note *note, const note_state *state, note_scale scale);

// Where a stretch of a note's events go: its own slot, or the spare one that it has after the jump
// back.
typedef struct note_route {
    unsigned slot;
    uint32_t from, until, moved_back;
} note_route;

typedef struct change_writer change_writer;

// With `is_crowded`, curves take steps of twice the length.
change_writer *change_writer_new(const score *song, timeline *events, bool is_crowded);
void change_writer_free(change_writer *out);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(change_writer, change_writer_free)

// `held` is what the slot holds at the route's start. Returns what it holds at the end.
slot_state changes_add(change_writer *out, const score_note *note, note_scale scale,
                       note_route route, slot_state held);
// Adds the curves that the changes use.
void changes_finish(change_writer *out);
