// The Dreamcast's sound test.
#include "preview/dreamcast_disc.h"
#include "preview/drive.h"
#include "soundtest/common/soundtest.h"
#include "soundtest/dreamcast/system.h"

extern uint32_t payload_start[];

static keyon audio;
static soundtest test;
static machine_setup disc_setup;
static drive_model drive;
static uint32_t drive_clock;

static void run_drive(void)
{
    enum { CLOCKS = 125000, SAMPLES = 441 }; // 10 ms of each
    for (; system_clock() - drive_clock >= CLOCKS; drive_clock += CLOCKS) {
        for (uint32_t left = SAMPLES; left > 0;)
            left -= drive_model_advance(&drive, left);
    }
}

static void start_streams(const dreamcast_disc *disc, keyon_stream_config config)
{
    disc_setup.files = (const machine_file *)disc->files;
    drive_model_init(&drive, &audio, &disc_setup, DREAMCAST_DISC_SECTORS_PER_SECOND);
    drive_clock = system_clock();
    test.each_frame = run_drive;
    test.player.drive = drive_model_for_scenes(&drive);
    keyon_result result = config.words ? keyon_enable_streams(&audio, &config) : KEYON_OK;
    if (result != KEYON_OK)
        soundtest_fail("Streams", result);
}

int main(void)
{
    system_start();
    video_start();
    pad_start();
    test.payload = (const payload *)payload_start;
    test.player.audio = &audio;

    // The tool has left room for the tables and the streams' buffers.
    const preview_manifest *manifest = payload_manifest(test.payload);
    const dreamcast_disc *disc = (const dreamcast_disc *)(payload_start + test.payload->size / 4);
    uint32_t *tables = (uint32_t *)disc->free_memory;
    keyon_result result =
        keyon_init(&audio, &(keyon_config){.tables = tables, .table_words = manifest->table_words});
    if (result != KEYON_OK)
        soundtest_fail("The driver", result);
    start_streams(disc, (keyon_stream_config){.memory = tables + manifest->table_words,
                                              .words = manifest->stream_words});
    soundtest_run(&test);
}
