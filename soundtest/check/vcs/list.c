// The Atari 2600's checks. Its screen shows a name, of 7 letters at most, and breaks what should be
// heard into four rows of 12.
#include "soundtest/check/vcs/list.h"

static const check_item ITEMS[] = {
    {.name = "line",
     .title = "Line of 76 cycles",
     .assumption = "WSYNC holds the CPU to the end of a line, and a line is 76 of its cycles.",
     .consequence = "The budget's cycles do not say what fits, and pitch or tempo may be off.",
     .measure = {"cycles between two lines"}},
    {.name = "timer",
     .title = "Timer of the RIOT",
     .assumption = "Once T1024T has slowed the timer, a store to TIM8T clears its flag. The flag "
                   "comes back after 8 cycles for each count.",
     .consequence = "The manual's way of ending VSYNC gives frames of uneven length."},
    {.name = "driver",
     .title = "Driver within its bound",
     .assumption = "The CPU takes a 6502's cycles for each instruction, and the cartridge never "
                   "makes it wait.",
     .consequence = "keyon_tick can take longer than the budget says, and the picture can roll.",
     .measure = {"the longest call of keyon_tick", "cycles"}},
    {.name = "vsync",
     .title = "VSYNC of three lines",
     .assumption = "With the driver inside it and the timer ending it, VSYNC lasts three lines.",
     .consequence = "The picture jumps while sounds play. Call keyon_tick in vertical blank.",
     .measure = {"frames of 160 in which it did not"}},
    {.name = "both",
     .title = "Both channels alike",
     .assumption = "Both channels reach the speaker, and sound the same.",
     .consequence = "Sounds are lost or changed, depending on the channel that they get.",
     .heard = "The same beep twice"},
    {.name = "tones",
     .title = "Tones in tune",
     .assumption = "AUDC 4, 6, 12 and 14 divide the clock by 2, 31, 6 and 93.",
     .consequence = "Tunes, which take each note from one of these four, have wrong notes.",
     .heard = "A note twice then a lower note twice"},
    {.name = "volume",
     .title = "Volume in 15 steps",
     .assumption = "Each step down of AUDV is quieter than the last.",
     .consequence = "Fades and decays are uneven.",
     .heard = "A note that fades evenly away"},
    {.name = "noise",
     .title = "Noise after silence",
     .assumption = "AUDC 8 is a 9-bit noise, which starts by itself after AUDC 0 has filled its "
                   "registers.",
     .consequence = "Explosions and drums buzz, or are silent.",
     .heard = "A hiss with no clear pitch"},
    {.name = "bits",
     .title = "Bits to spare are ignored",
     .assumption = "AUDF ignores its top three bits and AUDV its top four. Short messages and "
                   "loops leave flags there.",
     .consequence = "Sounds jump in pitch or volume. `short-messages: false` mends those that do "
                    "not loop.",
     .heard = "One steady note"},
    {.name = "mixer",
     .title = "Mixer that compresses",
     .assumption = "The channels share one resistor, so a channel that is held high at full "
                   "volume halves the other.",
     .consequence = "The volumes of recipes and tunes are a few decibels from what was asked.",
     .heard = "A beep then a softer beep"},
};

const check_list VCS_CHECKS = {CHECK_VCS, 1, sizeof ITEMS / sizeof ITEMS[0], ITEMS};
