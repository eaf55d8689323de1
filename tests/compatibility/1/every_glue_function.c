/* Every call of the SDKs' glue, as the first release declared it. It must compile as it stands with
 * every later one; tests/sdks runs the calls. */
#include <keyon/kos.h>
#include <keyon/psn00b.h>

static keyon audio;
static keyon_disc_player player;
static uint32_t memory[KEYON_STREAM_WORDS(1, KEYON_LEAST_STREAM_MAIN_RAM)];

static uint32_t *place_block(uint32_t block)
{
    return block ? NULL : memory;
}

bool use_psn00b(const keyon_config *config)
{
    bool has_failed =
        keyon_psn00b_init(&audio, config) != KEYON_OK ||
        keyon_psn00b_enable_streams(&audio, memory, sizeof memory / 4) != KEYON_OK ||
        keyon_psn00b_enable_disc_audio(&audio, &player, place_block) != KEYON_OK ||
        keyon_psn00b_open_disc(&audio, "\\SOUND") == KEYON_ERROR_STORAGE ||
        keyon_psn00b_load_bank(&audio, "GAME.KYB") == KEYON_ERROR_NO_FILE ||
        keyon_psn00b_save_settings(&audio, "bu00:GAME", "Game") == KEYON_ERROR_STORAGE_FULL ||
        keyon_psn00b_load_settings(&audio, "bu00:GAME") != KEYON_OK;
    keyon_psn00b_shutdown(&audio);
    return !has_failed;
}

bool use_kos(const keyon_config *config)
{
    bool has_failed = keyon_kos_init(&audio, config) != KEYON_OK ||
                      keyon_kos_open_directory(&audio, "/cd") != KEYON_OK ||
                      keyon_kos_load_bank(&audio, "GAME.KYB") != KEYON_OK;
    keyon_kos_shutdown(&audio);
    return !has_failed;
}
