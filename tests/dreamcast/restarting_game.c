// Plays its first sound beside a 1 kHz stream that it feeds, shuts the driver down for a while, and
// then starts it again for its second sound.
#include "soundtest/dreamcast/system.h"

#include <keyon/stream.h>

enum { TABLE_WORDS = 4096, STREAM_WORDS = KEYON_STREAM_WORDS(1, 64 * 1024) };
enum { FRAME_US = 20000, FRAME_CLOCKS = 250000, FRAMES = 30, PERIOD = 8 };

extern const uint8_t bank[], bank_end[];

static keyon audio;

static void start(uint32_t sound)
{
    static uint32_t tables[TABLE_WORDS], memory[STREAM_WORDS];
    keyon_init(&audio, &(keyon_config){.tables = tables, .table_words = TABLE_WORDS});
    keyon_enable_streams(&audio, &(keyon_stream_config){.memory = memory, .words = STREAM_WORDS});
    keyon_load_bank(&audio, bank, bank_end - bank);
    keyon_play(&audio, sound, NULL);
}

static void wait_frames(uint32_t frames)
{
    for (uint32_t from = system_clock(); system_clock() - from < frames * FRAME_CLOCKS;) {
    }
}

static void feed_a_tone(void)
{
    static const int16_t sine[PERIOD] = {0, 1131, 1600, 1131, 0, -1131, -1600, -1131};
    keyon_stream_source source = {KEYON_PCM16, 1000 * PERIOD, 2, KEYON_BUS_MUSIC};
    keyon_handle stream = keyon_open_stream(&audio, &source, NULL);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        for (uint32_t i = 0; i < 100 && keyon_get_stream_room(&audio, stream) >= PERIOD; i++)
            keyon_feed_stream(&audio, stream, sine, sine, PERIOD);
        keyon_tick(&audio, FRAME_US);
        wait_frames(1);
    }
}

int main(void)
{
    system_start();
    start(1);
    feed_a_tone();
    keyon_shutdown(&audio);
    wait_frames(FRAMES);
    start(2);
    for (;;)
        wait_frames(1);
}
