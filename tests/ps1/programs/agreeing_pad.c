// An owner who keeps pressing the first button. Link it with --wrap=platform_buttons.
#include "soundtest/common/platform.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
uint32_t __wrap_platform_buttons(void)
{
    static uint32_t frame;
    return frame++ % 2 ? BUTTON_PLAY : 0;
}
