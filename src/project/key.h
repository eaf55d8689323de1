// What a row of the key table holds, and the types of value that it can name.
#pragma once

#include "base/duration.h"
#include "base/source_span.h"
#include "base/word_list.h"

typedef enum machine_id {
    MACHINE_PS1,
    MACHINE_DREAMCAST,
    MACHINE_VCS,
    MACHINE_BBC,
    MACHINE_COUNT,
} machine_id;

#define EVERY_MACHINE "ps1", "dreamcast", "vcs", "bbc"
extern const char *const MACHINE_NAMES[];  // as a project writes them; ends in NULL
extern const char *const MACHINE_TITLES[]; // for people

enum {
    ON_PS1 = 1 << MACHINE_PS1,
    ON_DREAMCAST = 1 << MACHINE_DREAMCAST,
    ON_VCS = 1 << MACHINE_VCS,
    ON_BBC = 1 << MACHINE_BBC,
    ON_SAMPLED = ON_PS1 | ON_DREAMCAST,
    ON_TONAL = ON_VCS | ON_BBC,
};

// What a sound is made from.
typedef enum source_kind {
    FROM_RECORDING = 1 << 0,
    FROM_SYNTH = 1 << 1,
    FROM_MIDI = 1 << 2,   // a score whose instruments come from a SoundFont
    FROM_MODULE = 1 << 3, // any other score in a file
    FROM_NOTES = 1 << 4,
    FROM_VGM = 1 << 5,
    FROM_BASIC = 1 << 6,
    FROM_FRAMES = 1 << 7,
    FROM_DATA = 1 << 8,
    FROM_ROUTINE = 1 << 9,
    FROM_TIATRACKER = 1 << 10, // or Furnace's export, which is also of the TIA's registers
    FROM_AUDIO = FROM_RECORDING | FROM_SYNTH,
    FROM_SCORE = FROM_MIDI | FROM_MODULE | FROM_NOTES,
    FROM_ANY = 2 * FROM_TIATRACKER - 1,
} source_kind;

// Where a machine that plays samples takes a sound from.
typedef enum play_mode { MODE_RESIDENT, MODE_STREAM, MODE_XA, MODE_CDDA } play_mode;

enum {
    IN_RESIDENT = 1 << MODE_RESIDENT,
    IN_XA = 1 << MODE_XA,
    IN_VOICE = IN_RESIDENT | 1 << MODE_STREAM,
};

// How many values a key has.
typedef enum key_shape {
    KEY_ONE,
    KEY_LIST,    // where one value counts as a list of one
    KEY_BY_NAME, // a map whose names the user chooses
    KEY_CURVE,   // a list, or a map from times to values
} key_shape;

typedef struct key_type key_type;

// A field that is left zero sets no limit.
typedef struct key_row {
    const char *name; // NULL for the part of a group that only its short form gives
    const key_type *type;
    size_t size; // of its field. Fields lie end to end, since a source_span aligns each

    double least, most; // in the type's unit
    unsigned least_items, most_items;
    const char *const *words; // that it takes, beside any numbers
    const double *meanings;   // one for each word; without them, a word means its index
    double preset;            // the default...
    const char *usual;        // ...or else, where there is more to say, the default in words
    key_shape shape;
    bool is_required;
    bool is_short_form; // `group: x` means `group: {this: x}`
    bool may_be_off;    // `off` is the same as leaving it out

    unsigned machines, sources, modes; // where it has an effect
    bool acts_on_fits;                 // and besides, on a recording that is fitted to a chip
    source_kind gives;                 // for a key that is a sound's source
    unsigned last_resort_on; // machines that take any other source that is shared beside this one
    // Sources that ignore it where it is shared with another machine's source, which it describes.
    unsigned unless_shared;
    bool is_harmless; // with another source or mode it draws a warning, not an error
    bool affects_encoding;

    const char *instead; // advice where the machine or the mode is why it has no effect
    const char *help;
    const char *example; // as YAML
} key_row;

// How the model holds a value.
typedef enum key_storage {
    AS_FLAG,
    AS_WHOLE,
    AS_NUMBER,
    AS_TIME,
    AS_RANGE,
    AS_LOUDNESS,
    AS_TEXT,
    AS_GROUP,
} key_storage;

struct node;
struct key_reader;

struct key_type {
    const char *name;
    key_storage storage;
    size_t size;
    const char *noun; // "a level"
    const char *unit; // of a row's numbers: "dB"
    bool (*read)(struct key_reader *in, const key_row *row, const struct node *value, void *out);
    const key_row *members; // of a group; the last has no type
};

// Every value starts with where it came from. For one that was left out, or could not be read,
// `from.text` is NULL, `from.at` is its group's place, and the rest is the default.
#define GIVEN(value) ((value).from.text != NULL)

#define KEY_VALUE(type)                                                                            \
    struct {                                                                                       \
        source_span from;                                                                          \
        type value;                                                                                \
    }

#define KEY_ITEMS(type)                                                                            \
    struct {                                                                                       \
        source_span from;                                                                          \
        unsigned count;                                                                            \
        type *items;            /* NOLINT(bugprone-macro-parentheses) */                           \
        struct time_key *names; /* of a map's items; a curve's also have their values */           \
    }

typedef struct time_key {
    source_span from;
    duration value;
} time_key, frames_key, loop_point_key;

typedef KEY_VALUE(bool) flag_key;
typedef KEY_VALUE(int) whole_key, choice_key, bytes_key, sound_pitch_key;
// A number, or else `symbol`, an expression for the game's assembler, and the default.
typedef struct {
    source_span from;
    int value;
    const char *symbol;
} address_key;
typedef KEY_VALUE(double) number_key, seconds_key, hertz_key, pitch_key, level_key,
    interval_key, ratio_key, pan_key;
typedef struct {
    source_span from;
    int first, last;
} range_key;
typedef struct {
    source_span from;
    double value;
    bool is_peak; // in dB; otherwise it is in LUFS
} loudness_key;
// A listing has its line ends put back where YAML folded them.
typedef struct {
    source_span from;
} text_key, path_key, listing_key;

extern const key_type flag_key_TYPE, whole_key_TYPE, choice_key_TYPE, bytes_key_TYPE,
    sound_pitch_key_TYPE, seconds_key_TYPE, hertz_key_TYPE, pitch_key_TYPE, level_key_TYPE,
    interval_key_TYPE, ratio_key_TYPE, pan_key_TYPE, time_key_TYPE, frames_key_TYPE,
    loop_point_key_TYPE, range_key_TYPE, loudness_key_TYPE, text_key_TYPE, path_key_TYPE,
    listing_key_TYPE, address_key_TYPE;

// The value, or `usual` if it is absent. For a range that the table cannot give, since it depends
// on the machine or on other keys: outside it, this reports the value and returns `usual`.
int key_within(const whole_key *given, int least, int most, int usual, diagnostics *diag);

// The one wording for a key that has no effect. `where` is as in "the Atari 2600".
void report_no_effect(diagnostics *diag, bool is_error, source_span given, const char *where,
                      const char *advice);
