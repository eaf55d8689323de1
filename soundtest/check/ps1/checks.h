// The PlayStation's self-check. The same checks run on the console and on the preview's models.
#pragma once

#include "soundtest/check/runner.h"

#include <keyon/keyon.h>

extern const check_list PS1_CHECKS;
// Their context is a ps1_check_game. Those that use no bank come first, and overwrite sound RAM.
extern check_function *const PS1_CHECK_FUNCTIONS[];

// A driver with streams, their interrupts, disc audio and a drive, and the bank of the project in
// src/targets/ps1/programs.c, which has not been loaded.
typedef struct ps1_check_game {
    keyon *audio;
    const void *bank;
    uint32_t bank_bytes;
} ps1_check_game;

// That project's sounds.
enum {
    PS1_CHECK_HUM = 1,
    PS1_CHECK_BEEP,
    PS1_CHECK_ECHO,
    PS1_CHECK_STREAM,
    PS1_CHECK_XA,
    PS1_CHECK_TRACK,
};

// ---- What the machine supplies, with common/platform.h ----

// Counts eighths of the CPU's cycles, and wraps.
uint32_t ps1_check_clock(void);
// Interrupts are served meanwhile.
void ps1_check_wait(uint32_t us);
// Starts DMA from the SPU, which is ready for it. `bytes` is a multiple of 64.
void ps1_check_start_read(uint32_t *to, uint32_t bytes);
