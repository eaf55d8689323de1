#include "soundtest/ps1/game.h"

#include "common/bank_format.h"
#include "ps1/ps1.h"
#include "soundtest/ps1/card_file.h"
#include "soundtest/ps1/drive.h"
#include "soundtest/ps1/system.h"
#include "soundtest/ps1/video.h"

static keyon audio __attribute__((section(".noinit"))); // keyon_init() takes it as it finds it
static keyon_disc_player disc_player;
static soundtest test;
static uint32_t *free_memory;

static uint32_t free_words(void)
{
    return ((uintptr_t)bss_start - (uintptr_t)free_memory) / 4;
}

static uint32_t *take_words(uint32_t words)
{
    if (words > free_words())
        soundtest_fail("Main RAM", KEYON_ERROR_MEMORY);
    free_memory += words;
    return free_memory - words;
}

static uint32_t lock(void *context)
{
    (void)context;
    return system_hold_interrupts();
}

static void unlock(void *context, uint32_t held)
{
    (void)context;
    system_restore_interrupts(held);
}

static const payload_bank *bank_at(uint32_t bank)
{
    return PAYLOAD_ITEMS(payload_bank, test.payload, banks) + bank;
}

// Voices that the project leaves to the game, and the reverb with them, are the game's to silence.
static void silence_the_games_share(void)
{
    const char *bank = payload_text(test.payload, bank_at(0)->offset);
    const keyon_project *project = (const keyon_project *)(bank + sizeof(keyon_bank_header));
    uint32_t voices = KEYON_SPU_ALL_VOICES;
    for (uint32_t pool = 0; pool < KEYON_POOL_COUNT; pool++)
        voices &= ~(((1u << project->pools[pool].count) - 1) << project->pools[pool].first);
    if (!voices)
        return;
    keyon_ps1 *ps1 = keyon_ps1_of_client(keyon_client_of(&audio));
    keyon_ps1_park(ps1, voices);
    keyon_ps1_stop_reverb(ps1);
}

static keyon_result load_bank(scene_player *player, uint32_t bank)
{
    const payload_bank *file = bank_at(bank);
    if (file->size == file->file_size)
        return keyon_load_bank(player->audio, payload_text(test.payload, file->offset), file->size);
    return drive_load_bank(payload_text(test.payload, file->file_name), file->file_size,
                           soundtest_next_frame);
}

static void on_spu_interrupt(void)
{
    keyon_spu_interrupt(&audio);
}

static void on_dma_interrupt(void)
{
    keyon_dma_interrupt(&audio);
}

static void start_streams(uint32_t words)
{
    keyon_stream_config config = {
        .memory = take_words(words), .words = words, .uses_interrupts = true};
    keyon_result result = keyon_enable_streams(&audio, &config);
    if (result != KEYON_OK)
        soundtest_fail("Streams", result);
    system_on_interrupt(INTERRUPT_SPU, on_spu_interrupt);
    system_on_spu_dma(on_dma_interrupt);
}

static bool has_kind(keyon_kind kind)
{
    return test.payload->kinds >> kind & 1;
}

static bool needs_disc(void)
{
    for (uint32_t bank = 0; bank < test.payload->banks.count; bank++) {
        if (bank_at(bank)->size < bank_at(bank)->file_size)
            return true;
    }
    return has_kind(KEYON_KIND_STREAM) || has_kind(KEYON_KIND_DISC);
}

static void start_disc(void)
{
    if (has_kind(KEYON_KIND_DISC))
        keyon_enable_disc_audio(&audio, &disc_player);
    uint32_t kept = drive_start(&audio, &disc_player, free_memory, free_words());
    take_words(kept);
    if (!kept)
        test.notice = "No disc, so some sounds are missing.";
    test.each_frame = drive_update;
}

soundtest *game_start(void)
{
    system_start();
    video_start();
    test.payload = (const payload *)payload_start;
    test.player.audio = &audio;
    test.player.load_bank = load_bank;
    test.player.drive = DRIVE_FOR_SCENES;
    free_memory = (uint32_t *)(payload_start + test.payload->size);
    card_file_choose(payload_text(test.payload, test.payload->name));

    keyon_config config = {
        .table_words = payload_manifest(test.payload)->table_words, .lock = lock, .unlock = unlock};
    config.tables = take_words(config.table_words);
    keyon_result result = keyon_init(&audio, &config);
    if (result != KEYON_OK)
        soundtest_fail("The driver", result);
    if (test.payload->banks.count)
        silence_the_games_share();
    if (payload_manifest(test.payload)->stream_words)
        start_streams(payload_manifest(test.payload)->stream_words);
    if (needs_disc())
        start_disc();
    return &test;
}
