// All that the client and the engine share: commands one way, status the other. It is made of
// words, since they may be on two CPUs with a 32-bit bus between them.
#pragma once

#include "common/bank_format.h"
#include "common/console.h"

enum {
    // Songs and disc audio need no voice to exist, and a new sound exists before it steals.
    KEYON_MOST_INSTANCES = KEYON_MOST_VOICES + KEYON_MOST_VOICELESS + 1,
    KEYON_ALL_PORTS = KEYON_PORT_COUNT + KEYON_STREAM_PORT_COUNT,
    KEYON_FIRST_HANDLE = 0x10000, // above the ports, the buses and any sound ID passed by mistake
    KEYON_QUEUE_WORDS = 512,
    KEYON_COMMAND_VALUES = 12,
    KEYON_OUTCOMES = 64,
};

typedef enum keyon_op {
    KEYON_OP_CONFIGURE,      // first voice, voice count: the project block is new
    KEYON_OP_FORGET_PROJECT, // it is about to be overwritten
    KEYON_OP_BUS_VOLUMES,    // the offset of their section in the project block, its words
    KEYON_OP_ADD_BANK,       // slot, table offset
    KEYON_OP_REMOVE_BANK,    // slot
    KEYON_OP_SEED,           // seed
    KEYON_OP_PLAY,           // see keyon_play_value
    KEYON_OP_STOP,           // fade time
    KEYON_OP_PAUSE,          // whether to be paused
    KEYON_OP_FADE,           // target, time; the property is the command's detail
    KEYON_OP_LOOPS,          // mode, count
    KEYON_OP_BUS_SETTING,    // level
    KEYON_OP_RESET_PORT,
    // This plus a keyon_kind goes to that player, with its own operation as the detail.
    KEYON_OP_PLAYER,
} keyon_op;

// Each is relative to its default, so that a plain play is mostly zeros.
typedef enum keyon_play_value {
    KEYON_PLAY_SOUND,
    KEYON_PLAY_VOLUME, // less KEYON_UNITY
    KEYON_PLAY_PAN,
    KEYON_PLAY_PITCH,
    KEYON_PLAY_PRIORITY, // less KEYON_OWN
    KEYON_PLAY_PORT,     // counted from 1
    KEYON_PLAY_FADE_MS,
    KEYON_PLAY_FLAGS,
    KEYON_PLAY_SPEED, // less KEYON_UNITY
    KEYON_PLAY_LOOP_MODE,
    KEYON_PLAY_LOOP_COUNT,
    KEYON_PLAY_DELAY_MS,
} keyon_play_value;

enum {
    KEYON_GAME_FLAGS = KEYON_SPARE_VOICES | KEYON_EQUAL_POWER | KEYON_START_PAUSED,
    KEYON_IS_AMBIENCE = 0x100, // a play's flag that only the ambience calls set
};

// Trailing zeros are not sent. The client has checked every range, and converted cents.
typedef struct keyon_command {
    uint8_t op, detail;
    uint8_t word_count, unused;
    keyon_handle handle;
    int32_t values[KEYON_COMMAND_VALUES];
} keyon_command;

// A ring. Both counts run on for ever, and each is written by one side.
typedef struct keyon_queue {
    volatile uint32_t written, taken;
    volatile uint32_t words[KEYON_QUEUE_WORDS];
} keyon_queue;

typedef struct keyon_progress {
    uint32_t position, played;
} keyon_progress;

// The status of a live sound. The engine works on these very words, so publishing costs nothing.
typedef struct keyon_record {
    keyon_handle handle; // KEYON_NO_HANDLE while it is free
    // Milliseconds until it starts, negated while the game has it paused; 0 once it has started.
    // Meanwhile `state` is KEYON_PAUSED, which is what holds its player back.
    int32_t delay_ms;
    uint32_t state, sound;
    int32_t properties[KEYON_PROPERTY_COUNT];
    keyon_progress progress;
    uint32_t sample_rate;     // the sound's own; see KEYON_RATE_BITS
    uint32_t player_words[4]; // its player's own
} keyon_record;

// What became of a play: KEYON_ENDED, KEYON_STOLEN, KEYON_REFUSED by its player, or one of these.
enum {
    KEYON_STOLEN_BY_OVERLOAD = KEYON_STOLEN + 1,
    KEYON_REFUSED_BY_OVERLOAD,
    KEYON_REFUSED_AS_MISSING,
    KEYON_REFUSED_AT_LIMIT,
    KEYON_REFUSED_A_VOICE,
    // A live sound has this plus half its record's index. Half narrows the search to two records,
    // and leaves the rest of the word for the handle.
    KEYON_OUTCOME_LIVE,
};

_Static_assert(KEYON_OUTCOME_LIVE + KEYON_MOST_INSTANCES / 2 < KEYON_OUTCOMES, "outcomes must fit");

typedef struct keyon_mailbox {
    keyon_queue queue;
    keyon_handle newest_handle; // the last that the engine has seen played
    keyon_handle port_handles[KEYON_ALL_PORTS];
    // A handle's lowest bits choose the word, which holds its other bits and its outcome.
    uint32_t outcomes[KEYON_OUTCOMES];
    keyon_counters counters;
    uint32_t first_record, record_stride; // in bytes from the mailbox
} keyon_mailbox;

// Reads a word of `outcomes`. If another handle has since taken it over, the result says to search
// every record.
KEYON_INLINE uint32_t keyon_outcome_of(uint32_t word, keyon_handle handle)
{
    return (word ^ handle) < KEYON_OUTCOMES ? word % KEYON_OUTCOMES : KEYON_OUTCOME_LIVE;
}

// For an outcome that is not live.
KEYON_INLINE keyon_state keyon_state_of(uint32_t outcome)
{
    if (outcome > KEYON_STOLEN_BY_OVERLOAD)
        return KEYON_REFUSED;
    return keyon_min(outcome, KEYON_STOLEN);
}

KEYON_INLINE bool keyon_is_port(keyon_handle handle)
{
    return handle - KEYON_PORT(0) < KEYON_ALL_PORTS;
}

KEYON_INLINE bool keyon_is_bus(keyon_handle handle)
{
    return handle - KEYON_BUS(0) < KEYON_MOST_BUSES;
}

// Whether a call may be given it. KEYON_NO_HANDLE is as harmless as any sound that was refused.
KEYON_INLINE bool keyon_is_handle(keyon_handle handle)
{
    return !handle || handle >= KEYON_FIRST_HANDLE || keyon_is_port(handle) || keyon_is_bus(handle);
}
