// How much of a sound a listener loses when its rate is lowered.
#pragma once

#include "audio/sample.h"

// The rates that `fit: auto` chooses from, falling from 44,100 Hz by sixteen steps an octave.
// Both chips' pitch registers give each of them exactly.
double fit_rate(int index);

// For each of those rates, the share of the clip's loudness that lies above what it can hold.
void measure_loudness_lost(const clip *audio, float lost[FIT_RATE_COUNT]);
