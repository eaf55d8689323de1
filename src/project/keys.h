// The model's structs, which are made from the key table in keys/. Each GROUP there is a struct,
// and each of its rows a field: KEY(type, field, "name", the rest of a key_row).
#pragma once

#include "project/key.h"

// What some keys' words mean.
enum { CHANNELS_LEFT = -1, CHANNELS_RIGHT = -2 };
enum { ANY_CHANNEL = -1, PRIORITY_PROTECTED = 256, NORMALIZE_OFF = 1, SEND_OFF = -96 };
enum { REGION_NTSC, REGION_PAL };
typedef enum automatic { AUTOMATIC_AUTO, AUTOMATIC_OFF, AUTOMATIC_ON } automatic;

#define KEY(type, field, ...) ROW(KEY_ONE, type, type, field, __VA_ARGS__)
#define LIST(type, field, ...) ROW(KEY_LIST, KEY_ITEMS(type), type, field, __VA_ARGS__)
#define BY_NAME(type, field, ...) ROW(KEY_BY_NAME, KEY_ITEMS(type), type, field, __VA_ARGS__)
#define CURVE(type, field, ...) ROW(KEY_CURVE, curve_key, type, field, __VA_ARGS__)

typedef KEY_ITEMS(number_key) curve_key;

#define GROUP(group)                                                                               \
    extern const key_type group##_TYPE;                                                            \
    typedef struct group {                                                                         \
        source_span from;
#define ROW(shape, field_type, type, field, ...) field_type field;
#define END(group)                                                                                 \
    }                                                                                              \
    (group);
#include "project/keys/all.def"
