// The files of a project's banks.
#pragma once

#include "targets/bbc/bank.h"

typedef struct bbc_bank_files {
    GBytes *files[PROJECT_MOST_BANKS]; // NULL for a bank that has none
    // What the driver knows them by.
    uint8_t stamp[4];
    uint16_t sums[PROJECT_MOST_BANKS];
} bbc_bank_files;

// They do not depend on where the driver lies.
bbc_bank_files *bbc_make_bank_files(const bbc_bank *bank, bool uses_osword);
void bbc_bank_files_free(bbc_bank_files *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bbc_bank_files, bbc_bank_files_free)

// Reports a file that is larger than one bank of sideways RAM.
bool bbc_check_bank_files(const bbc_bank *bank, const bbc_bank_files *files, diagnostics *diag);

static inline uint8_t bbc_overlay_bit(unsigned overlay)
{
    return (uint8_t)(1U << overlay >> 1);
}

static inline machine_file bbc_bank_file_at(const bbc_bank_files *files, unsigned file)
{
    GBytes *bytes = files->files[file];
    return (machine_file){g_bytes_get_data(bytes, NULL), (uint32_t)g_bytes_get_size(bytes)};
}
