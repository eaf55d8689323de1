#include "support/hosted_dreamcast.h"

#include "dreamcast/link.h"

static uint32_t read_register(keyon_aica_bus *bus, uint32_t offset)
{
    return aica_chip_read(&((hosted_dreamcast *)bus)->chip, offset);
}

static void write_register(keyon_aica_bus *bus, uint32_t offset, uint32_t value)
{
    hosted_dreamcast *board = (hosted_dreamcast *)bus;
    if (board->trace.write)
        board->trace.write(board->trace.context, 0, 0, KEYON_AICA_ARM_REGISTERS + offset, value);
    aica_chip_write(&board->chip, offset, value);
}

static void write_register_byte(keyon_aica_bus *bus, uint32_t offset, uint32_t value)
{
    write_register(bus, offset & ~3u, value << 8 * (offset & 3));
}

void hosted_dreamcast_reset(hosted_dreamcast *board)
{
    keyon_zero(board, offsetof(hosted_dreamcast, chip));
    board->bus = (keyon_aica_bus){read_register, write_register, write_register_byte,
                                  (uint32_t *)board->chip.ram};
    aica_chip_reset(&board->chip, AICA_AS_CONSOLE);
}

void hosted_dreamcast_render(hosted_dreamcast *board, int16_t *samples, uint32_t frames)
{
    while (frames > 0) {
        if (board->frames_to_tick == 0) {
            keyon_aica_header *header = keyon_aica_header_of(&board->driver);
            header->ticks_due++;
            keyon_aica_tick(&board->driver, 1);
            header->ticks_done = header->ticks_due;
            board->frames_to_tick = KEYON_AICA_FRAMES_PER_TICK;
        }
        uint32_t run = keyon_min(frames, board->frames_to_tick);
        aica_chip_render(&board->chip, samples, run);
        samples += 2 * (size_t)run;
        board->frames_to_tick -= run;
        frames -= run;
    }
}

static hosted_dreamcast *board_of(const keyon_client *client)
{
    return client->config.link_context;
}

static void start_driver(keyon_client *client)
{
    hosted_dreamcast *board = board_of(client);
    keyon_zero(&board->driver, sizeof board->driver);
    keyon_aica_init(&board->driver, &board->bus);
    client->mailbox = &board->driver.engine.mailbox;
}

static keyon_result open_link(keyon_client *client)
{
    client->config.table_words = keyon_min(client->config.table_words, KEYON_AICA_MOST_TABLE_WORDS);
    start_driver(client);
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

// As in a tick, the chip is given time to take the keys.
static bool sync_link(keyon_client *client)
{
    hosted_dreamcast *board = board_of(client);
    int16_t unheard[KEYON_AICA_KEY_CLOCKS / AICA_CLOCKS_PER_FRAME][2];
    keyon_engine_run_commands(&board->driver.engine);
    keyon_aica_commit_keys(&board->driver);
    aica_chip_render(&board->chip, unheard[0], KEYON_COUNT_OF(unheard));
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
    (void)client;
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

const keyon_link HOSTED_DREAMCAST_LINK = {
    .target = KEYON_TARGET_DREAMCAST,
    .sample_words = KEYON_AICA_SAMPLE_WORDS,
    .sound_ram_start = KEYON_AICA_TABLES,
    .sound_ram_end = AICA_RAM_BYTES,
    .open = open_link,
    .close = close_link,
    .tick = tick_link,
    .sync = sync_link,
    .check_chip = keyon_aica_check_project,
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

static void send_piece(keyon_streams *streams, const keyon_stream_piece *piece)
{
    KEYON_DREAMCAST_STREAM_LINK.send(streams, piece);
}

const keyon_stream_link HOSTED_DREAMCAST_STREAM_LINK = {
    .formats = KEYON_AICA_STREAM_FORMATS,
    .tail_bytes = KEYON_CHUNK_BYTES,
    .open = find_shared,
    .send = send_piece,
};
