// Fits recordings to a chip that makes its own tones. docs/fitting.md says how.
#pragma once

#include "targets/tonal/arranger.h"
#include "targets/tonal/loop.h"

enum { FIT_PARTS = 2, FIT_LEVELS = 16, FIT_WAVES = 16, FIT_LONGEST_PATTERN = 511 };

// One period of a waveform. A `length` of 0 is white noise.
typedef struct fit_wave {
    unsigned length;
    bool is_high[FIT_LONGEST_PATTERN];
} fit_wave;

// A setting of one channel, apart from its level.
typedef struct fit_tone {
    uint16_t wave, divider;
    double step_hertz; // how fast it goes through its wave
    float handicap;    // how much closer it must come than others, to be chosen
} fit_tone;

typedef struct fit_frame {
    uint16_t wave, divider, level;
} fit_frame;

typedef enum fit_content { CONTENT_PLAIN, CONTENT_SPEECH, CONTENT_CHORDS } fit_content;

// What a recording became.
typedef struct fitted_sound {
    GArray *parts[FIT_PARTS]; // fit_frame, all of one length; NULL for a part that is not used
    tonal_loop loop;
    double closeness;      // from 0 to 1
    double source_seconds; // of which the fit may be only the start
    fit_content content;
    bool is_cut;
    char *warning; // about the file, or NULL
} fitted_sound;

// The waves that each part may use, as bits. A part with none is not used.
typedef struct fit_choice {
    unsigned waves[FIT_PARTS];
} fit_choice;

typedef struct fit_chip {
    double frame_rate;
    double roll_off_hertz; // of one pole after the chip, or 0
    fit_wave waves[FIT_WAVES];
    GArray *tones;             // fit_tone: each wave's together, by divider
    double swings[FIT_LEVELS]; // from low to high, where a recording's full scale is 1
    double silent_db;          // a `volume` from which it is silent
    // The bytes that it takes to change only the level, also the divider, and also the wave.
    float level_bytes, divider_bytes, wave_bytes;
    double most_seconds; // of a sound, or 0 for no limit
    bool plays_variants;
    fit_choice (*choose)(const target_build *build, const machine_sound *sound);
    // The keys of a row of `frames`, with every register.
    json_t *(*describe_frame)(const fitted_sound *fitted, unsigned index);
} fit_chip;

// As compile_to_fit(), but first gives each sound that is a recording its `fitted`, as little
// simplified as lets the project compile. `describe` is called only if there is such a sound.
void compile_with_recordings(target_build *build,
                             void (*describe)(const target_build *, fit_chip *),
                             target_compiler *compile, diagnostics *diag);

static inline unsigned fitted_frames(const fitted_sound *fitted)
{
    return fitted->parts[fitted->parts[0] ? 0 : 1]->len;
}

static inline fit_frame *fit_frame_at(const GArray *frames, unsigned index)
{
    return &g_array_index(frames, fit_frame, index);
}

static inline const fit_tone *fit_tone_at(const fit_chip *chip, unsigned index)
{
    return &g_array_index(chip->tones, fit_tone, index);
}
