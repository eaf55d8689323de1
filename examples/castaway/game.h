#pragma once

#include <stddef.h>

#include <keyon/keyon.h>

// Each machine's main() fills in what is special to it, and passes the bank's bytes.
keyon_result game_start(keyon *audio, keyon_config config, const void *bank, size_t bank_size);
// Waits for a frame, reads the buttons, makes the sounds and draws.
void game_run_frame(keyon *audio);
