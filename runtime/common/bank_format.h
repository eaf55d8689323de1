// The layout of a bank, shared by the compiler and the runtime. All of it is little-endian.
//
//     header | project block | tables | the data of each segment
//
// Each part is a whole number of 64-byte units. The compiler fixes every address, so the runtime
// has no allocator: the project block, the same in all of a project's banks, goes to the start of
// the game's table memory, the tables to their offset in it, and each segment to its address in
// sound RAM. Their fields are words or unsigned bytes, since the ARM7DI can load nothing else.
//
// The structs here never grow. Whatever is new goes in a section, with a feature if a driver must
// not pass over it. A bank of version 1 is one with neither.
#pragma once

#include "common/arithmetic.h"

#define KEYON_FOURCC(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (uint32_t)(d) << 24)
#define KEYON_BANK_MAGIC KEYON_FOURCC('K', 'Y', 'B', 'K')

enum {
    KEYON_BANK_VERSION = 2,
    KEYON_BANK_UNIT = 64,
    KEYON_BANK_UNIT_WORDS = KEYON_BANK_UNIT / 4,
    KEYON_MOST_TABLE_WORDS = 1 << 19,
    KEYON_MOST_GAIN = 4 * KEYON_UNITY - 1,
    KEYON_MOST_RATE = (2 << KEYON_RATE_BITS) - 1,
    KEYON_MOST_PASSES = 0x7FFF,
    KEYON_MOST_FADE_MS = 10 * 60 * 1000,
    KEYON_MOST_BUS_VOLUME = 16 * KEYON_UNITY - 1, // also times the master's
};

// What a bank may need of its driver, a bit each. No bit is ever given another meaning.
enum {
    KEYON_FEATURE_BUS_VOLUMES = 1 << 0,
    KEYON_FEATURE_DELAYS = 1 << 1,
    KEYON_KNOWN_FEATURES = KEYON_FEATURE_BUS_VOLUMES | KEYON_FEATURE_DELAYS,
};

typedef struct keyon_bank_header {
    uint32_t magic, version;
    uint32_t target;           // four letters, from the machine's format.h
    uint32_t bank;             // its BANK_ ID
    uint32_t total_bytes;      // of the file
    uint32_t project_words;    // with padding, as is table_words
    uint32_t project_checksum; // banks that differ in it cannot be loaded together
    uint32_t table_offset, table_words;
    uint32_t table_checksum; // which covers the segments' own
    // Hashes of the project's name, and of the names and IDs by which a game reaches into this
    // bank. They are zero in a bank from Keyon 0.1.
    uint32_t project_key, ids_key;
    // If its last segment's address is in use, the loader may try further ones. The low six bits
    // say how many, and the rest is the distance between them in bytes.
    uint32_t other_places;
    uint32_t features; // a driver that lacks one of these must refuse the bank
    uint16_t project_sections, table_sections; // how many keyon_section each block has
    uint32_t header_checksum;                  // of the words above
} keyon_bank_header;

// An array, at an offset in words from the start of the block that holds the span.
typedef struct keyon_span {
    uint32_t offset, count;
} keyon_span;

#define KEYON_SPAN_ITEMS(type, block, span) ((type *)((uint32_t *)(block) + (span).offset))

// A list of these follows the keyon_project or keyon_bank at the head of a block. A driver passes
// over the tags that it does not know.
typedef struct keyon_section {
    uint32_t tag;
    keyon_span words;
} keyon_section;

// In the project block: each bus's volume, where KEYON_UNITY is 0 dB.
#define KEYON_SECTION_BUS_VOLUMES KEYON_FOURCC('B', 'V', 'O', 'L')
// In the tables: a keyon_feature_name for each of the header's features.
#define KEYON_SECTION_FEATURES KEYON_FOURCC('N', 'E', 'E', 'D')
// In the tables: a keyon_delay for each sound that has one.
#define KEYON_SECTION_DELAYS KEYON_FOURCC('D', 'L', 'A', 'Y')

// The bank has the names because a driver must be able to name a feature that is newer than itself.
typedef struct keyon_feature_name {
    uint32_t feature;
    char text[20]; // ends in a zero
} keyon_feature_name;

typedef struct keyon_delay {
    uint32_t sound, ms;
} keyon_delay;

// Whether a list of `count` that follows a head of `head_words`, and all that it lists, lie within
// the block's `words`. It is in bank_checks.c.
bool keyon_sections_fit(const void *block, uint32_t head_words, uint32_t count, uint32_t words);

// The words of the section with this tag, or an empty span.
static inline keyon_span keyon_find_section(const void *list, uint32_t count, uint32_t tag)
{
    for (const keyon_section *section = list; count--; section++) {
        if (section->tag == tag)
            return section->words;
    }
    return (keyon_span){0, 0};
}

// What plays a sound. A game links in only the players that it enables. A new kind is a feature.
typedef enum keyon_kind {
    KEYON_KIND_SAMPLE,
    KEYON_KIND_STREAM,
    KEYON_KIND_DISC,
    KEYON_KIND_SONG,
    KEYON_KIND_COUNT
} keyon_kind;

typedef enum keyon_pool { KEYON_POOL_EFFECTS, KEYON_POOL_SONGS, KEYON_POOL_COUNT } keyon_pool;

typedef struct keyon_voice_range {
    uint32_t first, count;
} keyon_voice_range;

// While anything plays on `source`, `target` is held at `level`.
typedef struct keyon_duck {
    uint32_t source, target, level, attack_ms, release_ms;
} keyon_duck;

typedef struct keyon_ambience_entry {
    uint32_t sound;
    uint32_t key; // a hash of its name, for saved settings
} keyon_ambience_entry;

typedef struct keyon_project {
    keyon_voice_range pools[KEYON_POOL_COUNT]; // they may overlap
    // Sound RAM outside the banks that the driver writes: stream rings and the like.
    uint32_t work_address, work_bytes;
    // Sound RAM filled with `reverb_silence` before the reverb starts.
    uint32_t reverb_address, reverb_bytes, reverb_silence;
    keyon_span bus_keys;  // words: a hash of each bus's name
    keyon_span ducks;     // keyon_duck
    keyon_span ambiences; // keyon_ambience_entry
    keyon_span tags;      // words: each tag's sound
    keyon_span chip;      // words: the back end's own
    // Words: each player's own. Any later kind's go in a section.
    keyon_span players[KEYON_KIND_SONG + 1];
} keyon_project;

// Banks that hold the same samples give them one address, so they are stored once.
typedef struct keyon_segment {
    uint32_t address, bytes, checksum;
} keyon_segment;

// A sample of one or two channels in sound RAM, and how the chip is to play it.
typedef struct keyon_sample {
    uint32_t address, channel_bytes, channels; // the second channel follows the first
    uint32_t frames;
    uint32_t loop_start, loop_end; // the end is exclusive, and zero without a loop
    uint32_t loop_repeats;         // see keyon_stored_passes()
    uint32_t rate;                 // see KEYON_RATE_BITS
    uint32_t gain;                 // the sound's volume, less headroom, plus what encoding took off
    // The rest of the bank's sample_words are the back end's own.
} keyon_sample;

// A stored loop may hold the recording's loop several times, to fill whole blocks. This turns
// passes of the recording's loop into the nearest number of passes of the stored one. 0 stays
// endless.
KEYON_INLINE uint32_t keyon_stored_passes(uint32_t passes, uint32_t loop_repeats)
{
    if (!passes || loop_repeats < 2)
        return passes;
    return passes < loop_repeats ? 1 : (passes + loop_repeats / 2) / loop_repeats;
}

// The end of its loop, or of the sample if it has none.
KEYON_INLINE uint32_t keyon_sample_end(const keyon_sample *record)
{
    return record->loop_end ? record->loop_end : record->frames;
}

KEYON_INLINE const uint32_t *keyon_sample_chip_words(const keyon_sample *record)
{
    return (const uint32_t *)(record + 1);
}

// The top of a sound's flags says how much quieter than a loud one its recording is, in steps of 3
// dB.
enum { KEYON_QUIETNESS_SHIFT = 4, KEYON_MOST_QUIETNESS = 15 };

typedef struct keyon_sound {
    uint32_t id;
    uint8_t kind, bus;
    uint8_t limit; // of instances; 0 is none
    uint8_t flags; // added to the play options'; and see KEYON_QUIETNESS_SHIFT
    uint8_t send_bus;
    uint8_t last_variant; // that the engine played, counted from 1; zero in the file
    uint8_t name_hash[2]; // banks that differ in it for one ID cannot be loaded together
    uint32_t priority;
    int32_t pan;
    uint32_t send, direct;
    uint32_t passes;                  // 0 is endless
    uint32_t vary_pitch, vary_volume; // the most either way, both as a pitch: 6.02 dB an octave
    uint32_t first_sample, sample_count;
    keyon_span data; // words: its player's own
} keyon_sound;

typedef struct keyon_bank {
    keyon_span segments; // keyon_segment
    keyon_span sounds;   // keyon_sound, by rising ID
    keyon_span samples;  // keyon_sample, every sample_words
    uint32_t sample_words;
} keyon_bank;

KEYON_INLINE const keyon_sample *keyon_bank_sample(const keyon_bank *bank, uint32_t index)
{
    const uint32_t *first = KEYON_SPAN_ITEMS(const uint32_t, bank, bank->samples);
    return (const keyon_sample *)(first + index * bank->sample_words);
}

// NULL if the bank lacks it.
static inline keyon_sound *keyon_bank_find_sound(const keyon_bank *bank, uint32_t id)
{
    keyon_sound *sounds = KEYON_SPAN_ITEMS(keyon_sound, bank, bank->sounds);
    uint32_t low = 0, high = bank->sounds.count;
    while (low < high) {
        uint32_t middle = (low + high) >> 1;
        if (sounds[middle].id == id)
            return &sounds[middle];
        if (sounds[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}
