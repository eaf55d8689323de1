// The sound test, as far as it is the same on every console.
#pragma once

#include "player/player.h"
#include "soundtest/common/payload.h"
#include "soundtest/common/platform.h"

typedef struct soundtest {
    const payload *payload;
    // The machine sets `audio`, which it has started with the manifest's table_words, `drive`
    // and any hooks.
    scene_player player;
    void (*each_frame)(void); // optional: runs before each tick
    const char *notice;       // optional: a warning to show at first
} soundtest;

// Loads the first banks. Then it runs the menu for ever, or plays the scene and prints @END.
_Noreturn void soundtest_run(soundtest *test);

// Shows and prints why the sound test cannot go on, and @END.
_Noreturn void soundtest_fail(const char *what, keyon_result why);

// Waits for the next frame and ticks the driver.
void soundtest_next_frame(void);
