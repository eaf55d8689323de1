// What a build read, wrote and printed, so that one with nothing to do is not done again.
#pragma once

#include <glib.h>

typedef struct build_record build_record;

// Call it before reading any input. `request` holds whatever else decides the result.
build_record *build_record_open(const char *request);
void build_record_free(build_record *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(build_record, build_record_free)

// If neither Keyon nor any file of the last such build has changed, repeats its warnings on stderr
// and returns its report. Otherwise NULL.
char *build_record_report(const build_record *self);

// `inputs` holds paths, and `outputs` the output_file pointers that have been written.
void build_record_save(const build_record *self, const GPtrArray *inputs, const GPtrArray *outputs,
                       const char *report, const char *warnings);
