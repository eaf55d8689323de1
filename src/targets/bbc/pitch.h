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

// The nearest to an interval.
int bbc_pitch_steps(double cents);
// A time in fiftieths of a second, which must be from `least` to 255.
unsigned bbc_counts(time_key time, unsigned least, diagnostics *diag);
