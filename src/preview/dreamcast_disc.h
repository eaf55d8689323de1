// What the tool appends to the Dreamcast's payload: the streams' files, for the preview's model of
// a drive to serve from main RAM.
#pragma once

#include <stdint.h>

enum { DREAMCAST_DISC_SECTORS_PER_SECOND = 600 }; // the slowest part of a GD-ROM

typedef struct dreamcast_disc {
    uint32_t free_memory; // the address after the last file
    // Then the address and size of each of the preview's files, of which the banks are empty.
    uint32_t files[];
} dreamcast_disc;
