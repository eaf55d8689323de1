// Turns the sound test's menu into one that takes the presses in the macro PRESSES, and prints the
// screen after each. Link it with --wrap=platform_buttons and --wrap=platform_show.
#include "soundtest/common/platform.h"
#include "soundtest/ps1/system.h"

#ifndef PRESSES
#define PRESSES 0
#endif

enum { FRAMES_PER_PRESS = 8 };

static const screen *shown;

static void print_screen(void)
{
    system_print("@screen\n");
    for (int row = 0; row < SCREEN_ROWS; row++) {
        char line[SCREEN_COLUMNS + 2] = {[SCREEN_COLUMNS] = '\n'};
        for (int column = 0; column < SCREEN_COLUMNS; column++) {
            char character = (char)shown->cells[row][column].character;
            line[column] = character == 0 ? ' ' : character < ' ' ? '*' : character;
        }
        system_print(line);
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
uint32_t __real_platform_buttons(void);
void __real_platform_show(const screen *text);

uint32_t __wrap_platform_buttons(void)
{
    static const uint32_t SCRIPT[] = {0, PRESSES};
    static uint32_t frame;
    uint32_t step = frame / FRAMES_PER_PRESS, part = frame++ % FRAMES_PER_PRESS;
    if (step >= sizeof SCRIPT / sizeof SCRIPT[0]) {
        for (system_print("@END\n");;) {
        }
    }
    if (part == FRAMES_PER_PRESS - 1)
        print_screen();
    return __real_platform_buttons() | (part == 0 ? SCRIPT[step] : 0);
}

void __wrap_platform_show(const screen *text)
{
    shown = text;
    __real_platform_show(text);
}
// NOLINTEND(bugprone-reserved-identifier)
