// How much of a sound a listener loses when its rate is lowered.
#pragma once

#include "audio/clip.h"

// The rates that `fit: auto` chooses from, falling from 44,100 Hz by sixteen steps an octave.
// Both chips' pitch registers give each of them exactly.
enum { RATE_RUNGS = 57 };
double rung_rate(int rung);

// For each rung, the share of the clip's loudness that lies above what its rate can hold.
void loudness_lost_by_rung(const clip *audio, float lost[RATE_RUNGS]);
