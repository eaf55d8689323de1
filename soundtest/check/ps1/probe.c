#include "soundtest/check/ps1/probe.h"

#include "soundtest/common/platform.h"
#include "soundtest/ps1/system.h"

check_function *const PS1_CHECK_FUNCTIONS[] = {
    ps1_check_reverb_off, ps1_check_registers,   ps1_check_sound_ram, ps1_check_adpcm,
    ps1_check_loop_seam,  ps1_check_end_flag,    ps1_check_repeat,    ps1_check_pause,
    ps1_check_irq,        ps1_check_sample_rate, ps1_check_key_on,    ps1_check_ticks,
    ps1_check_seek,       ps1_check_stream,      ps1_check_xa,        ps1_check_cd_audio,
    ps1_check_sides,      ps1_check_reverb,      ps1_check_clicks,
};

uint32_t ps1_probe_us_since(uint32_t clock)
{
    return system_microseconds(ps1_check_clock() - clock);
}

keyon_counters ps1_probe_counters(const ps1_check_game *game)
{
    keyon_counters counters;
    keyon_get_counters(game->audio, &counters);
    return counters;
}

keyon_ps1 *ps1_probe_quiet_chip(const ps1_check_game *game)
{
    keyon_ps1 *ps1 = ps1_probe_driver(game);
    for (uint32_t offset = KEYON_SPU_MODULATED; offset < KEYON_SPU_ENDED; offset += 2)
        keyon_spu_write(ps1, offset, 0);
    keyon_ps1_park(ps1, KEYON_SPU_ALL_VOICES);
    ps1_check_wait(2000);
    return ps1;
}

bool ps1_probe_read(keyon_ps1 *ps1, uint32_t address, uint32_t *to, uint32_t bytes)
{
    keyon_spu_change_control(ps1, KEYON_SPU_CONTROL_TRANSFER, 0);
    keyon_spu_wait_for_status(ps1, KEYON_SPU_CONTROL_TRANSFER, 0);
    keyon_spu_write_checked(ps1, KEYON_SPU_TRANSFER_ADDRESS, address / KEYON_SPU_ADDRESS_UNIT);
    keyon_spu_change_control(ps1, 0, KEYON_SPU_CONTROL_DMA_READ);
    keyon_spu_wait_for_status(ps1, KEYON_SPU_CONTROL_TRANSFER, KEYON_SPU_CONTROL_DMA_READ);
    ps1_check_start_read(to, bytes);
    enum { STEP_US = 100, PATIENCE_US = 100000 };
    for (uint32_t us = 0; us < PATIENCE_US && keyon_spu_bus_dma_is_running(ps1->bus); us += STEP_US)
        ps1_check_wait(STEP_US);
    bool has_arrived = !keyon_spu_bus_dma_is_running(ps1->bus);
    keyon_spu_bus_stop_dma(ps1->bus);
    keyon_spu_change_control(ps1, KEYON_SPU_CONTROL_TRANSFER, 0);
    MEMORY_BARRIER();
    return has_arrived;
}

ps1_lap ps1_probe_make_lap(uint32_t first_filter)
{
    enum { FILTERS = 5, SHIFT = 6 }; // at which the most resonant filter stays short of clipping
    ps1_lap lap;
    uint32_t random = 1;
    for (uint32_t block = 0; block < LAP_BLOCKS; block++) {
        lap.blocks[block][0] = (first_filter + block) % FILTERS << 4 | SHIFT;
        lap.blocks[block][1] = 0;
        for (uint32_t i = 2; i < KEYON_SPU_BLOCK_BYTES; i++)
            lap.blocks[block][i] = (random = random * 1664525 + 1013904223) >> 24;
    }
    lap.blocks[0][1] = KEYON_SPU_FLAG_LOOP_START;
    lap.blocks[LAP_BLOCKS - 1][1] = KEYON_SPU_FLAG_END | KEYON_SPU_FLAG_REPEAT;
    return lap;
}

keyon_ps1 *ps1_probe_play_lap(const ps1_check_game *game, const ps1_lap *lap, uint32_t pitch)
{
    keyon_ps1 *ps1 = ps1_probe_quiet_chip(game);
    keyon_ps1_upload(keyon_client_of(game->audio), LAP_ADDRESS, lap->words, sizeof *lap);
    keyon_spu_write_voice(ps1, PROBE_VOICE, KEYON_SPU_START, LAP_ADDRESS / KEYON_SPU_ADDRESS_UNIT);
    keyon_spu_write_voice(ps1, PROBE_VOICE, KEYON_SPU_PITCH, pitch);
    keyon_spu_write_voice(ps1, PROBE_VOICE, KEYON_SPU_ADSR_LOW, KEYON_SPU_ADSR_GATE & 0xFFFF);
    keyon_spu_write_voice(ps1, PROBE_VOICE, KEYON_SPU_ADSR_HIGH, KEYON_SPU_ADSR_GATE >> 16);
    keyon_spu_write_keys(ps1, KEYON_SPU_KEY_ON, 1 << PROBE_VOICE);
    return ps1;
}

bool ps1_probe_load_bank(const ps1_check_game *game)
{
    bool is_loaded = keyon_load_bank(game->audio, game->bank, game->bank_bytes) == KEYON_OK;
    ps1_probe_run(game, 30);
    return is_loaded;
}

void ps1_probe_run_frame(const ps1_check_game *game)
{
    keyon_tick(game->audio, platform_next_frame());
}

void ps1_probe_run(const ps1_check_game *game, uint32_t ms)
{
    // Frames bound the wait even if the clock has stopped.
    uint32_t start = ps1_check_clock();
    for (uint32_t frame = 0; frame < ms && ps1_probe_us_since(start) < 1000 * ms; frame++)
        ps1_probe_run_frame(game);
}

void ps1_probe_stop_all(const ps1_check_game *game)
{
    keyon_stop(game->audio, KEYON_BUS_MASTER, 0);
    ps1_probe_run(game, 60);
}
