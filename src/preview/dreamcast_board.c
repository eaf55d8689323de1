#include "preview/dreamcast_board.h"

#include "dreamcast/bus.h"

enum {
    READING_FRAMES = 32, // between the meter's readings; it divides a block
    READING_CLOCKS = READING_FRAMES * AICA_CLOCKS_PER_FRAME,
    BLOCK_CLOCKS = ARM7_SYSTEM_BLOCK * AICA_CLOCKS_PER_FRAME,
    PAUSE_CLOCKS = 600,
    READ_CLOCKS = 40,
    WRITE_CLOCKS = 12,
    LEAST_UPLOAD_WORDS = 16, // longer than a command
    ADDRESS_BITS = 0x00FFFFFF,
};

// ---- Time ----

static uint32_t frame_at(const dreamcast_board *board, uint64_t clock)
{
    return board->has_begun ? (uint32_t)(clock / AICA_CLOCKS_PER_FRAME - board->first_frame) : 0;
}

// Renders the frames so far into `kept`. That is a whole number of blocks, so none wraps round.
static void keep_frames(dreamcast_board *board)
{
    arm7_system *system = &board->system;
    arm7_system_render(system, board->kept[system->frame % DREAMCAST_BOARD_KEPT_FRAMES]);
    if (system->frame - board->heard > DREAMCAST_BOARD_KEPT_FRAMES)
        board->heard = system->frame - DREAMCAST_BOARD_KEPT_FRAMES;
}

static void read_meter(dreamcast_board *board)
{
    const keyon_aica_header *header = dreamcast_board_header(board);
    if (!board->has_begun || header->mailbox >= KEYON_AICA_TABLES)
        return;
    const keyon_mailbox *mailbox = (const void *)(board->system.chip.ram + header->mailbox);
    load_meter_read(&board->meter, header, mailbox->counters.overloads,
                    frame_at(board, board->system.clock));
}

static void run_until(dreamcast_board *board, uint64_t clock)
{
    arm7_system *system = &board->system;
    while (system->clock < clock) {
        uint64_t next = system->clock - system->clock % READING_CLOCKS + READING_CLOCKS;
        arm7_system_run(system, next < clock ? next : clock);
        if (system->clock == next)
            read_meter(board);
        if (system->clock % BLOCK_CLOCKS == 0)
            keep_frames(board);
    }
}

void dreamcast_board_wait(dreamcast_board *board, uint32_t clocks)
{
    run_until(board, board->system.clock + clocks);
}

void dreamcast_board_render(dreamcast_board *board, int16_t *samples, uint32_t frames)
{
    while (frames > 0) {
        uint32_t place = board->heard % DREAMCAST_BOARD_KEPT_FRAMES;
        uint32_t run = keyon_min(frames, ARM7_SYSTEM_BLOCK - place % ARM7_SYSTEM_BLOCK);
        run_until(board, (board->heard + run) * AICA_CLOCKS_PER_FRAME);
        if (board->system.frame < board->heard + run)
            keep_frames(board);
        __builtin_memcpy(samples, board->kept[place], run * sizeof board->kept[0]);
        board->heard += run;
        samples += 2 * (size_t)run;
        frames -= run;
    }
}

void dreamcast_board_begin(dreamcast_board *board)
{
    enum { MOST_TICKS = 100, FRAMES_AFTER_DUE = 174 };
    const keyon_aica_header *header = dreamcast_board_header(board);
    arm7_system *system = &board->system;
    system->sh4_writes_until = 0; // a game would have waited for its uploads
    run_until(board, (system->clock / AICA_CLOCKS_PER_FRAME + 1) * AICA_CLOCKS_PER_FRAME);
    for (uint32_t tick = 0; tick < MOST_TICKS; tick++) {
        uint32_t due = header->ticks_due;
        for (uint32_t i = 0; i < 2 * FRAMES_AFTER_DUE && header->ticks_due == due; i++)
            dreamcast_board_wait(board, AICA_CLOCKS_PER_FRAME);
        dreamcast_board_wait(board, FRAMES_AFTER_DUE * AICA_CLOCKS_PER_FRAME);
        if (header->ticks_done == due + 1)
            break;
    }
    keep_frames(board);
    board->first_frame = board->heard = system->frame;
    board->has_begun = true;
    board->meter = (load_meter){0};
}

// ---- The G2 bus ----

static bool is_sound_ram(uint32_t address)
{
    return (address & ADDRESS_BITS) >= (KEYON_G2_SOUND_RAM & ADDRESS_BITS);
}

static bool read_words(keyon_sh4_bus *bus, uint32_t *to, uint32_t address, uint32_t count)
{
    dreamcast_board *board = (dreamcast_board *)bus;
    board->bus_words += count;
    for (; count; count--, address += 4)
        *to++ = is_sound_ram(address) ? board->system.cpu.bus.ram[address % AICA_RAM_BYTES / 4]
                                      : arm7_system_read(&board->system, address & 0xFFFF);
    return true;
}

static bool write_words(keyon_sh4_bus *bus, uint32_t address, const uint32_t *from, uint32_t count)
{
    dreamcast_board *board = (dreamcast_board *)bus;
    board->bus_words += count;
    if (is_sound_ram(address)) {
        if (board->has_begun && count >= LEAST_UPLOAD_WORDS) // wait for the previous upload
            run_until(board, board->system.sh4_writes_until * ARM7_CLOCKS_PER_STEP);
        arm7_system_upload(&board->system, address % AICA_RAM_BYTES, from, count);
        return true;
    }
    for (; count; count--, address += 4)
        arm7_system_write(&board->system, address & 0xFFFF, *from++);
    return true;
}

static void pause_briefly(keyon_sh4_bus *bus)
{
    dreamcast_board_wait((dreamcast_board *)bus, PAUSE_CLOCKS);
}

uint32_t dreamcast_board_read(dreamcast_board *board, uint32_t g2_address)
{
    uint32_t value;
    read_words(&board->bus, &value, g2_address, 1);
    dreamcast_board_wait(board, READ_CLOCKS);
    return value;
}

void dreamcast_board_write(dreamcast_board *board, uint32_t g2_address, uint32_t value)
{
    write_words(&board->bus, g2_address, &value, 1);
    dreamcast_board_wait(board, WRITE_CLOCKS);
}

// ---- Watching the ARM ----

static void trace(const dreamcast_board *board, uint64_t clock, uint32_t address, uint32_t value)
{
    if (board->trace.write)
        board->trace.write(board->trace.context, frame_at(board, clock), clock, address, value);
}

// The trace shows each tick by its write to the timer. It leaves out the writes to the other
// interrupt registers and to the monitor, which would swamp it.
static void note_write(void *context, uint64_t clock, uint32_t offset, uint32_t value)
{
    if (offset != AICA_MONITOR_SELECT && (offset <= AICA_TIMER_A || offset > AICA_ARM_FIQ_RELEASE))
        trace(context, clock, KEYON_AICA_ARM_REGISTERS + offset, value);
}

static void note_idle(void *context, uint64_t clock)
{
    dreamcast_board *board = context;
    uint32_t done = dreamcast_board_header(board)->ticks_done;
    if (done != board->idle_after)
        trace(board, clock, KEYON_AICA_HEADER + offsetof(keyon_aica_header, ticks_done), done);
    board->idle_after = done;
    load_meter_idle(&board->meter, frame_at(board, clock));
}

void dreamcast_board_reset(dreamcast_board *board, aica_behaviour behaviour)
{
    __builtin_memset(board, 0, offsetof(dreamcast_board, system));
    board->bus = (keyon_sh4_bus){read_words, write_words, pause_briefly};
    arm7_system_reset(&board->system, behaviour);
    board->system.observer = (arm7_observer){note_write, note_idle, board};
}
