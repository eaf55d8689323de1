// The first file of a PlayStation's or a Dreamcast's preview or sound test. The banks follow it in
// order of ID, and then whatever files the other kinds of sound add.
#pragma once

#include <keyon/keyon.h>

typedef struct preview_manifest {
    uint32_t bank_count;
    uint32_t table_words;
    uint32_t frame_rate; // of the game that the preview stands in for
    uint32_t first_bank_count;
    uint32_t first_banks[KEYON_MOST_LOADED_BANKS]; // loaded at the start
} preview_manifest;
