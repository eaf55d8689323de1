// What the PlayStation's checks share.
#pragma once

#include "ps1/ps1.h"
#include "soundtest/check/ps1/checks.h"

enum {
    PROBE_VOICE = 1, // whose output the chip captures
    CAPTURE_FRAMES = 512,
    CAPTURE_OF_CD = 0x000, // left, and then right
    CAPTURE_OF_PROBE = 0x800,

    LAP_ADDRESS = KEYON_PS1_FIRST_FREE,
    LAP_BLOCKS = 16,
    LAP_SAMPLES = LAP_BLOCKS * KEYON_SPU_BLOCK_FRAMES,
    // At this pitch a lap exactly fills the capture, which then stands still while it is read.
    LAP_PITCH = (LAP_SAMPLES << KEYON_SPU_PITCH_BITS) / CAPTURE_FRAMES,
};

typedef union ps1_capture {
    int16_t frames[CAPTURE_FRAMES];
    uint32_t words[CAPTURE_FRAMES / 2];
} ps1_capture;

typedef union ps1_lap {
    uint8_t blocks[LAP_BLOCKS][KEYON_SPU_BLOCK_BYTES];
    uint32_t words[LAP_BLOCKS * KEYON_SPU_BLOCK_BYTES / 4];
} ps1_lap;

static inline keyon_ps1 *ps1_probe_driver(const ps1_check_game *game)
{
    return keyon_ps1_of_client(keyon_client_of(game->audio));
}

static inline uint32_t ps1_probe_distance(int32_t a, int32_t b)
{
    return a > b ? a - b : b - a;
}

uint32_t ps1_probe_us_since(uint32_t clock);
keyon_counters ps1_probe_counters(const ps1_check_game *game);

// ---- With no bank ----

// Silences every voice.
keyon_ps1 *ps1_probe_quiet_chip(const ps1_check_game *game);
bool ps1_probe_read(keyon_ps1 *ps1, uint32_t address, uint32_t *to, uint32_t bytes);
// A loop of noise whose blocks take each of the five filters in turn.
ps1_lap ps1_probe_make_lap(uint32_t first_filter);
// Keys it on, on PROBE_VOICE, at no volume.
keyon_ps1 *ps1_probe_play_lap(const ps1_check_game *game, const ps1_lap *lap, uint32_t pitch);

// ---- With the bank ----

bool ps1_probe_load_bank(const ps1_check_game *game);
void ps1_probe_run_frame(const ps1_check_game *game);
void ps1_probe_run(const ps1_check_game *game, uint32_t ms);
void ps1_probe_stop_all(const ps1_check_game *game);

// ---- The checks ----

check_function ps1_check_reverb_off, ps1_check_registers, ps1_check_sound_ram, ps1_check_end_flag,
    ps1_check_repeat, ps1_check_pause, ps1_check_irq, ps1_check_sample_rate; // chip.c
check_function ps1_check_adpcm, ps1_check_loop_seam;                         // decoding.c
check_function ps1_check_key_on, ps1_check_ticks, ps1_check_sides, ps1_check_reverb,
    ps1_check_clicks;                                                              // driver.c
check_function ps1_check_seek, ps1_check_stream, ps1_check_xa, ps1_check_cd_audio; // disc.c
