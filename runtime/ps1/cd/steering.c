#include "ps1/cd/steering.h"

#include "common/arithmetic.h"
#include "ps1/console/interrupts.h"

enum {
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
    RESPONSE_PATIENCE_US = 1000000,
    SECTOR_PATIENCE_US = 5000000, // long enough to spin up and cross the disc
    XA_ROUND_US = 75000,          // eight sectors at double speed, and a video frame
};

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
    bool is_resting; // after an error, until the next tick of the clock
    uint32_t us_since_command, us_since_sector;
    // The drive drops a data sector among XA if the answer to a command is waiting when it comes.
    // So while such sectors flow it is not asked for its position, which their headers give.
    uint32_t us_to_keep_quiet;

    uint8_t mode; // 0 when nothing is wanted
    uint32_t next, end;
    uint8_t filter[2]; // file and channel
    const keyon_cd_reader *reader;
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

static bool send(uint32_t step)
{
    uint32_t time = drive.next + LEAD_IN, seconds = time / SECTORS_PER_SECOND;
    const uint8_t place[] = {to_bcd(seconds / 60), to_bcd(seconds % 60),
                             to_bcd(time % SECTORS_PER_SECOND)};
    uint8_t go = drive.mode == MODE_FOR_AUDIO ? COMMAND_PLAY
                 : drive.mode == MODE_FOR_XA  ? COMMAND_READ_IN_REAL_TIME
                                              : COMMAND_READ;
    if (step == DO_MODE)
        return keyon_cd_send(COMMAND_MODE, &drive.mode, 1);
    if (step == DO_FILTER)
        return keyon_cd_send(COMMAND_FILTER, drive.filter, sizeof drive.filter);
    if (step == DO_LOCATE)
        return keyon_cd_send(COMMAND_LOCATE, place, sizeof place);
    return keyon_cd_send(step == DO_STATUS   ? COMMAND_STATUS
                         : step == DO_DEMUTE ? COMMAND_DEMUTE
                         : step == DO_PAUSE  ? COMMAND_PAUSE
                         : step == DO_GO     ? go
                                             : COMMAND_POSITION,
                         NULL, 0);
}

// A command that the drive cannot take now stays due until the next answer or tick of the clock.
static void send_next(void)
{
    uint32_t step = drive.due & -drive.due;
    if (drive.sent || drive.is_resting || !step || !send(step))
        return;
    drive.sent = step;
    drive.due &= ~step;
    drive.us_since_command = 0;
}

static bool is_under_way(void)
{
    return drive.mode && !((drive.due | drive.sent) & DO_SEEK);
}

// Drops what was due for the last request.
static void plan(uint32_t steps)
{
    drive.due = (drive.due & DO_STATUS) | steps;
}

static uint32_t steps_to_start(void)
{
    return DO_SEEK | (drive.mode == MODE_FOR_DATA ? 0 : DO_DEMUTE) |
           (drive.mode == MODE_FOR_XA ? DO_FILTER : 0);
}

static void wind_down(void)
{
    if (drive.mode) {
        plan(DO_PAUSE);
        drive.us_since_sector = 0;
    }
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

static void take_sector(void)
{
    uint32_t header[3] = {0};
    // A sector that does not come is as one that the drive dropped: the next shows the gap.
    if (!keyon_cd_take_words(header, 3))
        return;
    uint32_t sector = sector_at((const uint8_t *)header);
    bool is_read = drive.mode == MODE_FOR_DATA;
    if (is_read && sector > drive.next)
        plan(DO_SEEK);
    if (is_read ? sector != drive.next : sector < drive.next)
        return;

    uint32_t *place = drive.reader->place(sector);
    if (place && !keyon_cd_take_words(place, KEYON_SECTOR_WORDS))
        return;
    if (place && !is_read) {
        drive.position = sector;
        drive.us_to_keep_quiet = XA_ROUND_US;
    }
    drive.next = sector + 1;
    drive.us_since_sector = 0;
    if (place && drive.reader->arrived)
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

// Everything is tried again from where it had got to. A read gives up in time; see the clock.
static void recover(void)
{
    if (drive.mode != MODE_FOR_DATA && drive.position > drive.next)
        drive.next = drive.position;
    plan(DO_STATUS | ((drive.sent | drive.due) & DO_PAUSE) | (drive.mode ? steps_to_start() : 0));
    drive.sent = 0;
    drive.has_arrived = false;
    drive.is_resting = true;
}

void keyon_cd_on_interrupt(void)
{
    keyon_cd_answer answer = keyon_cd_peek_answer();
    if (!answer)
        return;
    uint8_t response[KEYON_CD_RESPONSE_BYTES];
    bool wants_sector = answer == KEYON_CD_SECTOR_READY && is_under_way() && drive.reader;
    keyon_cd_take_answer(response, wants_sector);
    if (wants_sector)
        take_sector();
    else if (answer == KEYON_CD_ACCEPTED)
        on_accepted(response);
    else if (answer == KEYON_CD_COMPLETE && drive.sent == DO_PAUSE)
        drive.sent = 0;
    else if (answer == KEYON_CD_TRACK_ENDED && is_under_way())
        drive.position = drive.end;
    else if (answer == KEYON_CD_ERROR)
        keyon_cd_on_error();
    send_next();
}

void keyon_cd_on_error(void)
{
    if (!keyon_cd_is_at_rest())
        recover();
}

void keyon_cd_on_clock(uint32_t elapsed_us)
{
    drive.us_since_command += elapsed_us;
    drive.us_since_sector += elapsed_us;
    if (drive.sent && drive.us_since_command > RESPONSE_PATIENCE_US)
        recover();
    drive.is_resting = false;
    drive.us_to_keep_quiet -= keyon_min(drive.us_to_keep_quiet, elapsed_us);
    bool is_overdue = drive.us_since_sector > SECTOR_PATIENCE_US;
    if (drive.mode == MODE_FOR_DATA) {
        if (is_overdue)
            finish_read(false);
    } else if (!drive.mode) {
        // With no disc a pause never succeeds, and the game is waiting for the drive.
        if (is_overdue)
            drive.due = drive.sent = 0;
    } else if (is_under_way() && !drive.us_to_keep_quiet) {
        drive.due |= drive.has_arrived ? DO_POSITION : DO_STATUS;
    }
    send_next();
}

static void request(uint8_t mode, uint32_t sector, uint32_t count, const keyon_cd_reader *reader)
{
    uint32_t held = keyon_hold_interrupts();
    bool follows_on = mode == MODE_FOR_DATA && drive.mode == mode && drive.next == sector;
    drive.mode = mode;
    if (!follows_on)
        plan(steps_to_start());
    drive.next = sector;
    drive.end = sector + count;
    drive.reader = reader;
    drive.has_arrived = false;
    drive.position = drive.us_since_sector = drive.us_to_keep_quiet = 0;
    send_next();
    keyon_restore_interrupts(held);
}

void keyon_cd_read(uint32_t sector, uint32_t count, const keyon_cd_reader *reader)
{
    request(MODE_FOR_DATA, sector, count, reader);
}

void keyon_cd_play(keyon_disc_audio kind, uint32_t sector, const keyon_cd_reader *reader)
{
    if (kind == KEYON_DISC_XA)
        request(MODE_FOR_XA, sector, WHOLE_DISC, reader);
    else
        request(MODE_FOR_AUDIO, sector, WHOLE_DISC, 0);
}

void keyon_cd_filter(void *context, uint32_t file, uint32_t channel)
{
    (void)context;
    uint32_t held = keyon_hold_interrupts();
    drive.filter[0] = file;
    drive.filter[1] = channel;
    if (drive.mode == MODE_FOR_XA)
        drive.due |= DO_FILTER;
    send_next();
    keyon_restore_interrupts(held);
}

void keyon_cd_pause(void)
{
    uint32_t held = keyon_hold_interrupts();
    wind_down();
    send_next();
    keyon_restore_interrupts(held);
}

bool keyon_cd_is_at_rest(void)
{
    uint32_t held = keyon_hold_interrupts();
    bool is_at_rest = !drive.mode && !drive.due && !drive.sent;
    keyon_restore_interrupts(held);
    return is_at_rest;
}

bool keyon_cd_position(void *context, uint32_t *sector)
{
    (void)context;
    *sector = *(volatile uint32_t *)&drive.position;
    return *sector != 0;
}
