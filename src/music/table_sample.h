// Chip tables as samples, for the machines that play those.
#pragma once

#include "music/instrument.h"

// Gives an instrument a sample of its table's waveforms, for notes near `pitch`. A drum's sample
// is the whole drum.
void instrument_render_table(instrument *self, double pitch, sample_pool *pool);
