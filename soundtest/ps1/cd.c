#include "ps1/cd.h"

#include "ps1/system.h"

// The first port selects which of four banks the other three write to.
#define CD_BANK PORT8(0x800)
#define CD_STATUS PORT8(0x800)
#define CD_COMMAND PORT8(0x801) // bank 0
#define CD_RESPONSE PORT8(0x801)
#define CD_PARAMETER PORT8(0x802)      // bank 0
#define CD_INTERRUPT_MASK PORT8(0x802) // bank 1
#define CD_REQUEST PORT8(0x803)        // bank 0
#define CD_INTERRUPT PORT8(0x803)      // bank 1
#define CD_BUS_DELAY PORT32(0x018)
#define COMMON_BUS_DELAY PORT32(0x020)
#define DMA_ADDRESS PORT32(0x0B0)
#define DMA_WORDS PORT32(0x0B4)
#define DMA_CONTROL PORT32(0x0B8)

enum {
    STATUS_HAS_RESPONSE = 1 << 5,
    STATUS_HAS_DATA = 1 << 6,
    REQUEST_DATA = 1 << 7,
    ALL_INTERRUPTS = 0x1F,
    DMA_RUNNING = 1 << 24,
    DMA_NOW = 1 << 28,

    DRIVE_IS_READING = 1 << 5,
    DRIVE_IS_PLAYING = 1 << 7,

    MODE_AUDIO = 1 << 0,
    MODE_PAUSE_AFTER_TRACK = 1 << 1,
    MODE_XA_FILTER = 1 << 3,
    MODE_HEADERS = 1 << 5, // without them a lost sector could not be told
    MODE_XA = 1 << 6,
    MODE_DOUBLE_SPEED = 1 << 7,
    MODE_FOR_AUDIO = MODE_AUDIO | MODE_PAUSE_AFTER_TRACK,
    MODE_FOR_DATA = MODE_DOUBLE_SPEED | MODE_HEADERS,
    MODE_FOR_XA = MODE_FOR_DATA | MODE_XA | MODE_XA_FILTER,

    COMMAND_STATUS = 0x01,
    COMMAND_LOCATE = 0x02,
    COMMAND_PLAY = 0x03,
    COMMAND_READ = 0x06,
    COMMAND_PAUSE = 0x09,
    COMMAND_DEMUTE = 0x0C,
    COMMAND_FILTER = 0x0D,
    COMMAND_MODE = 0x0E,
    COMMAND_POSITION = 0x11,
    COMMAND_READ_IN_REAL_TIME = 0x1B,

    LEAD_IN = 150, // sectors before sector 0
    SECTORS_PER_SECOND = 75,
    WHOLE_DISC = 80 * 60 * SECTORS_PER_SECOND,
    POLLS_PER_SECOND = 129,
    RESPONSE_PATIENCE = POLLS_PER_SECOND,
    SECTOR_PATIENCE = 5 * POLLS_PER_SECOND, // long enough to spin up and cross the disc
};

typedef enum answer { SECTOR_READY = 1, COMPLETE, ACCEPTED, TRACK_ENDED, ERROR } answer;

// Commands that are due, as bits. The lowest goes first.
enum {
    DO_STATUS = 1 << 0, // which also makes the drive forget that its lid was open
    DO_DEMUTE = 1 << 1,
    DO_PAUSE = 1 << 2,
    DO_MODE = 1 << 3,
    DO_FILTER = 1 << 4,
    DO_LOCATE = 1 << 5,
    DO_GO = 1 << 6,
    DO_POSITION = 1 << 7,
    DO_SEEK = DO_MODE | DO_LOCATE | DO_GO,
};

static struct drive {
    uint32_t due, sent;
    bool is_resting; // after an error, until the next poll
    uint32_t polls_since_command, polls_since_sector;

    uint32_t mode; // 0 when nothing is wanted
    uint32_t next, end;
    uint32_t file, channel;
    const cd_reader *reader;
    bool has_arrived; // the seek is over
    uint32_t position;
} drive;

static uint32_t to_bcd(uint32_t number)
{
    return number / 10 * 16 + number % 10;
}

static uint32_t sector_at(const uint8_t *time)
{
    uint32_t parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = time[i] / 16 * 10 + time[i] % 16;
    return (parts[0] * 60 + parts[1]) * SECTORS_PER_SECOND + parts[2] - LEAD_IN;
}

// Writes the step's parameters and returns its command.
static uint8_t prepare(uint32_t step)
{
    uint32_t time = drive.next + LEAD_IN, seconds = time / SECTORS_PER_SECOND;
    switch (step) {
    case DO_STATUS:
        return COMMAND_STATUS;
    case DO_DEMUTE:
        return COMMAND_DEMUTE;
    case DO_PAUSE:
        return COMMAND_PAUSE;
    case DO_MODE:
        CD_PARAMETER = drive.mode;
        return COMMAND_MODE;
    case DO_FILTER:
        CD_PARAMETER = drive.file;
        CD_PARAMETER = drive.channel;
        return COMMAND_FILTER;
    case DO_LOCATE:
        CD_PARAMETER = to_bcd(seconds / 60);
        CD_PARAMETER = to_bcd(seconds % 60);
        CD_PARAMETER = to_bcd(time % SECTORS_PER_SECOND);
        return COMMAND_LOCATE;
    case DO_GO:
        return drive.mode == MODE_FOR_AUDIO ? COMMAND_PLAY
               : drive.mode == MODE_FOR_XA  ? COMMAND_READ_IN_REAL_TIME
                                            : COMMAND_READ;
    default:
        return COMMAND_POSITION;
    }
}

static void send_next(void)
{
    if (drive.sent || drive.is_resting || !drive.due)
        return;
    drive.sent = drive.due & -drive.due;
    drive.due &= ~drive.sent;
    drive.polls_since_command = 0;
    CD_BANK = 0;
    CD_COMMAND = prepare(drive.sent);
}

static bool is_under_way(void)
{
    return drive.mode && !((drive.due | drive.sent) & DO_SEEK);
}

// Drops what was due for the last request.
static void plan(uint32_t steps)
{
    drive.due = (drive.due & (DO_STATUS | DO_DEMUTE | DO_FILTER)) | steps;
}

static void wind_down(void)
{
    if (drive.mode)
        plan(DO_PAUSE);
    drive.mode = 0;
}

static void finish_read(bool has_succeeded)
{
    drive.end = drive.next;
    if (!has_succeeded)
        wind_down();
    if (drive.reader->finished)
        drive.reader->finished(has_succeeded);
    if (drive.mode == MODE_FOR_DATA && drive.next == drive.end)
        wind_down();
}

// The CPU stands still until it is over.
static void take_words(uint32_t *to, uint32_t count)
{
    DMA_ADDRESS = (uintptr_t)to;
    DMA_WORDS = count;
    DMA_CONTROL = DMA_RUNNING | DMA_NOW;
    while (DMA_CONTROL & DMA_RUNNING) {
    }
    MEMORY_BARRIER();
}

static void take_sector(void)
{
    uint32_t header[3] = {0};
    while (!(CD_STATUS & STATUS_HAS_DATA)) {
    }
    take_words(header, 3);
    uint32_t sector = sector_at((const uint8_t *)header);
    bool is_read = drive.mode == MODE_FOR_DATA;
    if (is_read && sector > drive.next)
        plan(DO_SEEK);
    if (is_read ? sector != drive.next : sector < drive.next)
        return;

    uint32_t *place = drive.reader->place(sector);
    if (place)
        take_words(place, CD_SECTOR_BYTES / 4);
    drive.next = sector + 1;
    drive.polls_since_sector = 0;
    if (place)
        drive.reader->arrived(sector);
    if (is_read && drive.mode == MODE_FOR_DATA && drive.next == drive.end)
        finish_read(true);
}

static void on_accepted(const uint8_t *response)
{
    enum { ABSOLUTE_TIME = 5 };
    uint32_t step = drive.sent;
    if (step == DO_PAUSE)
        return; // it completes later
    drive.sent = 0;
    if (!is_under_way())
        return;
    if (step == DO_STATUS && (response[0] & (DRIVE_IS_READING | DRIVE_IS_PLAYING)))
        drive.has_arrived = true;
    if (step == DO_POSITION && drive.position != drive.end)
        drive.position = sector_at(response + ABSOLUTE_TIME);
}

// Everything is tried again from where it had got to. A read gives up in time; see on_poll().
static void recover(void)
{
    uint32_t again = drive.sent & (DO_DEMUTE | DO_PAUSE);
    if (drive.mode != MODE_FOR_DATA && drive.position > drive.next)
        drive.next = drive.position;
    plan(DO_STATUS | again | (drive.due & DO_PAUSE) | (drive.mode ? DO_SEEK | DO_FILTER : 0));
    drive.sent = 0;
    drive.has_arrived = false;
    drive.is_resting = true;
}

static void on_interrupt(void)
{
    uint8_t response[8] = {0};
    CD_BANK = 1;
    answer kind = CD_INTERRUPT & 7;
    for (uint32_t i = 0; i < sizeof response && (CD_STATUS & STATUS_HAS_RESPONSE); i++)
        response[i] = CD_RESPONSE;
    bool is_wanted = kind == SECTOR_READY && is_under_way() && drive.reader;
    if (is_wanted) {
        // Asked for before the acknowledgement, the data is surely this interrupt's.
        CD_BANK = 0;
        CD_REQUEST = 0;
        CD_REQUEST = REQUEST_DATA;
        CD_BANK = 1;
    }
    CD_INTERRUPT = ALL_INTERRUPTS;

    if (is_wanted)
        take_sector();
    else if (kind == ACCEPTED)
        on_accepted(response);
    else if (kind == COMPLETE && drive.sent == DO_PAUSE)
        drive.sent = 0;
    else if (kind == TRACK_ENDED && is_under_way())
        drive.position = drive.end;
    else if (kind == ERROR)
        recover();
    send_next();
}

static void on_poll(void)
{
    if (drive.sent && ++drive.polls_since_command > RESPONSE_PATIENCE)
        recover();
    drive.is_resting = false;
    if (drive.mode == MODE_FOR_DATA) {
        if (++drive.polls_since_sector > SECTOR_PATIENCE)
            finish_read(false);
    } else if (is_under_way()) {
        drive.due |= drive.has_arrived ? DO_POSITION : DO_STATUS;
    }
    send_next();
}

void cd_start(void)
{
    enum { FULL = 0x80, APPLY = 0x20 };
    CD_BUS_DELAY = 0x00020943; // as the BIOS sets them for its own reads
    COMMON_BUS_DELAY = 0x0000132C;
    CD_BANK = 1;
    CD_INTERRUPT = ALL_INTERRUPTS;
    CD_INTERRUPT_MASK = ALL_INTERRUPTS;
    // The drive's mixer: left to left, left to right, right to right, right to left.
    CD_BANK = 2;
    PORT8(0x802) = FULL;
    PORT8(0x803) = 0;
    CD_BANK = 3;
    PORT8(0x801) = FULL;
    PORT8(0x802) = 0;
    PORT8(0x803) = APPLY;

    drive.due = DO_STATUS | DO_DEMUTE;
    system_on_interrupt(INTERRUPT_CD, on_interrupt);
    system_on_clock(on_poll);
}

static void request(uint32_t mode, uint32_t sector, uint32_t count, const cd_reader *reader)
{
    uint32_t held = system_hold_interrupts();
    bool follows_on = mode == MODE_FOR_DATA && drive.mode == mode && drive.next == sector;
    if (!follows_on)
        plan(DO_SEEK);
    drive.mode = mode;
    drive.next = sector;
    drive.end = sector + count;
    drive.reader = reader;
    drive.has_arrived = false;
    drive.position = drive.polls_since_sector = 0;
    send_next();
    system_restore_interrupts(held);
}

void cd_read(uint32_t sector, uint32_t count, const cd_reader *reader)
{
    request(MODE_FOR_DATA, sector, count, reader);
}

void cd_play_xa(uint32_t sector, const cd_reader *reader)
{
    request(MODE_FOR_XA, sector, WHOLE_DISC, reader);
}

void cd_play_audio(uint32_t sector)
{
    request(MODE_FOR_AUDIO, sector, WHOLE_DISC, 0);
}

void cd_filter(uint32_t file, uint32_t channel)
{
    uint32_t held = system_hold_interrupts();
    drive.file = file;
    drive.channel = channel;
    drive.due |= DO_FILTER;
    send_next();
    system_restore_interrupts(held);
}

void cd_pause(void)
{
    uint32_t held = system_hold_interrupts();
    wind_down();
    send_next();
    system_restore_interrupts(held);
}

bool cd_is_at_rest(void)
{
    uint32_t held = system_hold_interrupts();
    bool is_at_rest = !drive.mode && !((drive.due | drive.sent) & DO_PAUSE);
    system_restore_interrupts(held);
    return is_at_rest;
}

uint32_t cd_position(void)
{
    MEMORY_BARRIER();
    return drive.position;
}
