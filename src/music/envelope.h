// An instrument's envelope and LFO, with the stages and curves of a SoundFont's.
#pragma once

#include <stdint.h>

// Times are in seconds. Decay and release are the times that a fall over the whole range would
// take.
typedef struct envelope {
    double delay, attack, hold, decay;
    double sustain; // 0 to 1 of the range, which for volume is 96 dB
    double release;
    // A VAB's, which takes the place of the stages; see spu_envelope.h.
    struct {
        uint32_t is_given, adsr;
    } spu;
} envelope;

// `time` counts from the note's start, and the key comes up at `held`. Both give 0 to 1.
double envelope_amplitude(const envelope *shape, double time, double held);
double envelope_modulation(const envelope *shape, double time, double held);
// When the amplitude has fallen to `floor` for good; infinity if it never does.
double envelope_time_to_fall(const envelope *shape, double floor, double held);

// A triangle wave that starts upward from zero after its delay.
typedef struct lfo_wave {
    double delay, hertz;
} lfo_wave;

// From -1 to 1.
double lfo_height(const lfo_wave *wave, double time);
// For cents above MIDI's note 0.
double hertz_of_cents(double cents);
double cents_of_hertz(double hertz);
