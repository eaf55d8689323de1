// A PlayStation disc: its files, as a cue sheet and raw image, or as a project for mkpsxiso.
#pragma once

#include "base/files.h"

#include <stdint.h>

enum { DISC_NAME_ROOM = 13, DISC_MOST_AUDIO_TRACKS = 98, DISC_MOST_SECTORS = 80 * 60 * 75 - 150 };

// Everything but the boot files is in this directory, because the BIOS reads only the first sector
// of the root.
#define DISC_DIRECTORY "SOUND"

typedef enum disc_file_kind {
    DISC_DATA,
    DISC_XA,    // bodies of SECTOR_BODY_BYTES
    DISC_AUDIO, // a WAV of 16-bit stereo at 44,100 Hz with a 44-byte header; it becomes a track
} disc_file_kind;

// It owns nothing.
typedef struct disc_file {
    char name[DISC_NAME_ROOM]; // upper case, 8.3
    disc_file_kind kind;
    const output_file *source;
    uint32_t sector, size; // as its directory gives them, once the disc is laid out
} disc_file;

// The disc_file of each of `files` that has an upper-case 8.3 name, in order. X.XA holds XA
// sectors. X.WAV becomes an audio track, which the directory lists as X.DA.
GArray *disc_files_among(const GPtrArray *files);

// Reports a disc that would be too long, and returns false.
bool disc_check_size(GArray *files, size_t program_bytes, position at, diagnostics *diag);

// Adds the cue sheet `cue_path` and the image beside it, which boots `program`. The sectors where
// Sony's licence data would go are empty.
void disc_add_image(GPtrArray *outputs, const char *cue_path, const char *title, GBytes *program,
                    GArray *files);

// The same files as XML that mkpsxiso can build, or from which a game's own can take elements.
GString *disc_mkpsxiso_project(const char *title, const GArray *files);
