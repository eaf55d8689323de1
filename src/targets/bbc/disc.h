// DFS discs that boot.
#pragma once

#include "asm6502/asm6502.h"

enum { BBC_DISC_MOST_FILES = 30 }; // besides !BOOT

typedef struct bbc_disc_file {
    char name[8];
    unsigned address;
    GBytes *bytes;
} bbc_disc_file;

// A disc that loads the program at BBC_DEFAULT_ORIGIN, and runs it from its label `start`.
// NULL if the other files do not fit beside it.
GBytes *bbc_boot_disc(const char *project_name, const asm6502 *assembled,
                      const bbc_disc_file *others, unsigned count);
