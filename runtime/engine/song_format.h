// A compiled song, which is its sound's data in the bank: the header, patches, tones and events.
//
// The compiler has applied every program, controller, pedal and tracker effect, and has put each
// note in a numbered slot that is free for as long as it sounds. So the player keeps no channels.
#pragma once

#include <stdint.h>

enum {
    SONG_MOST_SLOTS = 64,
    SONG_MOST_TRACKS = 32,
    SONG_COMMON_WAITS = 32,
    SONG_MOST_CURVES = 30, // running at once
    SONG_PATCH_BITS = 12,
    SONG_MOST_PATCHES = 1 << SONG_PATCH_BITS,
    SONG_FULL_LEVEL = 255, // amplitude is the square of the level
    SONG_CENTRE = 128,
    SONG_OCTAVE_BITS = 10, // pitch is in 1,024ths of an octave
    SONG_BEAT_BITS = 8,    // a place is bar << SONG_BEAT_BITS | beat, both counting from 1
    SONG_TICK_FRACTION_BITS = 14,
    SONG_TIME_SHIFT = 6,          // times are in units of 64 us
    SONG_VIBRATO_PHASE_BITS = 20, // in a cycle
};

typedef struct song_header {
    uint32_t patch_count, tone_count, slot_count;
    uint32_t loop_offset; // in the events
    uint32_t loop_time;
    uint32_t loop_place; // of the last beat before the loop
    uint32_t first_lead; // delays the song by the time that its first chord needs; see SONG_CROWD
    uint32_t waits[SONG_COMMON_WAITS];
} song_header;

typedef struct song_patch {
    uint32_t sample;   // its index among the sound's
    uint32_t envelope; // the chip's two registers, the first in the low half
    uint32_t vibrato_step, vibrato_delay;
    uint32_t sustains; // a note that was held at a pause is struck again on resuming
} song_patch;

typedef struct song_tone {
    int32_t pitch_and_patch; // pitch << SONG_PATCH_BITS | patch
    unsigned char pan, track, reverb, vibrato;
} song_tone;

// An event is one of these bytes and its operands. A `number` has seven bits to a byte, the highest
// first, with the top bit set in all but the last. A word of zeros follows the last event.
enum {
    SONG_SLOT_MASK = SONG_MOST_SLOTS - 1,
    SONG_NOTE = 0x00,        // + slot; number: tone; byte: level
    SONG_RELEASE = 0x40,     // + slot
    SONG_FREE = 0x80,        // + slot: silences it and gives up its voice
    SONG_COMMON_WAIT = 0xC0, // + index into the header's waits

    // A byte with the slot, then:
    SONG_LEVEL = 0xE0, // byte
    SONG_PAN,          // byte
    SONG_BEND,         // number: twice the change in pitch, complemented if it is negative
    SONG_VIBRATO,      // byte: the depth, as a pitch
    SONG_DAMP,         // nothing: silences it, and keeps its voice for a note that comes soon
    SONG_MOVE,         // byte: a spare slot, in which the note rings on after the jump back

    SONG_WAIT,  // number: ticks
    SONG_TEMPO, // two numbers: a tick's whole microseconds, and its fraction
    SONG_CROWD, // byte: how early to end the next wait, so that a large chord is on time
    SONG_BEAT,
    SONG_BAR,
    SONG_MARKER, // number
    SONG_REPEAT, // two numbers: how many waits to play, starting at which offset; never nested
    SONG_LOOP,   // number: bytes to skip if no pass is left
    SONG_JUMP,   // to the loop's start
    SONG_CLOSE,  // the written end, after which notes only ring out
    SONG_END,

    // A curve is a run of values that notes share, such as an instrument's envelope. Running curves
    // all step together, and each is started on a step and takes its first value on the next.
    SONG_CURVES, // two numbers: the ticks in a step, and the size of the values; then the values
    // A byte with the slot and one with the steps to play; a byte, if any is named here; and then a
    // number: where it starts in the values.
    SONG_LEVEL_CURVE, // byte: see song_scaled_level()
    SONG_PAN_CURVE,   // byte: added to each value
    SONG_BEND_CURVE,  // its values are numbers, as for SONG_BEND
};

static inline uint32_t song_scaled_level(uint32_t value, uint32_t scale)
{
    return value * (scale + 1) >> 8;
}

static inline uint32_t song_next_bar(uint32_t place)
{
    return ((place >> SONG_BEAT_BITS) + 1) << SONG_BEAT_BITS | 1;
}
