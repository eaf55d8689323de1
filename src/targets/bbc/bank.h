// A project's sounds in the driver's terms, before they become its tables.
#pragma once

#include "asm6502/asm6502.h"
#include "preview/bbc_machine.h"
#include "project/banks.h"
#include "targets/target.h"

enum {
    BBC_DURATION_HERTZ = 20, // SOUND's unit
    BBC_FOREVER = 255,       // as a duration
    BBC_DB_PER_STEP = 2,
    BBC_NOISE_CHANNEL = 0,
    BBC_NOISE_CLOCK_CHANNEL = 1,
    BBC_ENVELOPE_NUMBERS = 16,
    BBC_SEMITONES = BBC_PITCHES / BBC_PITCHES_PER_SEMITONE,
    BBC_CALL_DEPTH = 4,
    BBC_VGM_STREAMS = 8,
    BBC_VGM_BUFFER_BYTES = 256 * BBC_VGM_STREAMS,
};

// The driver indexes each of its tables with one byte.
enum { BBC_MOST_SOUNDS = 254, BBC_MOST_NOTES = 255, BBC_MOST_ENVELOPES = 63 };
// With more scripts of frames than this, their numbers take a table of their own.
enum { BBC_FRAMES_IN_VOICE = 64, BBC_MOST_FRAMES = 255, BBC_MOST_VARIANTS = 255 };
enum { BBC_MOST_SLOTS = 8, BBC_MOST_LISTING_SECONDS = 3600 };

// ENVELOPE's parameters after its number, as bytes.
typedef struct bbc_envelope {
    uint8_t period; // bit 7 set: the pitch does not repeat
    int8_t slide[3];
    uint8_t steps[3];
    int8_t rate[4];
    uint8_t target[2];
} bbc_envelope;

enum { BBC_PITCH_RUNS_ONCE = 0x80, BBC_LEVELS_PER_STEP = 8, BBC_HIGHEST_LEVEL = 126 };

typedef enum bbc_voice { BBC_STEADY, BBC_ENVELOPE, BBC_FRAMES } bbc_voice;

// One SOUND statement.
typedef struct bbc_note {
    uint8_t channel, sync;
    bool flush, hold;
    bool is_fixed;       // a pitch given at the call leaves it alone
    bool starts_variant; // other than the first; the notes before it end there
    bbc_voice voice;
    unsigned voice_index; // loudness from 0 to 15, or an index in the bank's envelopes or frames
    uint8_t pitch, duration;
    unsigned tick; // in which it begins, if it is of a timed listing
} bbc_note;

// Bytes that the driver reads in order. The tables end each with a jump.
typedef struct bbc_script {
    GByteArray *bytes;
    int loop_offset; // negative if it ends
} bbc_script;

// In the order in which sounds are numbered.
// A tune is made of SOUND statements, and a sequence is a tune that has instruments.
typedef enum bbc_kind { BBC_SIMPLE, BBC_EFFECT, BBC_TUNE, BBC_SEQUENCE, BBC_VGM } bbc_kind;

// Parts of the music players that are assembled only if a sound needs them.
enum {
    BBC_NEEDS_ODD_WAITS = 1 << 0,
    BBC_NEEDS_LONG_NOTES = 1 << 1,
    BBC_NEEDS_TUNE_CALLS = 1 << 2,
    BBC_NEEDS_CLOCKED_NOISE = 1 << 3,
};

// How the sound processor repeats a sound's notes. Waits are in counts, which are 1/50 s.
typedef struct bbc_effect {
    unsigned count; // 0 until stopped
    int step;       // added to the pitch each time
    unsigned shortest_wait, longest_wait;
    bool is_odd;     // each wait is a tick shorter than that
    bool loops;      // a sweep that goes back to its first pitch
    unsigned passes; // of such a sweep; 0 until stopped
} bbc_effect;

typedef struct bbc_cost {
    unsigned start, mean, worst; // cycles; the last two are for an update
} bbc_cost;

typedef struct bbc_sound {
    const project_sound *source;
    const machine_sound *model;
    bbc_kind kind;
    unsigned id, rank;
    int priority;
    double decibels, cents;
    unsigned delay;   // counts
    unsigned overlay; // that its banks load into, from 1; or 0 if it is in the binary

    GArray *notes;       // bbc_note; a tune's are the voices and durations that it uses
    unsigned first_note; // their place among the binary's notes, from 1
    bool takes_any_channel;
    uint8_t pitch; // a pitch given at the call moves the notes by its distance from this
    bbc_effect effect;

    // A listing that takes time is simple or an effect, and has a script that hands over its notes.
    unsigned listing_ticks; // 0 for any other sound
    unsigned slot;          // from 1; it replaces another listing in the same one
    bool is_music_listing;

    unsigned tune_channels; // see bbc_sound_channels()
    GArray *scripts;        // bbc_script: a tune's one, or a stream for each register
    unsigned needs;         // BBC_NEEDS_ODD_WAITS and so on
    unsigned vgm_rate, vgm_frames;

    double seconds;
    bool is_endless;
    bbc_cost cost;
} bbc_sound;

// As `controls` lists them.
typedef enum bbc_control {
    BBC_CONTROL_VOLUME,
    BBC_CONTROL_BUS_VOLUME,
    BBC_CONTROL_FADE,
    BBC_CONTROLS
} bbc_control;

typedef struct bbc_settings {
    int origin, zero_page;
    int memory;     // bytes from the origin
    int vgm_buffer; // 0 puts it after the variables
    bbc_update update;
    bool uses_osword, is_equal_tempered, allows_interrupts;
    bool controls[BBC_CONTROLS];
    const project_sound *ping;
    unsigned ping_counts;
    position at; // for errors about the whole
} bbc_settings;

// ENVELOPE definitions by their number, from 1.
typedef struct bbc_envelope_set {
    bbc_envelope envelopes[BBC_ENVELOPE_NUMBERS + 1];
    bool is_defined[BBC_ENVELOPE_NUMBERS + 1];
} bbc_envelope_set;

// Rows of the driver's tables that banks fill as they load. Banks that are loaded together have
// different overlays.
typedef struct bbc_overlay {
    unsigned first_note, note_count;
    unsigned first_envelope, envelope_count;
} bbc_overlay;

typedef struct bbc_bank {
    project *proj;
    bbc_settings settings;
    bbc_envelope_set shared;
    GPtrArray *sounds;   // bbc_sound; by ID once they are numbered
    GArray *envelopes;   // bbc_envelope
    GArray *frames;      // bbc_script
    unsigned note_count; // in the binary
    unsigned slot_count; // of listings
    project_banks *banks;
    uint8_t overlay_of_bank[PROJECT_MOST_BANKS]; // 0 for one whose sounds are in the binary
    bbc_overlay overlays[1 + BBC_MOST_OVERLAYS]; // the first is the binary's own rows
    unsigned overlay_count;                      // besides that
    // The operating system's number for each of `envelopes`, and how many of its numbers they use.
    uint8_t envelope_numbers[BBC_MOST_ENVELOPES];
    unsigned number_count;
} bbc_bank;

bbc_bank *bbc_bank_new(project *proj);
void bbc_bank_free(bbc_bank *bank);
bbc_sound *bbc_bank_add_sound(bbc_bank *bank, const machine_sound *model);
// These return its index in the bank, where equal ones are stored once.
unsigned bbc_bank_add_envelope(bbc_bank *bank, bbc_envelope envelope, double decibels);
unsigned bbc_bank_add_frames(bbc_bank *bank, bbc_script frames);
// Gives the sounds their IDs, and their ranks in order of priority.
void bbc_bank_number(bbc_bank *bank);
// Gives the envelopes their numbers, which they share if need be.
void bbc_number_envelopes(bbc_bank *bank);
// Whether any effect waits an odd number of ticks.
bool bbc_has_odd_steps(const bbc_bank *bank);
bool bbc_has_looped_sweeps(const bbc_bank *bank);
// 0 for a sound that the BBC Micro lacks.
unsigned bbc_bank_id(const bbc_bank *bank, const project_sound *source);

// `loudness` changed by `decibels`, in the chip's steps. Silence stays silent.
unsigned bbc_soften(unsigned loudness, double decibels);

static inline bbc_sound *bbc_sound_at(const bbc_bank *bank, unsigned index)
{
    return bank->sounds->pdata[index];
}

static inline bbc_note *bbc_note_at(const bbc_sound *sound, unsigned index)
{
    return &g_array_index(sound->notes, bbc_note, index);
}

static inline const bbc_envelope *bbc_envelope_at(const bbc_bank *bank, unsigned index)
{
    return &g_array_index(bank->envelopes, bbc_envelope, index);
}

// The script of a tune or a listing names its notes by their place, so they stay in the binary.
static inline unsigned bbc_overlay_of_notes(const bbc_sound *sound)
{
    return sound->kind < BBC_TUNE && !sound->listing_ticks ? sound->overlay : 0;
}

// 1 for a sound with no others.
unsigned bbc_sound_variants(const bbc_sound *sound);
// Those of all the sounds that have several.
unsigned bbc_count_variants(const bbc_bank *bank);

// A bit for each channel that its notes or its tune use, channel 0 lowest.
unsigned bbc_sound_channels(const bbc_sound *sound);
