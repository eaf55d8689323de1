// The Dreamcast's sound test.
#include "common/soundtest.h"
#include "dreamcast/system.h"

extern uint32_t payload_start[]; // the tool leaves room after it for the tables

static keyon audio;
static soundtest test;

int main(void)
{
    system_start();
    video_start();
    pad_start();
    test.payload = (const payload *)payload_start;
    test.player.audio = &audio;

    keyon_config config = {.tables = payload_start + test.payload->size / 4,
                           .table_words = payload_manifest(test.payload)->table_words};
    keyon_result result = keyon_init(&audio, &config);
    if (result != KEYON_OK)
        soundtest_fail("The driver", result);
    soundtest_run(&test);
}
