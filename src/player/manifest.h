// The first file of a PlayStation's or a Dreamcast's preview or sound test. The banks follow it in
// order of ID, and then whatever files the other kinds of sound add.
#pragma once

#include <keyon/keyon.h>

enum { PREVIEW_NAME_BYTES = 16, PREVIEW_MOST_STREAM_MAIN_RAM = 1024 * 1024 };

typedef struct machine_file {
    const uint8_t *bytes;
    uint32_t size;
} machine_file;

typedef struct preview_manifest {
    uint32_t bank_count;
    uint32_t disc_file_count; // of the files after the banks, whose names follow this struct
    uint32_t table_words;
    uint32_t stream_words; // 0 without streams
    uint32_t frame_rate;   // of the game that the preview stands in for
    uint32_t first_bank_count;
    uint32_t first_banks[KEYON_MOST_LOADED_BANKS]; // loaded at the start
} preview_manifest;

static inline const char *preview_disc_file_name(const preview_manifest *manifest, uint32_t index)
{
    return (const char *)(manifest + 1) + index * PREVIEW_NAME_BYTES;
}
