/* A game written against the first release, with the files that it built. It calls every function
 * of the runtime, and must compile and pass as it stands with every later one.
 * In the directory of one machine's files: every_function MACHINE SETTINGS */
#include <keyon/disc.h>
#include <keyon/song.h>
#include <keyon/stream.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stored.h"

#define CHECK(truth) check(truth, __LINE__)
#define OK(call) check((call) == KEYON_OK, __LINE__)

enum { FRAME_SAMPLES = 735, FRAME_US = 16667, DISC_SECTORS = 32, XA_SECTOR = 1000 };

static keyon audio;
static uint32_t tables[STORED_TABLE_WORDS], stream_memory[STORED_STREAM_WORDS];
static uint32_t file[32 * 1024];
static uint8_t disc[DISC_SECTORS][KEYON_SECTOR_BYTES];
static uint32_t sectors_read, head, xa_channel;
static bool is_playing;

static void check(bool truth, int line)
{
    if (!truth) {
        fprintf(stderr, "%s:%d: failed\n", __FILE__, line);
        exit(1);
    }
}

static size_t read_file(const char *name, void *buffer, size_t room)
{
    FILE *stream = fopen(name, "rb");
    CHECK(stream != NULL);
    size_t size = fread(buffer, 1, room, stream);
    fclose(stream);
    CHECK(size < room);
    return size;
}

/* Returns the pitch of what was heard in hertz, or 0 for silence. */
static int run(int frames)
{
    int rises = 0, level = 0;
    for (int frame = 0; frame < frames; frame++) {
        int16_t samples[FRAME_SAMPLES][2];
        keyon_tick(&audio, FRAME_US);
        keyon_render(&audio, samples[0], FRAME_SAMPLES);
        for (int i = 0; i < FRAME_SAMPLES; i++) {
            rises += level < 0 && samples[i][0] > 300;
            level = abs(samples[i][0]) > 300 ? samples[i][0] : level;
        }
    }
    return rises * 60 / frames;
}

static bool settles_at(int hertz)
{
    run(6);
    return abs(run(12) - hertz) <= 10;
}

static keyon_status status_of(keyon_handle handle)
{
    keyon_status status;
    keyon_get_status(&audio, handle, &status);
    return status;
}

static bool drive_find(void *context, const char *name, uint32_t *sector)
{
    (void)context;
    *sector = !strcmp(name, "THEME.KST")  ? 0
              : !strcmp(name, "CODA.KST") ? DISC_SECTORS / 2
                                          : XA_SECTOR;
    return true;
}

static bool drive_read(void *context, uint32_t sector, uint32_t count, void *buffer)
{
    (void)context;
    CHECK(sector + count <= DISC_SECTORS);
    memcpy(buffer, disc[sector], count * sizeof *disc);
    sectors_read = count;
    return true;
}

static keyon_drive_state drive_poll(void *context, uint32_t *sectors)
{
    (void)context;
    *sectors = sectors_read;
    return is_playing ? KEYON_DRIVE_BUSY : KEYON_DRIVE_IDLE;
}

static void drive_pause(void *context)
{
    (void)context;
    is_playing = false;
}

static bool drive_play(void *context, keyon_disc_audio kind, uint32_t sector)
{
    (void)context;
    head = sector;
    is_playing = kind == KEYON_DISC_XA;
    return true;
}

static void drive_filter(void *context, uint32_t xa_file, uint32_t channel)
{
    (void)context, (void)xa_file;
    xa_channel = channel;
}

static bool drive_position(void *context, uint32_t *sector)
{
    (void)context;
    *sector = head++;
    return true;
}

static void start(void)
{
    static const keyon_drive drive = {NULL,       100,          drive_find,
                                      drive_read, drive_poll,   drive_pause,
                                      drive_play, drive_filter, drive_position};
    static keyon_songs songs;
    keyon_config config = {.tables = tables, .table_words = STORED_TABLE_WORDS, .seed = 1};
    keyon_stream_config streams = {.memory = stream_memory, .words = STORED_STREAM_WORDS};
    OK(keyon_init(&audio, &config));
    keyon_set_drive(&audio, &drive);
    OK(keyon_enable_streams(&audio, &streams));
    OK(keyon_enable_songs(&audio, &songs));
    OK(keyon_load_bank(&audio, file, read_file(BANKFILE_STORED, file, sizeof file)));
    OK(keyon_seed(&audio, 2));
}

static void use_banks(void)
{
    CHECK(read_file(BANKFILE_LEVEL, file, sizeof file) == BANKBYTES_LEVEL);
    keyon_begin_bank(&audio);
    OK(keyon_feed_bank(&audio, file, 100));
    OK(keyon_feed_bank(&audio, (uint8_t *)file + 100, BANKBYTES_LEVEL - 100));
    OK(keyon_finish_bank(&audio));
    CHECK(keyon_bank_is_loaded(&audio, BANK_LEVEL));
    keyon_play(&audio, SND_ROAR, NULL);
    CHECK(settles_at(150));
    OK(keyon_unload_bank(&audio, BANK_LEVEL));

    keyon_handle missing = keyon_play(&audio, SND_ROAR, NULL);
    CHECK(settles_at(0) && status_of(missing).state == KEYON_REFUSED);
    keyon_counters counters;
    keyon_get_counters(&audio, &counters);
    CHECK(counters.missing_sounds == 1 && counters.voices_in_use == 0);
    CHECK(strlen(keyon_result_text(keyon_load_bank(&audio, "junk", 4))) > 0);
}

static void use_sounds(void)
{
    keyon_play(&audio, SND_BEEP, NULL);
    CHECK(settles_at(440) && settles_at(0));

    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.port = KEYON_PORT(0);
    options.priority = KEYON_PROTECTED;
    keyon_handle sound = keyon_play(&audio, SND_LOW, &options);
    OK(keyon_fade(&audio, sound, KEYON_PITCH, 1200, 50));
    CHECK(settles_at(400));
    OK(keyon_set(&audio, KEYON_PORT(0), KEYON_SPEED, 2 * KEYON_UNITY));
    CHECK(settles_at(800) && status_of(sound).properties[KEYON_PITCH] == 1200);
    OK(keyon_pause(&audio, sound));
    CHECK(settles_at(0) && status_of(sound).state == KEYON_PAUSED);
    OK(keyon_resume(&audio, sound));
    CHECK(settles_at(800));
    OK(keyon_reset_port(&audio, KEYON_PORT(0)));
    sound = keyon_play(&audio, SND_LOW, &options);
    CHECK(settles_at(200));
    OK(keyon_set_loops(&audio, sound, KEYON_LOOPS_REPLACE, 1));
    run(12);
    CHECK(status_of(sound).state == KEYON_ENDED);
}

static void use_ambience(void)
{
    OK(keyon_select_ambience(&audio, AMBIENCE_LOW, 0));
    CHECK(settles_at(200) && status_of(keyon_get_ambience_handle(&audio)).sound == SND_LOW);
    OK(keyon_step_ambience(&audio, 1, 50));
    CHECK(settles_at(300) && keyon_get_ambience(&audio) == AMBIENCE_HIGH);
    OK(keyon_tag_ambience(&audio, TAG_HOLIDAY, 50));
    CHECK(settles_at(500));
    OK(keyon_tag_ambience(&audio, KEYON_NO_TAG, 0));
    OK(keyon_toggle_ambience(&audio, 0));
    CHECK(settles_at(0));
}

static void use_settings(const char *stored)
{
    uint8_t defaults[KEYON_SETTINGS_BYTES];
    OK(keyon_save_settings(&audio, defaults));
    OK(keyon_load_settings(&audio, file, read_file(stored, file, sizeof file)));
    CHECK(settles_at(300) && keyon_get_bus_volume(&audio, BUS_MUSIC) == KEYON_UNITY / 4);
    CHECK(keyon_get_bus_muted(&audio, BUS_SPEECH) && !keyon_get_bus_muted(&audio, BUS_SFX));
    OK(keyon_set_bus_muted(&audio, KEYON_BUS_MASTER, true));
    CHECK(settles_at(0));
    OK(keyon_set_bus_volume(&audio, BUS_SFX, 0));
    OK(keyon_load_settings(&audio, defaults, sizeof defaults));
    CHECK(settles_at(0) && keyon_get_bus_volume(&audio, BUS_SFX) == KEYON_UNITY);
}

static void use_streams(void)
{
    read_file("THEME.KST", disc[0], sizeof disc / 2);
    read_file("CODA.KST", disc[DISC_SECTORS / 2], sizeof disc / 2);
    CHECK(keyon_get_drive_ms(&audio) == KEYON_UNLIMITED_MS);
    keyon_handle music = keyon_play(&audio, SND_THEME, NULL);
    run(30);
    keyon_service_drive(&audio);
    keyon_spu_interrupt(&audio);
    keyon_dma_interrupt(&audio);
    CHECK(keyon_get_drive_ms(&audio) > 500 && keyon_take_drive(&audio) && settles_at(600));
    keyon_return_drive(&audio);

    keyon_stream_status stream;
    CHECK(keyon_get_stream_status(&audio, music, &stream) && stream.buffered_ms > 0);
    OK(keyon_seek_ms(&audio, music, 500));
    run(12);
    CHECK(status_of(music).position_ms >= 490 && status_of(music).position_ms <= 710);
    OK(keyon_seek(&audio, music, 0));
    run(12);
    CHECK(status_of(music).position <= 1700);
    OK(keyon_queue_stream(&audio, music, SND_CODA));
    run(70);
    CHECK(settles_at(700) && status_of(music).sound == SND_CODA);
    OK(keyon_stop(&audio, music, 50));
    CHECK(settles_at(0));
}

static void feed_a_stream(void)
{
    enum { SAMPLES = 4000 };
    static int16_t square[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        square[i] = i % 10 < 5 ? 8000 : -8000;
    keyon_stream_source source = {KEYON_PCM16, 8000, 1, KEYON_BUS_MUSIC};
    keyon_handle fed = keyon_open_stream(&audio, &source, NULL);
    run(3);
    CHECK(keyon_get_stream_room(&audio, fed) >= 2 * SAMPLES);
    CHECK(keyon_feed_stream(&audio, fed, square, NULL, SAMPLES) == SAMPLES);
    CHECK(keyon_feed_stream_interleaved(&audio, fed, square, SAMPLES) == SAMPLES);
    OK(keyon_finish_stream(&audio, fed));
    CHECK(settles_at(800));
    run(60);
    CHECK(status_of(fed).state == KEYON_ENDED);
}

static void use_songs(void)
{
    keyon_handle first = keyon_play(&audio, SND_SONG, NULL);
    OK(keyon_fade_song_tempo(&audio, first, 2 * KEYON_UNITY, 0));
    OK(keyon_fade_song_track(&audio, first, 0, KEYON_UNITY / 2, 100));
    keyon_song_status song;
    CHECK(run(60) > 0 && keyon_get_song_status(&audio, first, &song) == KEYON_PLAYING);
    CHECK(song.beats >= 3 && song.pass == 1);
    keyon_handle second = keyon_switch_song(&audio, first, SND_SONG, KEYON_ON_BEAT, 0, NULL);
    run(30);
    CHECK(keyon_get_song_status(&audio, second, &song) == KEYON_PLAYING && song.bar == 1);
    OK(keyon_stop(&audio, KEYON_BUS_MASTER, 0));
}

static void use_disc_audio(void)
{
    static keyon_disc_player player;
    keyon_enable_disc_audio(&audio, &player);
    keyon_handle talk = keyon_play(&audio, SND_CALM, NULL);
    run(6);
    uint32_t calm_channel = xa_channel, block;
    CHECK(is_playing && status_of(talk).state == KEYON_PLAYING);
    OK(keyon_switch_track(&audio, talk, SND_EXCITED));
    run(6);
    CHECK(xa_channel != calm_channel && !keyon_get_xa_block(&player, head, &block));
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    start();
    use_banks();
    use_sounds();
    use_ambience();
    use_settings(argv[2]);
    use_streams();
    feed_a_stream();
    use_songs();
    if (strcmp(argv[1], "ps1") == 0)
        use_disc_audio();
    keyon_shutdown(&audio);
    return 0;
}
