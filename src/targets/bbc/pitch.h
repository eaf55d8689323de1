// SOUND's pitches, in quarter semitones, and the chip's dividers for them.
#pragma once

#include "targets/bbc/bank.h"

// On channel 1. The operating system adds 1 on channel 2, and 2 on channel 3.
unsigned bbc_divider(const bbc_settings *settings, unsigned pitch);
// How far a pitch on a tone channel is above equal temperament's `semitone` from B2.
double bbc_cents_above(const bbc_settings *settings, unsigned channel, unsigned pitch,
                       unsigned semitone);
// The lowest pitch whose divider is not above `divider`, or else the highest there is.
unsigned bbc_pitch_within(const bbc_settings *settings, unsigned divider);

// 0 to 255, or a note name. Follows node.h's rules.
bool bbc_read_pitch(const node *value, int *pitch, diagnostics *diag);
// A time in fiftieths of a second, from `least` to 255. Follows node.h's rules.
bool bbc_read_counts(const node *value, unsigned least, unsigned *counts, diagnostics *diag);
