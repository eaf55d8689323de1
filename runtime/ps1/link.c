// On the PlayStation the engine shares the game's CPU, and runs within keyon_tick().
#include "ps1/ps1.h"

_Static_assert(sizeof(keyon_ps1) <= KEYON_LINK_STATE_BYTES, "KEYON_STATE_BYTES is too small");

#define BLOCK_HEADER(filter, flags) ((filter) << 4 | (flags) << 8)

// First the parking block, which mutes a voice and holds it, as SDKs expect at this address. Then
// the run-out: with no data, filter 1 lets a loop's last sample sink to zero without a click.
static const uint32_t SILENT_BLOCKS[KEYON_BANK_UNIT_WORDS] = {
    [0] = BLOCK_HEADER(0, KEYON_SPU_FLAG_LOOP_START | KEYON_SPU_FLAG_END),
    [4] = BLOCK_HEADER(1, 0),
    [8] = BLOCK_HEADER(1, 0),
    [12] = BLOCK_HEADER(1, KEYON_SPU_FLAG_END),
};

static keyon_result open_link(keyon_client *client)
{
    keyon_ps1 *ps1 = keyon_ps1_of_client(client);
    keyon_zero(ps1, offsetof(keyon_ps1, engine));
    ps1->bus = client->config.link_context;
    keyon_engine_init(&ps1->engine, &KEYON_PS1_CHIP, client->config.tables);
    client->mailbox = &ps1->engine.mailbox;
    const keyon_config *config = &client->config;
    ps1->is_first_project = true;
    ps1->game_has_top_of_ram =
        config->sound_ram_bytes &&
        config->sound_ram_start + config->sound_ram_bytes < KEYON_SPU_RAM_BYTES;

    keyon_spu_write_checked(ps1, KEYON_SPU_TRANSFER_TYPE, KEYON_SPU_TRANSFER_NORMAL);
    keyon_spu_change_control(ps1, 0, KEYON_SPU_CONTROL_ENABLE | KEYON_SPU_CONTROL_UNMUTE);
    keyon_spu_write_checked(ps1, KEYON_SPU_MAIN_LEFT, KEYON_SPU_FULL_VOLUME);
    keyon_spu_write_checked(ps1, KEYON_SPU_MAIN_RIGHT, KEYON_SPU_FULL_VOLUME);
    return keyon_ps1_upload(client, KEYON_PS1_PARKING, SILENT_BLOCKS, sizeof SILENT_BLOCKS)
               ? KEYON_OK
               : KEYON_ERROR_HARDWARE;
}

static void close_link(keyon_client *client)
{
    keyon_ps1 *ps1 = keyon_ps1_of_client(client);
    keyon_ps1_park(ps1, ps1->owned);
    keyon_spu_write_owned(ps1, KEYON_SPU_REVERBERANT, 0);
    if (ps1->has_reverb)
        keyon_ps1_stop_reverb(ps1);
    // With no banks and no voices, later calls come to nothing.
    ps1->owned = 0;
    keyon_engine_init(&ps1->engine, &KEYON_PS1_CHIP, NULL);
    ps1->engine.mailbox.queue.written = ps1->engine.mailbox.queue.taken = client->queue_written;
    ps1->engine.mailbox.newest_handle = client->newest_handle;
}

// An idle engine is not ticked, but must still be told the time. Otherwise the steps of a fade
// would depend on which ticks it had skipped.
KEYON_INLINE void tell_time_asleep(keyon_ps1 *ps1, uint32_t tick_us)
{
    uint32_t asleep_us = (uint32_t)ps1->clock_us - tick_us - ps1->engine_clock_us;
    ps1->engine_clock_us = (uint32_t)ps1->clock_us;
    if (asleep_us)
        keyon_engine_advance_clock(&ps1->engine, asleep_us);
}

KEYON_OUT_OF_LINE static void tick_engine(keyon_client *client, uint32_t elapsed_us)
{
    keyon_ps1 *ps1 = keyon_ps1_of_client(client);
    uint32_t lock = keyon_lock(client);
    tell_time_asleep(ps1, elapsed_us);
    ps1->is_awake = keyon_engine_tick(&ps1->engine, elapsed_us);
    keyon_unlock(client, lock);
}

KEYON_INLINE void tick_link(keyon_client *client, uint32_t elapsed_us)
{
    keyon_ps1 *ps1 = keyon_ps1_of_client(client);
    ps1->clock_us += elapsed_us;
    if (ps1->is_awake)
        tick_engine(client, elapsed_us);
}

static bool sync_link(keyon_client *client)
{
    keyon_ps1 *ps1 = keyon_ps1_of_client(client);
    uint32_t lock = keyon_lock(client);
    keyon_ps1_fold_clock(ps1);
    tell_time_asleep(ps1, 0);
    uint32_t were_off = ps1->keyed_off;
    keyon_engine_run_commands(&ps1->engine);
    // The next tick may be a whole level's load away, and expects cut voices to be silent.
    if (ps1->keyed_off != were_off)
        keyon_spu_write_keys(ps1, KEYON_SPU_KEY_OFF, ps1->keyed_off);
    keyon_unlock(client, lock);
    return true;
}

static void read_words(keyon_client *client, uint32_t *to, const volatile void *from,
                       uint32_t count)
{
    (void)client;
    keyon_copy_words(to, (const uint32_t *)from, count);
}

static void write_words(keyon_client *client, volatile void *to, const uint32_t *from,
                        uint32_t count)
{
    keyon_copy_words((uint32_t *)to, from, count);
    keyon_ps1_of_client(client)->is_awake = true;
}

static void refresh_record(keyon_client *client, uint32_t record)
{
    keyon_ps1 *ps1 = keyon_ps1_of_client(client);
    const keyon_voice *voice = ps1->engine.instances[record].voices[0];
    if (ps1->refresh_streams)
        ps1->refresh_streams(client);
    if (voice && voice->progress && keyon_voice_is_started(voice))
        *voice->progress = keyon_ps1_progress(ps1, voice->index);
}

const keyon_link KEYON_PS1_LINK = {
    .target = KEYON_TARGET_PS1,
    .has_local_engine = true,
    .sample_words = KEYON_WORDS_OF(keyon_sample) + KEYON_WORDS_OF(keyon_ps1_sample),
    .sound_ram_start = KEYON_PS1_FIRST_FREE,
    .sound_ram_end = KEYON_SPU_RAM_BYTES,
    .open = open_link,
    .close = close_link,
    .tick = tick_link,
    .sync = sync_link,
    .check_chip = keyon_ps1_check_reverb,
    .read = read_words,
    .write = write_words,
    .refresh = refresh_record,
    .upload = keyon_ps1_upload,
};
