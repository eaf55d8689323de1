// `synth` recipes: one description of a sound, which every machine compiles for its own chip.
#pragma once

#include "audio/clip.h"
#include "base/diagnostics.h"

enum { SYNTH_MOST_LAYERS = 8, SYNTH_MOST_POINTS = 64, SYNTH_MOST_STEPS = 16 };

#define SYNTH_SILENT_DB (-60.0)

typedef enum synth_wave {
    SYNTH_SQUARE,
    SYNTH_PULSE,
    SYNTH_BUZZ,  // a 15-step pattern that repeats at the pitch
    SYNTH_NOISE, // takes a random level twice in each period of the pitch
} synth_wave;

// Straight lines through points in order of time, level before the first and after the last.
typedef struct synth_curve {
    unsigned count;
    struct {
        double seconds, value;
    } points[SYNTH_MOST_POINTS];
} synth_curve;

typedef struct synth_layer {
    position at, pitch_at, volume_at; // for warnings
    synth_wave wave;
    double duty;          // the part of a period that is high
    double delay, length; // seconds
    synth_curve octaves;  // log2 of the pitch in hertz
    synth_curve decibels;
    double vibrato_cents, vibrato_hertz;
    unsigned step_count; // of the arpeggio
    double step_cents[SYNTH_MOST_STEPS], step_seconds;
} synth_layer;

typedef struct synth {
    double length; // seconds, to the end of the last layer
    unsigned layer_count;
    synth_layer layers[];
} synth;

typedef struct synth_point {
    double hertz; // with vibrato and arpeggio
    double gain;  // linear, 1 at 0 dB; 0 when silent or outside the layer's time
} synth_point;

// A layer at a time counted from the start of the whole sound.
synth_point synth_layer_at(const synth_layer *layer, double seconds);

// For chips that change `rate` times a second: the ticks that the whole sound takes, and a layer
// during one of them. A layer gets at least one tick, and its curves reach both of their ends.
unsigned synth_tick_count(const synth *sound, double rate);
synth_point synth_layer_at_tick(const synth_layer *layer, unsigned tick, double rate);

const char *synth_wave_name(synth_wave wave);

// ---- As a recording, for the machines that play samples

// What times written in frames mean on those machines.
#define SYNTH_RENDER_FRAME_RATE 60.0

// A mono clip with nothing above half of `rate`. A layer at 0 dB swings 1.0 from peak to peak, and
// the whole is turned down only if the layers together would pass full scale. With `loops` the clip
// loops whole and without a seam: each layer that fills it is tuned to a whole number of periods.
clip *synth_render(const synth *sound, double rate, bool loops);

// Warns of each layer whose pitch a clip at `rate` cannot hold.
void synth_check_rate(const synth *sound, double rate, diagnostics *diag);
