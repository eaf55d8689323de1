// Stands in for the player of examples/castaway, through the linker's --wrap.
#include "soundtest/common/platform.h"

#ifdef KEYON_CONSOLE
#define FINISH() platform_print("\n@END\n")
#else
#include <stdlib.h>
#define FINISH() exit(0)
#endif

enum { OFF_FRAME = 60, THUNDER_FRAME = 90, LAST_FRAME = 120 };

// NOLINTNEXTLINE(bugprone-reserved-identifier)
uint32_t __wrap_platform_buttons(void)
{
    static uint32_t frame;
    if (++frame == LAST_FRAME)
        FINISH();
    return frame == OFF_FRAME ? BUTTON_STOP : frame == THUNDER_FRAME ? BUTTON_PLAY : 0;
}
