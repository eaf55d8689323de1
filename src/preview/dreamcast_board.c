#include "preview/dreamcast_board.h"

enum { ARM_CYCLES_PER_FRAME = 64, FRAMES_IN_FIVE_TICKS = 882 };

static uint32_t read_register(keyon_aica_bus *bus, uint32_t offset)
{
    return aica_chip_read(&((dreamcast_board *)bus)->chip, offset);
}

static void write_register(keyon_aica_bus *bus, uint32_t offset, uint32_t value)
{
    dreamcast_board *board = (dreamcast_board *)bus;
    // The driver runs on the host and takes no time, so a write's cycle is that of its frame.
    if (board->trace.write && offset != AICA_MONITOR_SELECT)
        board->trace.write(board->trace.context, board->frame,
                           (uint64_t)board->frame * ARM_CYCLES_PER_FRAME,
                           KEYON_AICA_ARM_REGISTERS + offset, value);
    aica_chip_write(&board->chip, offset, value);
}

void dreamcast_board_reset(dreamcast_board *board, aica_behaviour behaviour)
{
    keyon_zero(board, offsetof(dreamcast_board, chip));
    board->bus = (keyon_aica_bus){read_register, write_register, (uint32_t *)board->chip.ram};
    aica_chip_reset(&board->chip, behaviour);
}

// What the ARM's interrupt does.
static void reload_timer(dreamcast_board *board)
{
    board->tick_fraction += FRAMES_IN_FIVE_TICKS;
    aica_chip_write(&board->chip, AICA_TIMER_A,
                    AICA_TIMER_COUNT_MASK + 1 - board->tick_fraction / 5);
    aica_chip_write(&board->chip, AICA_ARM_INTERRUPT_CLEAR, AICA_INTERRUPT_TIMER_A);
    board->tick_fraction %= 5;
}

// The driver takes no time here, so its cost on the ARM is estimated. The figures are fitted to the
// benchmark's idle tick and its long ADPCM and PCM16 sounds.
static bool rings_outlast_tick(const keyon_aica *driver)
{
    enum { IDLE_CYCLES = 325, CYCLES_PER_RING = 115, CYCLES_PER_FIVE_WORDS = 34 };
    enum { TICK_FRAMES = FRAMES_IN_FIVE_TICKS / 5 };
    uint32_t cycles = IDLE_CYCLES;
    for (uint32_t slot = 0; slot < driver->watched_count; slot++) {
        const keyon_aica_channel *channel = driver->watched[slot];
        if (!channel->feeder.ring || channel->is_held)
            continue;
        uint32_t frames = TICK_FRAMES * channel->voice->rate >> KEYON_RATE_BITS;
        cycles +=
            CYCLES_PER_RING + (frames >> channel->feeder.word_shift) * CYCLES_PER_FIVE_WORDS / 5;
    }
    return cycles > TICK_FRAMES * ARM_CYCLES_PER_FRAME;
}

void dreamcast_board_render(dreamcast_board *board, int16_t *samples, uint32_t frames)
{
    while (frames > 0) {
        if (aica_chip_frames_to_interrupt(&board->chip) == 0) {
            reload_timer(board);
            keyon_aica_tick(&board->driver, 1);
            board->overloads += rings_outlast_tick(&board->driver);
        }
        uint32_t run = keyon_min(frames, aica_chip_frames_to_interrupt(&board->chip));
        aica_chip_render(&board->chip, samples, run);
        samples += 2 * (size_t)run;
        board->frame += run;
        frames -= run;
    }
}

static dreamcast_board *board_of(const keyon_client *client)
{
    return client->config.link_context;
}

static void start_driver(keyon_client *client)
{
    dreamcast_board *board = board_of(client);
    for (uint32_t i = 0; i < AICA_CHANNELS; i++) {
        aica_chip_write(&board->chip, i * AICA_CHANNEL_STRIDE + 4 * AICA_ENVELOPE_RELEASE,
                        AICA_RATE_FASTEST);
        aica_chip_write(&board->chip, i * AICA_CHANNEL_STRIDE, AICA_KEY_COMMIT);
    }
    keyon_zero(&board->driver, sizeof board->driver);
    keyon_aica_init(&board->driver, &board->bus);
    client->mailbox = &board->driver.engine.mailbox;
}

static keyon_result open_link(keyon_client *client)
{
    aica_chip *chip = &board_of(client)->chip;
    client->config.table_words = keyon_min(client->config.table_words, KEYON_AICA_MOST_TABLE_WORDS);
    start_driver(client);
    // The first tick comes at once, so that what a scene starts with is heard from its first frame.
    aica_chip_write(chip, AICA_ARM_INTERRUPT_ENABLE, AICA_INTERRUPT_TIMER_A);
    chip->common[(AICA_ARM_INTERRUPT_PENDING - AICA_RETURNS) / 4] = AICA_INTERRUPT_TIMER_A;
    return KEYON_OK;
}

// With no banks, later calls come to nothing.
static void close_link(keyon_client *client)
{
    start_driver(client);
    client->mailbox->queue.written = client->mailbox->queue.taken = client->queue_written;
    client->mailbox->newest_handle = client->newest_handle;
}

// The ARM keeps its own time.
static void tick_link(keyon_client *client, uint32_t elapsed_us)
{
    (void)client, (void)elapsed_us;
}

static bool sync_link(keyon_client *client)
{
    keyon_engine_run_commands(&board_of(client)->driver.engine);
    return true;
}

static void read_words(keyon_client *client, uint32_t *to, const volatile void *from,
                       uint32_t count)
{
    board_of(client)->bus_words += count;
    keyon_copy_words(to, (const uint32_t *)from, count);
}

static void write_words(keyon_client *client, volatile void *to, const uint32_t *from,
                        uint32_t count)
{
    board_of(client)->bus_words += count;
    keyon_copy_words((uint32_t *)to, from, count);
}

static bool upload(keyon_client *client, uint32_t address, const uint32_t *data, uint32_t bytes)
{
    keyon_copy_words(keyon_aica_bus_ram(&board_of(client)->bus, address), data, bytes / 4);
    return true;
}

static void share_tables(keyon_client *client, uint32_t offset, uint32_t count)
{
    upload(client, KEYON_AICA_TABLES + 4 * offset, client->config.tables + offset, 4 * count);
}

const keyon_link DREAMCAST_BOARD_LINK = {
    .target = KEYON_TARGET_DREAMCAST,
    .sample_words = KEYON_AICA_SAMPLE_WORDS,
    .sound_ram_start = KEYON_AICA_TABLES,
    .sound_ram_end = AICA_RAM_BYTES,
    .open = open_link,
    .close = close_link,
    .tick = tick_link,
    .sync = sync_link,
    .read = read_words,
    .write = write_words,
    .share_tables = share_tables,
    .upload = upload,
};

static keyon_stream_shared *find_shared(keyon_client *client, keyon_streams *streams)
{
    (void)streams;
    return board_of(client)->driver.streams.shared;
}

const keyon_stream_link DREAMCAST_BOARD_STREAM_LINK = {
    .formats = KEYON_AICA_STREAM_FORMATS,
    .tail_bytes = KEYON_CHUNK_BYTES,
    .open = find_shared,
};
