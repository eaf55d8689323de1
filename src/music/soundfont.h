// SoundFont files (SF2 and SF3), with each preset flattened into the regions that its notes can
// play.
#pragma once

#include "base/diagnostics.h"

#include <stdint.h>

// The generators that are used, by the specification's numbers.
enum {
    GEN_START = 0,
    GEN_END = 1,
    GEN_LOOP_START = 2,
    GEN_LOOP_END = 3,
    GEN_START_COARSE = 4,
    GEN_MOD_LFO_TO_PITCH = 5,
    GEN_VIBRATO_TO_PITCH = 6,
    GEN_MOD_ENVELOPE_TO_PITCH = 7,
    GEN_CUTOFF = 8,
    GEN_RESONANCE = 9,
    GEN_MOD_LFO_TO_CUTOFF = 10,
    GEN_MOD_ENVELOPE_TO_CUTOFF = 11,
    GEN_END_COARSE = 12,
    GEN_MOD_LFO_TO_VOLUME = 13,
    GEN_CHORUS = 15,
    GEN_REVERB = 16,
    GEN_PAN = 17,
    GEN_MOD_LFO = 21, // delay, then frequency
    GEN_VIBRATO = 23,
    GEN_MOD_ENVELOPE = 25, // see the STAGE_ offsets
    GEN_VOLUME_ENVELOPE = 33,
    GEN_INSTRUMENT = 41,
    GEN_KEY_RANGE = 43,
    GEN_VELOCITY_RANGE = 44,
    GEN_LOOP_START_COARSE = 45,
    GEN_KEY = 46,
    GEN_VELOCITY = 47,
    GEN_ATTENUATION = 48,
    GEN_LOOP_END_COARSE = 50,
    GEN_COARSE_TUNE = 51,
    GEN_FINE_TUNE = 52,
    GEN_SAMPLE = 53,
    GEN_SAMPLE_MODE = 54,
    GEN_SCALE_TUNING = 56,
    GEN_EXCLUSIVE_CLASS = 57,
    GEN_ROOT_KEY = 58,
    GEN_PITCH = 59, // for modulators only
    GEN_COUNT = 60,
};

enum {
    STAGE_DELAY,
    STAGE_ATTACK,
    STAGE_HOLD,
    STAGE_DECAY,
    STAGE_SUSTAIN,
    STAGE_RELEASE,
    STAGE_KEY_TO_HOLD,
    STAGE_KEY_TO_DECAY,
};

enum { SOUNDFONT_DRUM_BANK = 128, SOUNDFONT_NAME_SIZE = 20, SOUNDFONT_MIDDLE_C = 60 };

typedef struct soundfont_modulator {
    unsigned source, destination, amount_source, transform;
    int amount;
} soundfont_modulator;

typedef struct soundfont_sample {
    char name[SOUNDFONT_NAME_SIZE + 1];
    uint32_t index;
    int root_key, correction;
} soundfont_sample;

typedef struct soundfont_audio {
    uint32_t rate, length;
    uint32_t loop_start, loop_end; // in order, and within the length
    bool had_stray_loop;           // the file put its loop outside it
    int16_t frames[];
} soundfont_audio;

typedef struct soundfont_region {
    soundfont_sample sample;
    int generators[GEN_COUNT];  // the instrument's and the preset's together
    GArray *modulators;         // soundfont_modulator, the standard ones among them
    bool has_linked_modulators; // which feed other modulators, and are left out
} soundfont_region;

typedef struct soundfont_preset {
    char name[SOUNDFONT_NAME_SIZE + 1];
    GArray *regions; // soundfont_region
} soundfont_preset;

typedef struct soundfont soundfont;

// NULL after reporting what is wrong with the file.
soundfont *soundfont_load(const char *path, diagnostics *diag);
void soundfont_free(soundfont *font);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(soundfont, soundfont_free)

const char *soundfont_path(const soundfont *font);
// NULL if the font lacks it. It lasts as long as the font.
const soundfont_preset *soundfont_find(soundfont *font, unsigned bank, unsigned program);
bool region_covers(const soundfont_region *region, unsigned key, unsigned velocity);
// One region with the standard settings and modulators, and no sample.
soundfont_preset *soundfont_plain_preset(void);
void soundfont_preset_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(soundfont_preset, soundfont_preset_free)
// It lasts as long as the font. NULL after reporting what is wrong with the sample.
const soundfont_audio *soundfont_read_audio(soundfont *font, const soundfont_sample *sample,
                                            diagnostics *diag);
