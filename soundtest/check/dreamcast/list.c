#include "soundtest/check/dreamcast/checks.h"

static const char *const HANDSHAKES[] = {
    [HANDSHAKE_STRICT] = "strict",           [HANDSHAKE_LENIENT] = "lenient",
    [HANDSHAKE_NEVER_COMES] = "never comes", [HANDSHAKE_STALLS] = "stalls",
    [HANDSHAKE_REPEATS] = "repeats",         NULL};

static const char *const ROUNDINGS[] = {[ROUNDING_BY_TERMS] = "each term",
                                        [ROUNDING_ONCE] = "once",
                                        [ROUNDING_UNKNOWN] = "neither",
                                        NULL};

static const check_item ITEMS[DREAMCAST_CHECK_COUNT] = {
    [DREAMCAST_WRITE_ONLY] =
        {"write-only", "Write-only registers",
         "The master register's settings and the timers' counts read as 0.",
         "Nothing goes wrong, since the driver does not depend on them. Emulators fail this."},
    [DREAMCAST_INTERRUPT] =
        {"interrupt", "Interrupt handshake",
         "The ARM's interrupt stays raised until its level is read, and the next comes after the "
         "release is written.",
         "'lenient' does no harm, and is what emulators do. With any other, or with no value, the "
         "driver does not run and there is no sound.",
         .measure = {"the handshake", .names = HANDSHAKES}},
    [DREAMCAST_ARM_SPEED] =
        {"arm-speed", "ARM's share of sound RAM",
         "Beside 48 PCM channels and 24 reads by the DSP, the ARM gets 6,879 memory cycles in a "
         "tick, less 3% at worst.",
         "A scene that the preview plays cleanly may have late notes or refused sounds.",
         .measure = {"the ARM's share of a tick", "cycles", 0, 50}},
    [DREAMCAST_MONITOR_DELAY] =
        {"monitor-delay", "Channel monitor's delay",
         "The monitor shows a newly selected channel within the time that the driver waits.",
         "The driver takes one channel's position for another's. Long sounds and streams break up, "
         "and sounds end early.",
         .measure = {"the longest delay", "clocks", 0, 8}},
    [DREAMCAST_KEY_GAP] =
        {"key-gap", "Key-off to key-on",
         "A channel starts again if the key-on comes as long after the key-off as the driver "
         "waits.",
         "A sound or a note that takes over a playing channel is sometimes lost, or starts part of "
         "the way through.",
         .measure = {"the gap that is needed", "clocks", 0, 8}},
    [DREAMCAST_ENVELOPE] =
        {"envelope", "Monitor's envelope and end",
         "The monitor shows a decay at its measured rate, within 5%, and flags a sample's end.",
         "Sounds hold their voices after they end, or resume from a pause at the wrong level."},
    [DREAMCAST_DSP] = {"dsp", "DSP records a channel",
                       "The DSP can write a channel's PCM to sound RAM, as the reverb's floats.",
                       "Reverb and echo may be missing or wrong. The seven checks that follow "
                       "cannot be run."},
    [DREAMCAST_KEY_ONS] =
        {"key-ons", "Key-ons need no retry",
         "One commit starts all 64 channels on the same sample, so the driver never tries again.",
         "Sounds are lost, or the sides of a stereo sound are out of step."},
    [DREAMCAST_LEVELS] = {"levels", "Levels and sends",
                          "Attenuation and sends follow their measured laws exactly.",
                          "Sounds are a little louder or quieter than in the preview. Emulators "
                          "fail this."},
    [DREAMCAST_BUS_WRAP] = {"bus-wrap", "DSP bus wraps",
                            "Sends to one bus of the DSP add up and wrap at 20 bits.",
                            "Sends that are too loud distort in another way than in the preview."},
    [DREAMCAST_LOOP_SEAM] =
        {"loop-seam", "Loop seam",
         "At a loop's end the interpolator reads the next sample in memory.",
         "Nothing goes wrong if it reads the loop's first instead, as emulators do, since Keyon "
         "makes the two the same. Otherwise loops may buzz."},
    [DREAMCAST_ADPCM_ROUNDING] =
        {"adpcm-rounding", "ADPCM rounding", "The decoder rounds each term of a move by itself.",
         "'once' does no harm: emulators do it, and Keyon encodes for both. With 'neither', long "
         "ADPCM sounds may drift until they clip.",
         .measure = {"the rounding", .names = ROUNDINGS}},
    [DREAMCAST_ADPCM_LOOP] = {"adpcm-loop", "ADPCM through a loop",
                              "In the stream format the decoder runs on through a loop's end.",
                              "ADPCM streams, long sounds and loops click or distort."},
    [DREAMCAST_ADPCM_PITCH] = {"adpcm-pitch", "ADPCM at its top pitch",
                               "ADPCM plays exactly at three times 44,100 Hz.",
                               "ADPCM that is pitched far up falls silent or distorts."},
    [DREAMCAST_TICK] = {"tick", "Driver's tick",
                        "The driver starts, and ticks every 4,000 us, within 0.5% by the SH-4's "
                        "clock.",
                        "Songs and fades run at the wrong speed. With no value, there is no sound.",
                        .measure = {"the period", "us", 3875, 1}},
    [DREAMCAST_LOAD] =
        {"load", "Ticks under load",
         "With the hall and the echo, 24 loops of which 8 fade, 4 long sounds and 15 starts a "
         "second, no tick is late and no sound is refused or lost.",
         "Busy scenes have late notes or missing sounds.",
         .measure = {"the time that the ARM was busy", "%"}},
    [DREAMCAST_SEEK] = {"seek", "Longest seek",
                        "The drive reads a sector anywhere on the disc within 500 ms.",
                        "Streams that loop or share the drive may run dry; give them larger "
                        "buffers. With no value, a sector could not be read.",
                        .measure = {"the longest of 6 seeks", "ms", 0, 10}},
    [DREAMCAST_SIDES] = {"sides", "Left and right",
                         "The driver's direct output reaches the speakers, on the right sides.",
                         "There is no sound, or it is mono or mirrored. Check the cable first.",
                         .heard = "A beep on the left, then one on the right"},
    [DREAMCAST_EFFECTS] = {"effects", "Echo and reverb",
                           "Keyon's program for the DSP runs, and its outputs are heard.",
                           "Echo and reverb are missing or noisy.",
                           .heard = "A blip that echoes, then one in a large hall"},
};

const check_list DREAMCAST_CHECKS = {CHECK_DREAMCAST, 1, DREAMCAST_CHECK_COUNT, ITEMS};
