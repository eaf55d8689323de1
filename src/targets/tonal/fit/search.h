// Chooses the parts that play a recording, and their frames.
#pragma once

#include "targets/tonal/fit/analysis.h"

typedef struct search_request {
    fit_choice choice;
    double decibels;
    double price;   // of a byte
    double seconds; // the most to take
    unsigned most_parts;
    bool wants_two_parts; // even if the second adds little
} search_request;

// Fills in the parts, the loop, the closeness, the content and whether it is cut.
void search_frames(const analysis *heard, const search_request *request, fitted_sound *fitted);
