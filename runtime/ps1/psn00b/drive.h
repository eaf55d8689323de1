// The keyon_drive of a PSn00bSDK game, and the directory that it finds files in.
#pragma once

#include "ps1/psn00b/glue.h"

typedef struct keyon_psn00b_file {
    char name[16];
    uint32_t sector, bytes;
} keyon_psn00b_file;

// NULL if the directory has no such file.
const keyon_psn00b_file *keyon_psn00b_find_file(const char *name);

void keyon_psn00b_start_drive(keyon *audio);
// Waits for the drive to come to rest, but not for ever.
void keyon_psn00b_stop_drive(void);

// False while a command of the game's is under way. Call it before each request to the drive.
bool keyon_psn00b_prepare_drive(void);
