// The formats that a score can be read from. docs/architecture.md says how to add one.
#pragma once

#include "base/source_span.h"

typedef struct chip_table chip_table;
typedef struct sample_pool sample_pool;
typedef struct score score;
typedef struct soundfont soundfont;
typedef struct vab vab;

typedef struct import_request {
    const char *path;        // of a file, or NULL
    const source_span *text; // in place of a file, the value of the importer's key
    bool wants_loop;         // it will loop even if it marks no loop
    bool plays_samples;      // the machine plays samples, so every instrument needs one
    soundfont *font;  // if it plays samples and the importer needs one; NULL if that failed to load
    const vab *vab;   // in place of `font`
    unsigned subsong; // from 1; 0 if the project names none
    unsigned most_frames; // that the machine holds of a sample, or 0 if it has no limit
    sample_pool *pool;    // takes the instruments' samples, and must outlast the score
    const chip_table *const *instruments; // the project's own, ending in NULL; may be NULL
    const char *const *machines;          // every machine's name, ending in NULL
    unsigned machine;                     // which of them will play it
    diagnostics *diag;
} import_request;

// Fills in an empty score, whose `file` holds the file's bytes with a NUL after them. False after
// reporting what is wrong.
typedef bool score_reader(const import_request *request, score *song);

typedef struct importer {
    score_reader *read;
    const char *noun;       // for messages: "a MIDI file"
    const char *extensions; // of its files, in lower case, with their dots and spaces between
    size_t most_bytes;      // in a file
    const char *prefix;     // of a file's name, where the format's machine puts the type first
    const char *key;        // of a sound, for a format that is written in the project itself
    bool needs_soundfont;   // or a VAB, to be played from samples
    bool prefers_vab;       // the project's SoundFont is not for it
    bool has_subsongs;
} importer;

// Goes by the name alone. NULL for a recording or a log of chip writes.
const importer *importer_for_path(const char *path);
const importer *importer_for_key(const char *key);

// A score with at least one note, or NULL after reporting what is wrong.
score *score_import(const importer *format, const import_request *request);

#define IMPORTER(read, ...) score_reader read;
#include "music/importers.def"
#undef IMPORTER
