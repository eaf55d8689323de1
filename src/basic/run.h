// Runs a BBC BASIC program at the speed of a Model B, to learn what sounds it makes.
#pragma once

#include "basic/program.h"
#include "basic/queues.h"

typedef struct basic_performance {
    // basic_note, each with its envelope if the program has one of that number. If `is_timed`, they
    // are as basic_queues.begun has them, from tick 0. Otherwise they are the SOUND statements,
    // which may all be given at once.
    GArray *notes;
    bool is_timed;
    unsigned ticks; // until the program and its last note have both ended
    basic_envelope envelopes[BASIC_ENVELOPES + 1]; // as it left them
} basic_performance;

// When to time a listing that would sound the same with its statements given at once.
typedef struct basic_timing {
    bool keeps_times;    // if it has a loop or a wait, however short
    unsigned from_ticks; // if it lasts this long, and ends; 0 for never
} basic_timing;

// `command` is a line's number, a range of lines, or statements such as PROCzap(3). With no text,
// the whole program runs. False after reporting a mistake.
bool basic_run(basic_program *program, const source_span *command, basic_timing timing,
               basic_performance *performance, diagnostics *diag);

static inline void basic_performance_clear(basic_performance *performance)
{
    g_clear_pointer(&performance->notes, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(basic_performance, basic_performance_clear)
