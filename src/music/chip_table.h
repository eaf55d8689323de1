// An instrument for a chip that makes its own tones: level, pitch and waveform through a note.
#pragma once

#include <stdbool.h>

// A chip plays the nearest that it has. Noise takes a random level twice in each period of its
// pitch, and a buzz is a 15-step pattern that repeats at its pitch, both as in `synth`.
typedef enum chip_wave {
    CHIP_SQUARE,
    CHIP_PULSE,
    CHIP_TRIANGLE,
    CHIP_SAW,
    CHIP_BUZZ,
    CHIP_NOISE,
} chip_wave;
#define CHIP_WAVE_NAMES "square", "pulse", "triangle", "saw", "buzz", "noise"

// An instrument is silent once it is this far below full level, which is about a chip's range.
#define CHIP_SILENT_DB (-30.0)
enum { CHIP_MOST_ROWS = 64 };

// Values that follow one another from a note's start. With none, the value is 0.
typedef struct chip_column {
    unsigned count;
    const double *rows;
    unsigned loop_rows; // how many of the last rows repeat; with 0, the last one holds
} chip_column;

// Times are in seconds. Falls are straight lines in decibels.
typedef struct chip_envelope {
    double attack, decay;
    double sustain; // in decibels
    double fade;    // from `sustain` to silence; 0 for never
    double release; // from full level to silence, so it is over sooner from a lower one
} chip_envelope;

// All zero, it is a square wave at full level that stops when it is released.
typedef struct chip_table {
    const char *name;
    double row_seconds;
    chip_column volume; // decibels, added to the envelope's
    chip_column pitch;  // cents
    chip_column wave;   // chip_wave
    double duty;        // of a pulse
    chip_envelope envelope;
    struct {
        double cents, hertz, delay;
    } vibrato;
    struct {
        chip_column steps; // cents; all of them repeat
        double seconds;    // of a step, here and in a chord; 0 for the usual
    } arpeggio;
    struct {
        double seconds;
        double from, to;     // cents
        bool is_from_before; // it starts at the pitch of the note before, in place of `from`
    } slide;
    // A drum has a pitch of its own, takes no notice of its release, and ends by itself.
    bool is_drum;
    double drum_pitch; // absolute
} chip_table;

// The second starts louder than it holds, so that a repeated note is heard without a gap.
extern const chip_table HELD_TONE, STRUCK_TONE;

// What a table does at one moment.
typedef struct chip_state {
    double cents;
    double decibels; // -INFINITY when it is silent
    chip_wave wave;
} chip_state;

// A frame of a driver that takes `rate` steps a second, counted from a note's start. Rows, steps
// and vibrato are rounded to whole frames, so that none is lost and what repeats does so exactly.
typedef struct chip_moment {
    int frame;
    double rate;
    int held;            // the first frame of the release; G_MAXINT for none
    double cents_before; // how far the note before is above this one
} chip_moment;

// Cents and decibels count from the note's own.
chip_state chip_table_at(const chip_table *table, chip_moment when);
// The parts of that which a chip that plays samples cannot make for itself.
double chip_column_at(const chip_column *column, double row_seconds, chip_moment when);
double chip_table_steps_and_slide(const chip_table *table, chip_moment when);

// How many frames each note of an arpeggio lasts.
int chip_arpeggio_frames(const chip_table *table, double rate);
// When it is silent for good, if it is released at `held`. Either may be infinite.
double chip_table_seconds(const chip_table *table, double held);
