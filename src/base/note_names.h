#pragma once

// Reads a note name at `text` as a MIDI note number (C4 is 60). Returns its end, or NULL.
const char *parse_note_name(const char *text, int *note);
double note_to_hertz(double note);
