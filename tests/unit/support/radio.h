// A game that plays streams at 60 frames a second, with no interrupts and a drive of real speed.
// Its tracks are whole cycles of a slow sine, so that anything lost, repeated or stale is a step.
#pragma once

#include "support/full_rig.h"

enum {
    RADIO_SECOND = 60,
    // Above the coarse first block of a track, and a twentieth of the sine's peak.
    RADIO_SMOOTH = 700,
};

typedef struct radio {
    full_rig *full;
    rig *game;
    keyon *audio;
    uint32_t reported_us; // for each frame
    unsigned frames_per_tick;
} radio;

// `streams` is the machine's `streams:` setting, and `sounds` the project's `sounds:` block.
radio *radio_new(bool is_dreamcast, const char *streams, const char *sounds);
void radio_free(radio *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(radio, radio_free)

void radio_run(radio *self, unsigned frames);
// Time passes with no ticks.
void radio_hang(radio *self, unsigned frames);
// A play, seek, queue, loop count, pause, speed, busy or faulty drive, or hang. The sounds are the
// first `sound_count`.
void radio_make_random_call(radio *self, GRand *random, keyon_handle port, int sound_count);

// These are over all that has been heard.
int radio_steepest_step(const radio *self);
void radio_assert_smooth(const radio *self);
void radio_assert_unbroken(const radio *self);

// Takes `count` voices with a sound that is silent and cannot be stolen.
void radio_hold_voices(radio *self, uint32_t sound, int count);
