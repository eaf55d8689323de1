// The table of calls in player/call_table.h, as data for those who read or write scenes.
#pragma once

#include "player/event.h"

enum { SCENE_LONGEST_SECONDS = 2 * 60 * 60 };

typedef enum scene_unit {
    // Numbers. The event holds round(number * scale) + offset, where a level is first made linear.
    SCENE_UNIT_WHOLE,
    SCENE_UNIT_DECIBELS,
    SCENE_UNIT_PAN, // -1 to 1
    SCENE_UNIT_CENTS,
    SCENE_UNIT_RATIO,
    SCENE_UNIT_SECONDS,
    SCENE_UNIT_HERTZ,
    SCENE_UNIT_PITCH,     // in Hz, or a note name
    SCENE_UNIT_BBC_PITCH, // as in SOUND, or a note name
    SCENE_UNIT_BBC_COUNTS,

    SCENE_UNIT_PLACE,     // milliseconds or samples; the event's next word says whether samples
    SCENE_UNIT_WORD,      // nothing but the key's words
    SCENE_UNIT_FLAG,      // true or false, whose words' values are bits to set
    SCENE_UNIT_NAME,      // one of a list; the event holds its index + offset
    SCENE_UNIT_TRACK,     // of the song that the event acts on, by name or number
    SCENE_UNIT_SOUND,     // as a name
    SCENE_UNIT_NEW_SOUND, // the same, and the event starts it
    SCENE_UNIT_LABEL,     // another name for that play
    SCENE_UNIT_HANDLE,
    SCENE_UNIT_COUNT
} scene_unit;

// The lists of names that a machine's build supplies.
typedef enum scene_list {
    SCENE_SOUNDS,
    SCENE_BUSES,
    SCENE_BANKS,
    SCENE_AMBIENCES,
    SCENE_TAGS,
    SCENE_LIST_COUNT
} scene_list;

// What a handle may name.
enum { SCENE_PLAYS = 1 << 0, SCENE_PORTS = 1 << 1, SCENE_ANY_BUS = 1 << 2 };

typedef enum scene_presence {
    SCENE_OPTIONAL,
    SCENE_REQUIRED,
    SCENE_CHANGE, // each of these that is given makes a call of its own, and one must be
} scene_presence;

typedef struct scene_word {
    const char *text;
    int32_t value;
} scene_word;

// A verb or an option. Zero is "none" for all but the unit.
typedef struct scene_key {
    const char *name;
    scene_unit unit;
    double least, most;
    int32_t scale, offset;
    const scene_word *words; // taken besides the unit's values; the list ends in one with no text
    scene_list list;
    uint32_t handles;
    uint32_t kinds;        // a bit for each keyon_kind that the sound may be
    const char *kind_name; // and those in words, such as "a stream"

    scene_presence presence;
    // A number or a word, as a scene would write it. With none: zero, or KEYON_PLAY_DEFAULTS.
    const char *default_text;
    bool is_exclusive;  // of the other such keys that go to the same field
    uint32_t features;  // that a machine needs for it, besides the call's
    const char *advice; // for a sound of another kind, another word, or two exclusive keys

    size_t field; // the offset in the event of the word that holds its value
    // Giving the key also sets this word, such as to the property that the value is for.
    size_t selector_field;
    int32_t selector;
} scene_key;

// Where rows share a verb, the first takes every value but the words of later rows. Rows whose
// verbs take the same values differ in their changes, and one entry may make the calls of them all.
typedef struct scene_call {
    scene_op op;
    uint32_t features;
    const char *help;
    const scene_key *keys; // the verb and then its options; the list ends in one with no name
} scene_call;

// The list ends in one with no keys.
extern const scene_call SCENE_CALLS[];

static inline bool scene_has_features(uint32_t features, uint32_t needed)
{
    return (features & needed) == needed;
}
