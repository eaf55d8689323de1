// One file at a time, with no project: what `encode`, `decode` and `info` do.
#pragma once

#include "audio/container.h"
#include "base/diagnostics.h"

enum { CONVERT_MOST_RATE = 88200 }; // an octave above their output, which both chips can play

typedef struct encode_request {
    sample_recipe recipe; // with its path; the format decides its codec
    const container *format;
    container_options options;
    const char *output;
} encode_request;

// Each returns what to tell the user, or NULL after reporting an error.
char *convert_encode(const encode_request *request, diagnostics *diag);
char *convert_decode(const char *input, const container_options *options, const char *output,
                     diagnostics *diag);
char *convert_describe(const char *input, const container_options *options, bool as_json,
                       diagnostics *diag);
