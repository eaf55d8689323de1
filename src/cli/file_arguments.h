// What the commands that work on one audio file share: `encode`, `decode` and `info`.
#pragma once

#include "audio/container.h"
#include "cli/command.h"

// clang-format off
#define INPUT_OPTIONS                                                                 \
    {"format", 0, "F", "of a file with no header: spu or aica (default: by extension)"}, \
    {"rate", 0, "HZ", "of a file with no header"},                                    \
    {"channels", 0, "N", "of a bare aica file"},                                      \
    {"entry", 0, "N", "which of several sounds in the file, from 0"}
// clang-format on

// NULL if --format is left out.
const container *read_format(arguments *args, bool writable, diagnostics *diag);
void read_rate(arguments *args, double *rate, diagnostics *diag);
// Reads INPUT_OPTIONS. False after a usage error.
bool read_input_options(arguments *args, container_options *options, diagnostics *diag);
