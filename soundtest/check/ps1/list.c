#include "soundtest/check/ps1/checks.h"

static const char *const REVERB_STATES[] = {"off", "the BIOS's", "another", 0};
static const char *const ROUNDINGS[] = {"console", "Mednafen", "nearest", "other", 0};
static const char *const END_BITS[] = {"no end bits", "end bits", 0};
static const char *const REPEAT_RULES[] = {"the write", "the flag", 0};

static const check_item ITEMS[] = {
    {"reverb-off", "Old reverb stops",
     "The reverb that the BIOS or the last program left running can be stopped, and then writes "
     "nothing to sound RAM.",
     "Sounds near the top of sound RAM, and streams, would turn to noise.",
     .measure = {"the reverb at boot", .names = REVERB_STATES}},
    {"registers", "Registers read back",
     "A voice's register reads back what was written, by the fourth attempt at the latest.",
     "Sounds would have the wrong level, pitch or envelope.",
     .measure = {"the retries in 7,200 writes"}},
    {"sound-ram", "Uploads arrive whole",
     "The status register follows a transfer within ten samples, and DMA of any multiple of 64 "
     "bytes reaches all of sound RAM.",
     "Sounds would crackle, or loading would be slow.",
     .measure = {"the transfers whose busy bit rose late"}},
    {"adpcm", "ADPCM rounding",
     "All five ADPCM filters round as a console was captured doing, or as Mednafen does, and the "
     "interpolator has the published table.",
     "Quiet sounds would be noisier than the build reports.",
     .measure = {"the rounding", .names = ROUNDINGS}},
    {"loop-seam", "Loop seams",
     "The decoder and the interpolator carry on across a loop's jump as between any two blocks.",
     "Loops would click, and streams too, at each lap of their ring.", .heard = 0},
    {"end-flag", "End flags",
     "An end flag silences its voice and sets its end bit, if any, which a key-on clears. A "
     "loop-start flag shows in the repeat register.",
     "Sounds would be cut short or keep their voices, and streams would not end.",
     .measure = {"what the chip has", .names = END_BITS}},
    {"repeat", "Repeat address",
     "A looping voice goes next to the repeat address that the driver writes.",
     "A loop with a count would never end.",
     .measure = {"which of a write and a later flag sets it", .names = REPEAT_RULES}},
    {"pause", "Pitch 0 holds a voice",
     "A voice stands still at a pitch of zero, and its release takes 6 ms even then.",
     "A paused sound would lose its place, or not stop.", .heard = 0},
    {"irq", "Voice interrupt",
     "A voice interrupts the CPU as it reaches the IRQ address, at most 56 samples early or 20 ms "
     "late.",
     "Streams would run dry, or be overwritten as they play.", .measure = {"its lead", "samples"}},
    {"clock", "Sample rate", "The SPU makes 44,100 samples a second of the CPU's time, to 0.1%.",
     "Positions would drift, and a loop with a high count would end a pass early or late.",
     .measure = {"the rate", "Hz", 44000, 1}},
    {"key-on", "Key-ons", "A key-on takes effect within 3 ms, by the fourth attempt at the latest.",
     "Some sounds would not play.", .measure = {"the retries in 240 plays"}},
    {"ticks", "Ticks under load",
     "A tick with 24 fading voices takes at most 4% of a frame, twice what it does in Mednafen.",
     "The driver would take more of each frame than its documents say.",
     .measure = {"the longest tick", "us", 0, 8}},
    {"seek", "Seek time",
     "The drive brings a sector from a minute's play away within 500 ms, the default seek_ms.",
     "Streams could run dry after the game has had the drive. Raise seek_ms.",
     .measure = {"the longest of 4 seeks", "ms", 0, 8}},
    {"stream", "A stream keeps up",
     "The drive and the interrupts keep a stereo stream fed, across a seek.",
     "Streams would have gaps.", .heard = 0},
    {"xa", "XA audio", "XA reaches the SPU at its own level and pitch.",
     "Sounds of `mode: xa` would be silent or wrong.", .heard = 0},
    {"cd-audio", "CD audio", "An audio track reaches the SPU at its own level and pitch.",
     "Sounds of `mode: cdda` would be silent or wrong.", .heard = 0},
    {"sides", "Left and right", "Each volume register feeds its own side.",
     "Panning would be wrong. Check the cables first.",
     .heard = "A low beep on the left, a high one on the right"},
    {"reverb", "Reverb", "The reverb sounds for the voices sent to it, and for no others.",
     "Sounds would be dry, or all would echo.",
     .heard = "A dry beep, then one that rings in a hall"},
    {"clicks", "No clicks", "The envelope smooths a pause, a resumption and a stop.",
     "Pausing and stopping would click.", .heard = "Three soft tones, with no clicks"},
};

const check_list PS1_CHECKS = {CHECK_PS1, 1, sizeof ITEMS / sizeof *ITEMS, ITEMS};
