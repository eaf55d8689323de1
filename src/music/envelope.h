// A SoundFont's envelope, and the nearest that a chip's own generator comes to it.
#pragma once

#include <stdint.h>

// Times are in seconds. Decay and release are the times that a fall over the whole range would
// take.
typedef struct envelope {
    double delay, attack, hold, decay;
    double sustain; // 0 to 1 of the range, which for volume is 96 dB
    double release;
} envelope;

// `time` counts from the note's start, and the key comes up at `held`. Both give 0 to 1.
double envelope_amplitude(const envelope *shape, double time, double held);
double envelope_modulation(const envelope *shape, double time, double held);
// When the amplitude has fallen to `floor` for good; infinity if it never does.
double envelope_time_to_fall(const envelope *shape, double floor, double held);

// Each returns the chip's two envelope registers, the first in the low half. The fit is closest
// over the first `span` seconds of a held note. The delay is left to the caller.
typedef uint32_t envelope_converter(const envelope *shape, double span);
envelope_converter envelope_for_spu, envelope_for_aica;
