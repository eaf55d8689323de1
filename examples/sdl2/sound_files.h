// Keyon's files, in sounds/ps1 beside the program.
#pragma once

#include <keyon/drive.h>

// For keyon_set_drive(): streams are read from their files.
extern const keyon_drive SOUND_FILES_DRIVE;

keyon_result sound_files_load_bank(keyon *audio, const char *name);
// After keyon_shutdown().
void sound_files_close(void);
