// What a MIDI file holds besides its notes: tempo, bars, markers, the loop and track names.
#pragma once

#include "music/midi_file.h"
#include "music/score.h"

enum { CONTROLLER_LOOP_START = 111 };

// Puts them in an empty score. False after reporting a song that is too long or a bad loop.
bool midi_outline(const midi_file *file, score *song, bool wants_loop, position source,
                  diagnostics *diag);

// Names the score's tracks. Returns an array from midi_source_track() to the score's track, which
// the caller frees.
unsigned *midi_number_tracks(const midi_file *file, score *song);

// A file with one track is split by channel.
static inline unsigned midi_source_track(const midi_file *file, const midi_event *event)
{
    return file->track_count > 1 ? event->track : event->channel;
}
