// The parts of the screen that the menu and scenes share.
#pragma once

#include "soundtest/common/soundtest.h"

// Clears the screen and draws its top row.
void overview_start_screen(const soundtest *test, screen *text);
void overview_draw_counters(const soundtest *test, screen *text, uint32_t row);
// Prints each as "@name 0xCOUNT".
void overview_print_counters(const soundtest *test);
