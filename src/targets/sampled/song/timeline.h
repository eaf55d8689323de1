// Events gathered in any order, and written out as a song's event bytes.
#pragma once

#include "engine/song_format.h"
#include "music/score.h"

#define SONG_TIME_UNIT ((1 << SONG_TIME_SHIFT) / 1e6) // in seconds

// The order of events on one tick.
typedef enum event_rank {
    RANK_LOOP_END,
    RANK_LOOP_START, // holds no bytes; the jump lands here
    RANK_TIME,
    RANK_ENDING,
    RANK_CHANGE,
    RANK_NOTE,
    RANK_END,
} event_rank;

typedef struct timeline timeline;

// Large chords are begun early if the driver takes `note_start_seconds` to start each note.
timeline *timeline_new(const score *song, double note_start_seconds);
void timeline_free(timeline *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(timeline, timeline_free)

// Starts an event. Its bytes are whatever is appended to the result before the next is started.
GByteArray *timeline_add(timeline *events, uint32_t tick, event_rank rank);
void append_number(GByteArray *bytes, uint32_t number);

// Puts waits between the events and folds passages that repeat. Fills in the header's waits,
// first lead and loop offset.
GByteArray *timeline_write(timeline *events, song_header *header);
