#pragma once

#include "music/score.h"

// For a machine that plays samples. Gives each note that has only a chip table a sample, an
// envelope and the states that make it do what the table says. False after reporting too many.
bool score_play_tables_as_samples(score *song, sample_pool *pool, diagnostics *diag);
