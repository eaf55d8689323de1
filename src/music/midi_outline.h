// The parts of a MIDI file that are not played: tempo, bars, markers, the loop and track names.
#pragma once

#include "music/midi_file.h"
#include "music/score.h"

enum { CONTROLLER_LOOP_START = 111 };

// Fills them into an empty score. False after reporting a song that is too long or a bad loop.
bool midi_outline(const midi_file *file, score *song, bool wants_loop, position source,
                  diagnostics *diag);

// Names the score's tracks, and returns the number of each by midi_part(); the caller frees them.
unsigned *midi_number_tracks(const midi_file *file, score *song);

// A file with one track is split by channel.
static inline unsigned midi_part(const midi_file *file, const midi_event *event)
{
    return file->track_count > 1 ? event->track : event->channel;
}
