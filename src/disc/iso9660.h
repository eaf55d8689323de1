// The ISO 9660 structures of a disc with a root and one directory below it, with CD-XA attributes.
#pragma once

#include "disc/disc.h"

enum {
    ISO_FIRST_SECTOR = 16,
    ISO_ROOT_SECTOR = 22, // after two descriptors and four path tables
    ISO_DIRECTORY_SECTOR = ISO_ROOT_SECTOR + 1,
};

typedef struct iso_volume {
    const char *title;
    uint32_t sectors;
    disc_file boot_files[2]; // in the root
    GArray *files;           // disc_file, in the directory
} iso_volume;

// How long the directory is; the places of its entries do not matter.
uint32_t iso_directory_sectors(const iso_volume *volume);

// The data of every sector from ISO_FIRST_SECTOR to the end of the directory.
GByteArray *iso_structures(const iso_volume *volume);
