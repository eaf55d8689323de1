// The key table as data.
#include "project/keys.h"

#include "audio/sample.h"
#include "audio/synth.h"
#include "music/chip_table.h"

const char *const MACHINE_NAMES[] = {EVERY_MACHINE, NULL};
const char *const MACHINE_TITLES[] = {"PlayStation", "Dreamcast", "Atari 2600", "BBC Micro"};

#define RANGE(from, to) .least = (from), .most = (to)
#define ITEMS(from, to) .least_items = (from), .most_items = (to)
#define MEANINGS(...) ((const double[]){__VA_ARGS__})

// What several rows have in common.
#define SWITCH(on, off) .words = WORDS("true", "false"), .meanings = MEANINGS(on, off)
#define SEND RANGE(SEND_OFF, 0), SWITCH(0, SEND_OFF)
#define AUTOMATIC .words = WORDS("auto", "false", "true")
#define EFFORT .words = WORDS("normal", "fast", "best")
#define CUTOFF RANGE(20, 22050), .words = WORDS("open"), .meanings = MEANINGS(20000)
#define OR_ANY .words = WORDS("any"), .meanings = MEANINGS(ANY_CHANNEL)
#define OR_OFF .words = WORDS("off"), .meanings = MEANINGS(0)
#define ADDRESS RANGE(0, G_MAXINT) // the target checks these, and reports them in hexadecimal
#define NEEDS_VOICE "that needs a voice, so remove it or use 'mode: stream'"
#define NO_ENVELOPE "remove it, and fade the stream instead"

#define GROUP(group) static const key_row group##_ROWS[] = {
#define ROW(how_many, field_type, value_type, field, written, ...)                                 \
    {written, &value_type##_TYPE, sizeof(field_type), .shape = (how_many), __VA_ARGS__},
#define END(group)                                                                                 \
    {                                                                                              \
        0                                                                                          \
    }                                                                                              \
    }                                                                                              \
    ;                                                                                              \
    const key_type group##_TYPE = {#group, AS_GROUP, sizeof(group), .members = group##_ROWS};
#include "project/keys/all.def"
