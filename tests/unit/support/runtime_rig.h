// A driver on its chip's model, with banks compiled from a project's text.
#pragma once

#include "desktop/desktop.h"
#include "preview/dreamcast_board.h"
#include "ps1/ps1.h"
#include "support/hosted_dreamcast.h"
#include "support/unit.h"
#include "targets/target.h"

enum { RIG_FRAME_SAMPLES = 735, RIG_FRAME_US = 16667, RIG_TABLE_WORDS = 4096 };

// Two entries for a list of tests. `*state` is NULL on the PlayStation.
#define ON_BOTH_CONSOLES(test)                                                                     \
    cmocka_unit_test(test), ((struct CMUnitTest){#test " (Dreamcast)", test, .initial_state = ""})

typedef struct rig {
    keyon audio;
    dreamcast_board *dreamcast; // NULL on the PlayStation
    hosted_dreamcast *hosted;   // in its place, for a test that looks inside the driver
    project *proj;
    target_build *build;
    GArray *left, *right; // int16_t: everything rendered so far
    uint32_t tables[RIG_TABLE_WORDS];
} rig;

// `project` follows the lines that name the format and the target. It may use the files
// hum.wav and sine.wav (a second of 60 and 600 Hz), tone.wav (100 ms of 441 Hz), blip.wav (2 ms)
// and pair.wav (stereo). Nothing is loaded yet. `config` may be NULL.
rig *rig_compile(const char *project, const keyon_config *config);
// The same, with the first bank loaded.
rig *rig_new(const char *project);
// The same two, for the Dreamcast.
rig *rig_compile_dreamcast(const char *project, const keyon_config *config);
rig *rig_new_dreamcast(const char *project);
rig *rig_compile_hosted_dreamcast(const char *project, const keyon_config *config);
void rig_free(rig *game);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rig, rig_free)

GBytes *rig_bank(rig *game, unsigned bank);
keyon_result rig_load(rig *game, unsigned bank);
// Ticks and renders this many frames.
void rig_run(rig *game, unsigned frames);

keyon_state rig_state(rig *game, keyon_handle handle);
keyon_status rig_status(rig *game, keyon_handle handle);
keyon_counters rig_counters(rig *game);
uint16_t rig_voice_register(rig *game, unsigned voice, unsigned offset);
keyon_handle rig_play_at_priority(rig *game, uint32_t sound, int32_t priority);

// Over the left channel of the last `frames` frames.
int rig_peak(const rig *game, unsigned frames);
int rig_steepest_step(const rig *game, unsigned frames);
