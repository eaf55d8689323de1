// A tracker's module as it is written: patterns, instruments and samples, in one form for MOD,
// S3M, XM and IT.
#pragma once

#include "music/importers.h"

#include <stdint.h>

typedef enum module_format { FORMAT_MOD, FORMAT_S3M, FORMAT_XM, FORMAT_IT } module_format;

enum {
    MODULE_MOST_CHANNELS = 64,
    MODULE_MOST_ORDERS = 256,
    MODULE_MOST_PATTERNS = 256,
    MODULE_MOST_ROWS = 1024,
    MODULE_MOST_INSTRUMENTS = 255,
    MODULE_MOST_SAMPLES = 4000,
    MODULE_MOST_FRAMES = 32 << 20, // in all its samples
    ORDER_SKIP = 0xFFFE,
    ORDER_END = 0xFFFF,
    FULL_VOLUME = 64,
    FULL_GLOBAL_VOLUME = 128,
    FULL_FADE = 65536,
    PAN_CENTRE = 128,
    PAN_RIGHT = 256,
    USUAL_RATE = 8363, // of a sample on the middle key
    UNSET = -1,
};

enum { KEY_NONE, KEY_MIDDLE = 61, KEY_HIGHEST = 120, KEY_OFF, KEY_CUT, KEY_FADE };

typedef enum module_effect {
    FX_NONE,
    // Order and time
    FX_SPEED,
    FX_TEMPO,
    FX_JUMP,
    FX_BREAK,
    FX_PATTERN_LOOP,
    FX_ROW_DELAY,
    FX_TICK_DELAY,
    FX_STOP,
    // Notes
    FX_NOTE_DELAY,
    FX_NOTE_CUT,
    FX_KEY_OFF,
    FX_OFFSET,
    FX_HIGH_OFFSET,
    FX_RETRIGGER, // E9x
    FX_MULTI_RETRIGGER,
    FX_ENVELOPE_POSITION,
    FX_INSTRUMENT_CONTROL,
    FX_SOUND_CONTROL,
    // Pitch
    FX_ARPEGGIO,
    FX_SLIDE_UP,
    FX_SLIDE_DOWN,
    FX_FINE_SLIDE_UP,
    FX_FINE_SLIDE_DOWN,
    FX_FINEST_SLIDE_UP,
    FX_FINEST_SLIDE_DOWN,
    FX_PORTAMENTO,
    FX_PORTAMENTO_AND_VOLUME,
    FX_GLISSANDO,
    FX_FINETUNE,
    FX_VIBRATO,
    FX_FINE_VIBRATO,
    FX_VIBRATO_AND_VOLUME,
    FX_VIBRATO_SPEED,
    FX_VIBRATO_WAVE,
    // Level
    FX_VOLUME,
    FX_VOLUME_SLIDE,
    FX_VOLUME_UP,
    FX_VOLUME_DOWN,
    FX_FINE_VOLUME_UP,
    FX_FINE_VOLUME_DOWN,
    FX_CHANNEL_VOLUME,
    FX_CHANNEL_VOLUME_SLIDE,
    FX_GLOBAL_VOLUME,
    FX_GLOBAL_VOLUME_SLIDE,
    FX_TREMOLO,
    FX_TREMOLO_WAVE,
    FX_TREMOR,
    // Pan
    FX_PAN,
    FX_COARSE_PAN,
    FX_PAN_SLIDE,
    FX_PAN_LEFT,
    FX_PAN_RIGHT,
    FX_PANBRELLO,
    FX_PANBRELLO_WAVE,
    // The rest
    FX_MACRO,
    FX_SMOOTH_MACRO,
    FX_CHOOSE_MACRO,
    FX_SPECIAL, // Sxy, which is known only in play, since S00 repeats the last
    FX_AMIGA_FILTER,
    FX_INVERT_LOOP,
    FX_COUNT,
} module_effect;

typedef struct module_command {
    uint8_t effect, value;
} module_command;

typedef struct module_cell {
    uint8_t key;
    uint8_t instrument;    // from 1
    module_command column; // the volume column
    module_command command;
} module_cell;

typedef struct module_pattern {
    unsigned rows;
    module_cell *cells; // MODULE_MOST_CHANNELS in each row
} module_pattern;

typedef struct module_loop {
    uint32_t start, end; // both 0 if there is none
    bool is_ping_pong;
} module_loop;

typedef enum module_wave {
    WAVE_SINE,
    WAVE_RAMP_DOWN,
    WAVE_SQUARE,
    WAVE_RANDOM,
    WAVE_RAMP_UP
} module_wave;

typedef struct module_sample {
    char *name;
    int16_t *frames; // all of the left side, and then any right side
    uint32_t length;
    uint32_t missing; // frames past the end of the file
    bool is_stereo, is_fm;
    module_loop loop, sustain;
    double rate;
    int transposition; // in semitones
    int finetune;      // in 128ths of a semitone
    int volume, global_volume;
    int pan; // or UNSET
    struct {
        module_wave wave;
        int sweep, depth, speed;
    } vibrato;
} module_sample;

typedef enum envelope_kind { OF_VOLUME, OF_PAN, OF_PITCH, ENVELOPE_KINDS } envelope_kind;
enum { ENVELOPE_MOST_POINTS = 25, ENVELOPE_MIDDLE = 32, ENVELOPE_TOP = 64 };

typedef struct module_envelope {
    struct {
        int tick, value;
    } points[ENVELOPE_MOST_POINTS];
    unsigned count;
    unsigned loop_start, loop_end, sustain_start, sustain_end; // points
    bool is_on, loops, sustains;
    bool carries;      // a new note goes on from where the last had got to
    bool moves_filter; // in place of the pitch
} module_envelope;

// What becomes of a note when its channel starts another. Both lists are in IT's order.
typedef enum note_action { ACTION_CUT, ACTION_CONTINUE, ACTION_OFF, ACTION_FADE } note_action;
typedef enum duplicate_check {
    CHECK_NONE,
    CHECK_KEY,
    CHECK_SAMPLE,
    CHECK_INSTRUMENT
} duplicate_check;

typedef struct module_instrument {
    char *name;
    struct {
        uint16_t sample; // from 1
        uint8_t key;
    } map[KEY_HIGHEST + 1];
    module_envelope envelopes[ENVELOPE_KINDS];
    int fade_step; // of FULL_FADE, in each tick
    int global_volume;
    int pan, cutoff, resonance; // each may be UNSET
    int pan_spread, pan_centre_key;
    int random_volume, random_pan; // in percent, and in 64ths
    note_action new_note_action, duplicate_action;
    duplicate_check duplicate_check;
} module_instrument;

// Where the programs that write one format play it differently.
typedef struct module_habits {
    bool has_linear_slides, has_amiga_limits, has_equal_power_pan;
    bool is_protracker;     // MOD
    bool is_scream_tracker; // S3M
    bool is_modplug;        // which mixes lower, and has few of FastTracker's quirks
    bool swaps_samples;     // an instrument number with no note changes the sample that plays
    bool plays_before_loop; // a sample that loops from its start is first played whole
    bool has_fast_volume_slides;
    bool has_old_effects, has_compatible_portamento, has_wide_filter; // IT
} module_habits;

enum { MACRO_SIZE = 32, CHOSEN_MACROS = 16, FIXED_MACROS = 128 };

typedef struct module {
    module_format format;
    module_habits habits;
    unsigned channel_count;
    struct {
        int pan, volume;
        bool is_muted, is_surround;
    } channels[MODULE_MOST_CHANNELS];
    uint16_t orders[MODULE_MOST_ORDERS];
    unsigned order_count, restart;
    module_pattern patterns[MODULE_MOST_PATTERNS];
    GPtrArray *samples, *instruments; // with no instruments, a cell's number is a sample's
    int speed, tempo, global_volume;
    double gain;
    unsigned rows_a_beat, rows_a_bar;
    char macros[CHOSEN_MACROS + FIXED_MACROS][MACRO_SIZE]; // what Zxx sends, as text
} module;

// NULL after reporting what is wrong with the file.
module *module_load(GBytes *file, const import_request *request);
void module_free(module *song);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(module, module_free)

static inline bool is_key(int key)
{
    return key > KEY_NONE && key <= KEY_HIGHEST;
}

static inline module_cell *pattern_cell(const module_pattern *pattern, unsigned row,
                                        unsigned channel)
{
    return &pattern->cells[row * MODULE_MOST_CHANNELS + channel];
}

// These count from 1, and give NULL for a number that the module lacks.
const module_sample *module_sample_at(const module *song, unsigned number);
const module_instrument *module_instrument_at(const module *song, unsigned number);
// The sample that a key plays. With no instrument, that is the one numbered.
const module_sample *module_sample_for(const module *song, unsigned number, int key);
