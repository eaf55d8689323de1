// Castaway on a bare Dreamcast, with the sound test's screen and pad in place of an SDK.
#include "../game.h"
#include "soundtest/common/platform.h"
#include "soundtest/dreamcast/system.h"

extern const uint8_t bank[], bank_end[];

int main(void)
{
    static keyon audio;
    system_start();
    video_start();
    pad_start();
    keyon_result result = game_start(&audio, (keyon_config){0}, bank, bank_end - bank);
    if (result != KEYON_OK)
        platform_print(keyon_result_text(result));
    for (;;)
        game_run_frame(&audio);
}
