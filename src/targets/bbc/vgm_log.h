// A VGM or VGZ file, as what was written to its SN76489 and when.
#pragma once

#include "base/diagnostics.h"

#include <stdint.h>

enum { VGM_SAMPLE_RATE = 44100 };

typedef struct vgm_write {
    uint32_t sample;
    uint8_t byte;
    bool is_stereo; // for the Game Gear's register, which has a bit for each channel on each side
} vgm_write;

typedef struct vgm_log {
    const char *name;
    position at;
    diagnostics *diag;
    GArray *writes; // vgm_write
    uint32_t samples;
    int64_t loop_sample; // negative without a loop
    // The chip that it was made for.
    double clock;
    unsigned noise_bits;
    bool zero_is_lowest; // a divider of 0 acts as 1,024, and not as 1
} vgm_log;

// False after reporting at `at`. `log` starts zeroed, and must be cleared either way.
bool vgm_log_read(vgm_log *log, const char *path, position at, diagnostics *diag);
void vgm_log_clear(vgm_log *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vgm_log, vgm_log_clear)
