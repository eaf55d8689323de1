// Finds files on an ISO 9660 disc, in its root or in the directory SOUND.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Reads sectors into memory and waits for them, calling `meanwhile` if there is one.
bool directory_read_sectors(uint32_t sector, uint32_t count, uint32_t *to, void (*meanwhile)(void));

// Reads the directories into `memory`, which they keep. Returns the words used; 0 if there is no
// disc that can be read.
uint32_t directory_load(uint32_t *memory, uint32_t words);

// The file's first sector, or 0.
uint32_t directory_find(const char *name);
