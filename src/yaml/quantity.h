// Numbers with units. Units may be in any case and follow a space. Bounds are inclusive.
// See node.h for how absent and bad values are treated.
#pragma once

#include "base/duration.h"
#include "base/note_names.h"
#include "yaml/node.h"

// Decimal, or hexadecimal after 0x, $ or &.
bool read_integer(const node *value, int least, int most, int *number, diagnostics *diag);
// "8-23", or one number for a range of one.
bool read_range(const node *value, int least, int most, int *first, int *last, diagnostics *diag);
// B, KiB or MiB; a bare number is bytes. K and KB mean KiB, as they do on these machines.
bool read_bytes(const node *value, int least, int most, int *bytes, diagnostics *diag);

// A number with no unit.
bool read_number(const node *value, double least, double most, double *number, diagnostics *diag);
// s, ms or min.
bool read_seconds(const node *value, double least, double most, double *seconds, diagnostics *diag);
// Hz or kHz; a bare number is Hz.
bool read_hertz(const node *value, double least, double most, double *hertz, diagnostics *diag);
// As read_hertz(), or a note name such as A4, C#5 or Bb2.
bool read_pitch(const node *value, double least, double most, double *hertz, diagnostics *diag);
// dB, or "silent" or "off" for `least`.
bool read_decibels(const node *value, double least, double most, double *db, diagnostics *diag);
// ct, or st for semitones.
bool read_cents(const node *value, double least, double most, double *cents, diagnostics *diag);
// 1.5, 1.5x or 150%.
bool read_ratio(const node *value, double least, double most, double *ratio, diagnostics *diag);
// left, centre, right, or from -100% (left) to 100%. Gives -1 to 1.
bool read_pan(const node *value, double *pan, diagnostics *diag);

bool read_audio_duration(const node *value, duration *time, diagnostics *diag);
bool read_video_duration(const node *value, duration *time, diagnostics *diag);
