// Errors and warnings are collected, from any thread, so that one run reports all of them.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

// Lines and columns count from 1. Line 0 means the whole file, and no file means the command.
typedef struct position {
    const char *file;
    int line, column;
} position;

#define NOWHERE ((position){0})
#define WHOLE_FILE(path) ((position){.file = (path)})

typedef struct diagnostics diagnostics;

diagnostics *diagnostics_new(void);
void diagnostics_free(diagnostics *diag);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(diagnostics, diagnostics_free)

// A message names the value and the next step. One that repeats an earlier one, as when two
// machines read the same key, is shown once. report_error() returns false, to be returned in turn.
bool report_error(diagnostics *diag, position at, const char *format, ...) G_GNUC_PRINTF(3, 4);
void report_warning(diagnostics *diag, position at, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Counts repeats too, so comparing it before and after a step tells whether that step failed.
unsigned diagnostics_error_count(const diagnostics *diag);
// Sets the count, and returns what it was. The messages stay.
unsigned diagnostics_exchange_error_count(diagnostics *diag, unsigned count);

typedef void diagnostics_visitor(position at, bool is_error, const char *text, void *context);
// Visits every message so far, in file order.
void diagnostics_for_each(diagnostics *diag, diagnostics_visitor *visit, void *context);
// The same messages, one a line.
char *diagnostics_text(diagnostics *diag, bool colour);
// Prints them to stderr and forgets the messages, but not the count.
void diagnostics_flush(diagnostics *diag);
