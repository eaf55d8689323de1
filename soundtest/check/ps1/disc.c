// Checks of the drive. They are not run unless the self-check's own disc is in it.
#include "soundtest/check/ps1/probe.h"

#include <keyon/stream.h>

enum { PATIENCE_MS = 6000 }; // long enough to spin up

static const char STREAM_FILE[] = "STREAM.KST", XA_FILE[] = "CHECK.XA";

static const keyon_drive *drive_of(const ps1_check_game *game)
{
    return keyon_client_of(game->audio)->drive.calls;
}

static bool find_file(const ps1_check_game *game, const char *name, uint32_t *sector)
{
    return drive_of(game)->find(drive_of(game)->context, name, sector);
}

static bool has_disc(const ps1_check_game *game)
{
    uint32_t sector;
    return find_file(game, STREAM_FILE, &sector) && find_file(game, XA_FILE, &sector);
}

// ---- Seeks ----

static keyon_drive_state await_drive(const keyon_drive *drive)
{
    uint32_t sectors;
    for (uint32_t ms = 0; ms < PATIENCE_MS; ms++) {
        keyon_drive_state state = drive->poll(drive->context, &sectors);
        if (state != KEYON_DRIVE_BUSY)
            return state;
        ps1_check_wait(1000);
    }
    return KEYON_DRIVE_BUSY;
}

static bool come_to_rest(const keyon_drive *drive)
{
    drive->pause(drive->context);
    return await_drive(drive) != KEYON_DRIVE_BUSY;
}

// XA plays at the speed of data, so the motor has no change to make. Its volume is still zero.
static bool move_head_into_xa(const keyon_drive *drive, uint32_t sector)
{
    bool has_arrived = false;
    if (!drive->play(drive->context, KEYON_DISC_XA, sector))
        return false;
    for (uint32_t ms = 0; ms < PATIENCE_MS && !has_arrived; ms++) {
        ps1_check_wait(1000);
        has_arrived = drive->position(drive->context, &sector);
    }
    return come_to_rest(drive) && has_arrived;
}

check_result ps1_check_seek(void *game)
{
    enum { MOST_MS = 500 };
    static const uint32_t PLACES[] = {4400, 0, 2200, 4400}; // in the XA file's 4,500 sectors
    static _Alignas(32) uint8_t buffer[KEYON_SECTOR_BYTES];
    const keyon_drive *drive = drive_of(game);
    uint32_t xa, stream, longest = 0;
    if (!find_file(game, XA_FILE, &xa) || !find_file(game, STREAM_FILE, &stream))
        return CHECK_SKIPPED;
    bool works = true;
    for (uint32_t i = 0; i < KEYON_COUNT_OF(PLACES) && works; i++) {
        works = move_head_into_xa(drive, xa + PLACES[i]);
        uint32_t start = ps1_check_clock();
        works = works && drive->read(drive->context, stream, 1, buffer) &&
                await_drive(drive) == KEYON_DRIVE_IDLE;
        uint32_t ms = ps1_probe_us_since(start) / 1000;
        longest = ms > longest ? ms : longest;
        works &= come_to_rest(drive);
    }
    return works ? check_measured(longest <= MOST_MS, longest) : check_verdict(false);
}

// ---- Sounds from the disc ----

enum { STEP_MS = 50 };

static keyon_handle play_softly(const ps1_check_game *game, uint32_t sound)
{
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.volume = KEYON_UNITY / 8;
    return keyon_play(game->audio, sound, &options);
}

static bool await_position(const ps1_check_game *game, keyon_handle sound, uint32_t position_ms)
{
    keyon_status status = {0};
    for (uint32_t ms = 0; ms < PATIENCE_MS && status.position_ms < position_ms; ms += STEP_MS) {
        ps1_probe_run(game, STEP_MS);
        keyon_get_status(game->audio, sound, &status);
    }
    return status.position_ms >= position_ms;
}

// Returns once the drive is at rest, since nothing ticks between checks.
static void stop_the_disc(const ps1_check_game *game)
{
    ps1_probe_stop_all(game);
    for (uint32_t ms = 0; ms < PATIENCE_MS && !keyon_take_drive(game->audio); ms += STEP_MS)
        ps1_probe_run(game, STEP_MS);
    keyon_return_drive(game->audio);
}

// It is longer than its buffers, so the drive has to stop and come back for more.
check_result ps1_check_stream(void *context)
{
    enum { NEAR_END_MS = 3800 };
    const ps1_check_game *game = context;
    if (!has_disc(game))
        return CHECK_SKIPPED;
    bool passes = ps1_probe_load_bank(game);
    keyon_counters before = ps1_probe_counters(game);
    keyon_handle stream = play_softly(game, PS1_CHECK_STREAM);
    passes = passes && await_position(game, stream, NEAR_END_MS);
    ps1_probe_run(game, 400);
    passes = passes && keyon_get_status(game->audio, stream, NULL) == KEYON_ENDED;
    keyon_counters after = ps1_probe_counters(game);
    stop_the_disc(game);
    return check_verdict(passes && after.underruns == before.underruns &&
                         after.hardware_timeouts == before.hardware_timeouts);
}

// The disc's tone is a square wave of a quarter of full scale, and eight periods fill the capture.
static bool captures_tone(const ps1_check_game *game, uint32_t address)
{
    enum { LEVEL = 8192, EDGES = 16 };
    ps1_capture capture;
    if (!ps1_probe_read(ps1_probe_driver(game), address, capture.words, sizeof capture))
        return false;
    int32_t sum = 0, edges = 0, sign = 1;
    for (uint32_t i = 0; i < CAPTURE_FRAMES; i++) {
        sum += (int32_t)ps1_probe_distance(capture.frames[i], 0);
        if (capture.frames[i] * sign < -LEVEL / 2) {
            sign = -sign;
            edges++;
        }
    }
    return ps1_probe_distance(sum / CAPTURE_FRAMES, LEVEL) < LEVEL / 5 &&
           ps1_probe_distance(edges, EDGES) <= 1;
}

static check_result check_disc_audio(const ps1_check_game *game, uint32_t sound)
{
    if (!has_disc(game))
        return CHECK_SKIPPED;
    bool passes = ps1_probe_load_bank(game) &&
                  await_position(game, play_softly(game, sound), 500) &&
                  captures_tone(game, CAPTURE_OF_CD) &&
                  captures_tone(game, CAPTURE_OF_CD + sizeof(ps1_capture));
    stop_the_disc(game);
    return check_verdict(passes);
}

check_result ps1_check_xa(void *game)
{
    return check_disc_audio(game, PS1_CHECK_XA);
}

check_result ps1_check_cd_audio(void *game)
{
    return check_disc_audio(game, PS1_CHECK_TRACK);
}
