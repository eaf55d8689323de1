// The keys of a sound that say how its recording becomes a sample.
#pragma once

#include "audio/sample.h"
#include "yaml/node.h"

#define SAMPLE_KEYS "rate", "channels", "loop", "trim", "normalize", "effort", "compensate"

// Reads those of SAMPLE_KEYS that the map `keys` has. The others keep their values in `recipe`, so
// set its codec and its defaults first.
bool sample_keys_read(const node *keys, sample_recipe *recipe, diagnostics *diag);

// The parts of that, for the command line.
bool read_channels(const node *value, int most, int *channels, diagnostics *diag);
// The same, or `left` or `right`.
bool read_recipe_channels(const node *value, int most, sample_recipe *recipe, diagnostics *diag);
bool read_effort(const node *value, codec_effort *effort, diagnostics *diag);
bool read_trim(const node *value, sample_recipe *recipe, diagnostics *diag);
bool read_normalize(const node *value, sample_recipe *recipe, diagnostics *diag);

// Makes a loop from whichever of these are given. One of them must be.
typedef struct loop_nodes {
    const node *start, *end, *length, *crossfade;
} loop_nodes;

bool read_loop_nodes(loop_nodes given, sample_loop *loop, diagnostics *diag);
