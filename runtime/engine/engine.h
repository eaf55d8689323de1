// The engine: the chip's side of the driver, the same on the R3000, the ARM7 and the desktop.
//
// An *instance* is one playing of a sound. Its *player* claims *voices* for it, and the chip's
// back end sounds them. The engine keeps the instances' properties, fades and buses.
//
// For the ARM7DI's sake, data is words and unsigned bytes only, and products fit 32 bits.
#pragma once

#include "common/protocol.h"
#include "engine/fade.h"

typedef struct keyon_engine keyon_engine;
typedef struct keyon_instance keyon_instance;
typedef struct keyon_voice keyon_voice;
typedef struct keyon_player keyon_player;

// ---- Voices ----

typedef enum keyon_voice_state {
    KEYON_VOICE_FREE,
    KEYON_VOICE_CLAIMED, // has an owner, which has not started it
    KEYON_VOICE_WAITING, // starts once it and its partner have fallen silent
    KEYON_VOICE_PLAYING,
    KEYON_VOICE_RELEASING, // dying away; it has no owner if it was cut
} keyon_voice_state;

typedef enum keyon_release {
    KEYON_RELEASE_NATURAL, // by the sample's envelope
    KEYON_RELEASE_CUT,     // as fast as does not click
    KEYON_RELEASE_ABANDON, // a cut that reads no more sound RAM, which is about to be reused
} keyon_release;

struct keyon_voice {
    // In this order GCC cannot test both flags with one halfword load.
    uint8_t index;
    uint8_t is_sounding; // from the back end's start until it reports the end
    uint8_t is_paused;
    uint8_t state;
    keyon_instance *owner;
    uint32_t priority, age;
    void *chip_state; // for a back end that would find it more slowly by the index

    // What the player asks for. Claiming zeroes it.
    const keyon_sample *sample; // not to be read after a cut
    keyon_voice *partner;       // the other half of a stereo pair
    keyon_progress *progress;   // where the back end reports, if anywhere
    uint32_t passes;            // through its loop; 0 is endless
    uint32_t first_frame;       // where in the sample to start
    uint32_t level;             // 0 to KEYON_UNITY
    int32_t pan;
    uint32_t rate;
    uint32_t send, direct;
    uint8_t send_bus;
    uint8_t channel; // of the sample
    uint8_t tag;     // the player's own
};

// What a tick is busy with.
typedef enum keyon_task {
    KEYON_TASK_FOLLOWING, // the voices, through their samples
    KEYON_TASK_REFILLING, // the rings through which a back end plays long sounds
    KEYON_TASK_COMMANDS,
    KEYON_TASK_FADES,
    KEYON_TASK_PLAYERS, // of songs and streams
    KEYON_TASK_STARTS,
    KEYON_TASK_COUNT,
} keyon_task;

// A back end. The engine calls the per-voice functions only for voices that it has started.
typedef struct keyon_chip {
    uint32_t voice_count;
    // If it takes two writes to key on all voices, a bit for each that the first write keys on.
    uint32_t first_key_voices;
    // Takes over the voices in engine->pools, and applies the project's chip words. With none, it
    // turns off the reverb.
    void (*configure)(keyon_engine *engine, const uint32_t *words, uint32_t count);
    // Calls keyon_voice_ended() for each voice that has run out or died away.
    void (*poll)(keyon_engine *engine, uint32_t elapsed_us);
    // Optional: urgent work, such as refilling a ring. A long tick calls it between its jobs.
    void (*keep_up)(keyon_engine *engine);
    // Optional: for whoever measures where a tick's time goes.
    void (*note_task)(keyon_engine *engine, keyon_task task);
    // The voice is silent. Voices started in one tick start on one sample.
    void (*start)(keyon_engine *engine, keyon_voice *voice);
    void (*update)(keyon_engine *engine, keyon_voice *voice); // level, pan and rate
    void (*set_sends)(keyon_engine *engine, keyon_voice *voice);
    void (*set_passes)(keyon_engine *engine, keyon_voice *voice);
    void (*set_paused)(keyon_engine *engine, keyon_voice *voice);
    void (*release)(keyon_engine *engine, keyon_voice *voice, keyon_release how);
    // Ends the tick. Returns whether the back end needs another.
    bool (*commit)(keyon_engine *engine);
} keyon_chip;

// A console has one chip, and naming it lets the compiler inline the back end.
#ifdef KEYON_CONSOLE
extern const keyon_chip KEYON_CONSOLE_CHIP;
#define KEYON_CHIP(engine) (&KEYON_CONSOLE_CHIP)
#else
#define KEYON_CHIP(engine) ((engine)->chip)
#endif

// ---- Instances ----

enum {
    KEYON_FADING_PROPERTIES = KEYON_SEND,
    KEYON_PRESENCE = KEYON_FADING_PROPERTIES, // the index of the ramp that fades it in or out
    KEYON_RAMP_COUNT,
};

struct keyon_instance {
    keyon_record record;
    keyon_voice *voices[2]; // the engine updates these; a song manages its own, elsewhere
    struct keyon_bus *bus;
    uint32_t gain;        // own_gain times the fade in or out
    uint32_t base_rate;   // a song's is 1, which leaves `rate` as the factor for its notes
    uint32_t level, rate; // from all the above; a loud bus can take `level` over KEYON_UNITY

    uint32_t moving; // a bit for each ramp in progress
    union {
        uint32_t next_end_ms; // when the first of those ends
        keyon_instance *next_free;
    };
    keyon_ramp ramps[KEYON_RAMP_COUNT];
    keyon_instance *next_changing;
    uint8_t is_changing; // on the engine's `changing` list
    uint8_t is_stopping, index;
    uint8_t port; // counted from 1

    uint32_t own_gain, priority, flags, passes;
    const keyon_sound *sound;
    const keyon_bank *bank;
    keyon_player *player;
    void *player_state;
};

// A player puts this at the head of its state. Those marked optional may be NULL.
struct keyon_player {
    // Claims what it needs and sets own_gain and base_rate, or returns false to be refused.
    bool (*start)(keyon_player *player, keyon_engine *engine, keyon_instance *instance);
    // Optional: `level`, `rate`, the pan or the sends have changed, and it has no `voices`.
    void (*update)(keyon_player *player, keyon_engine *engine, keyon_instance *instance);
    // Optional: the record's state has changed between playing and paused. By default its
    // `voices` pause.
    void (*set_paused)(keyon_player *player, keyon_engine *engine, keyon_instance *instance);
    // Optional: `passes` has changed. By default its `voices` take it.
    void (*set_passes)(keyon_player *player, keyon_engine *engine, keyon_instance *instance);
    // Optional: winds down, and calls keyon_instance_finish() then or later. By default its
    // `voices` are released.
    void (*stop)(keyon_player *player, keyon_engine *engine, keyon_instance *instance);
    // Optional: a voice is no longer its own. By default losing one finishes the instance.
    void (*voice_lost)(keyon_player *player, keyon_engine *engine, keyon_instance *instance,
                       keyon_voice *voice, bool was_stolen);
    // Optional: the instance is over, and all of its voices have been cut.
    void (*finished)(keyon_player *player, keyon_engine *engine, keyon_instance *instance);
    // Optional: `instance` is NULL unless the command's handle is a live one of this player's.
    void (*command)(keyon_player *player, keyon_engine *engine, keyon_instance *instance,
                    const keyon_command *command);
    // Optional: runs after the commands and fades. Returns whether it needs another tick.
    bool (*tick)(keyon_player *player, keyon_engine *engine, uint32_t elapsed_us);
    // How many instances it has. It is not ticked at 0, so one that needs every tick starts at 1.
    uint32_t users;
};

// ---- The engine ----

typedef struct keyon_bus {
    uint32_t level;     // own_level times the master's
    uint32_t own_level; // `volume` times the three factors
    uint32_t volume;    // the project's
    uint32_t playing;   // instances that are not paused
    uint32_t duck_release_ms;
    struct keyon_bus_factor {
        int32_t value;
        keyon_ramp ramp;
    } fader, setting, duck;
} keyon_bus;

enum { KEYON_VOICE_WORDS = (KEYON_MOST_VOICES + 31) / 32 };

typedef struct keyon_voice_set {
    uint32_t words[KEYON_VOICE_WORDS];
} keyon_voice_set;

KEYON_INLINE void keyon_add_voice(keyon_voice_set *set, uint32_t index)
{
    set->words[KEYON_VOICE_WORDS > 1 ? index / 32 : 0] |= 1u << index % 32;
}

KEYON_INLINE void keyon_remove_voice(keyon_voice_set *set, uint32_t index)
{
    set->words[KEYON_VOICE_WORDS > 1 ? index / 32 : 0] &= ~(1u << index % 32);
}

struct keyon_engine {
    const keyon_chip *chip;
    uint32_t now_ms, spare_us;
    uint32_t random;
    uint32_t *tables;
    const keyon_project *project; // NULL until the first bank
    keyon_bank *banks[KEYON_MOST_LOADED_BANKS];
    keyon_player *players[KEYON_KIND_COUNT];
    keyon_player sample_player;

    keyon_instance *changing, *free_instances;
    keyon_instance *instances_end; // none from here on has ever been used
    keyon_voice_set pools[KEYON_POOL_COUNT], free_voices, waiting_voices;
    keyon_voice *chosen_voices[2]; // for the present play to claim first: a port's, or a pair
    uint32_t refusal;              // the present play's outcome, if it fails
    uint32_t claims;
    uint32_t moving_buses;
    bool ducks_are_stale;
    uint32_t has_delays; // some instance may be waiting to start

    keyon_voice voices[KEYON_MOST_VOICES];
    keyon_bus buses[KEYON_MOST_BUSES];
    int32_t port_properties[KEYON_ALL_PORTS][KEYON_PROPERTY_COUNT];
    keyon_mailbox mailbox;
    keyon_instance instances[KEYON_MOST_INSTANCES];
};

// Some of them may be free.
#define KEYON_EACH_INSTANCE(instance, engine)                                                      \
    for (keyon_instance * (instance) = (engine)->instances; (instance) < (engine)->instances_end;  \
         (instance)++)

// A back end holds the engine within its own state, and finds that from it.
void keyon_engine_init(keyon_engine *engine, const keyon_chip *chip, uint32_t *tables);
// Returns false if there is nothing for another tick to do until a command arrives.
bool keyon_engine_tick(keyon_engine *engine, uint32_t elapsed_us);
// Moves the clock on without a tick, for the time that an idle engine was not ticked.
void keyon_engine_advance_clock(keyon_engine *engine, uint32_t elapsed_us);
// The part of a tick that empties the queue.
void keyon_engine_run_commands(keyon_engine *engine);
// A number below `count`, which is at most 65,536.
uint32_t keyon_engine_random(keyon_engine *engine, uint32_t count);

KEYON_INLINE void keyon_keep_up(keyon_engine *engine)
{
    if (KEYON_CHIP(engine)->keep_up)
        KEYON_CHIP(engine)->keep_up(engine);
}

// ---- instances.c ----

void keyon_instances_init(keyon_engine *engine);
// The live instance that a sound's handle or a port names, or NULL.
keyon_instance *keyon_instance_find(keyon_engine *engine, keyon_handle handle);
// The sound, and through `bank` the loaded bank that has it; or NULL.
const keyon_sound *keyon_engine_find_sound(const keyon_engine *engine, uint32_t id,
                                           const keyon_bank **bank);
// `command` has a play's values. `sound` is NULL if it is missing, and `bank` if it is in none.
void keyon_instance_play(keyon_engine *engine, const keyon_bank *bank, const keyon_sound *sound,
                         const keyon_command *command);
void keyon_instance_stop(keyon_engine *engine, keyon_instance *instance, uint32_t fade_ms);
void keyon_instance_set_paused(keyon_engine *engine, keyon_instance *instance, bool paused);
void keyon_instance_set_loops(keyon_engine *engine, keyon_instance *instance, uint32_t mode,
                              uint32_t count);
// Starts the instances whose delays run out in a tick of this length.
void keyon_instances_count_down(keyon_engine *engine, uint32_t elapsed_ms);
// Cuts its voices and frees it, leaving `outcome` as its status: see keyon_state_of().
void keyon_instance_finish(keyon_engine *engine, keyon_instance *instance, uint32_t outcome);
// Claims one or two voices as its `voices`, both or neither, and has them play `sample`.
bool keyon_instance_claim(keyon_engine *engine, keyon_instance *instance,
                          const keyon_sample *sample);

// ---- properties.c ----

extern const int32_t KEYON_DEFAULT_PROPERTIES[KEYON_PROPERTY_COUNT];

// `ramp` is a fading property or KEYON_PRESENCE.
void keyon_instance_fade(keyon_engine *engine, keyon_instance *instance, uint32_t ramp,
                         int32_t from, int32_t to, uint32_t ms);
// Replaces KEYON_OWN in its send, its direct level and its send's bus.
void keyon_instance_use_own_sends(keyon_instance *instance);
// Passes its send, direct level and send's bus to its voices.
void keyon_instance_apply_sends(keyon_engine *engine, keyon_instance *instance);
// Puts it on the `changing` list, so that this tick computes its level and rate again.
void keyon_instance_touch(keyon_engine *engine, keyon_instance *instance);
void keyon_instances_advance(keyon_engine *engine);

static inline bool keyon_is_fading_out(const keyon_instance *instance)
{
    return instance->moving & 1 << KEYON_PRESENCE &&
           !keyon_ramp_target(&instance->ramps[KEYON_PRESENCE]);
}

// The game has stopped it, but it can still be heard.
static inline bool keyon_is_leaving(const keyon_instance *instance)
{
    return instance->is_stopping || keyon_is_fading_out(instance);
}

// ---- buses.c ----

void keyon_buses_init(keyon_engine *engine);
// Buses beyond `count` get KEYON_UNITY.
void keyon_buses_set_volumes(keyon_engine *engine, const uint32_t *volumes, uint32_t count);
void keyon_bus_move(keyon_engine *engine, keyon_bus *bus, struct keyon_bus_factor *factor,
                    int32_t target, uint32_t ms);
void keyon_bus_count_playing(keyon_engine *engine, keyon_bus *bus, int32_t change);
void keyon_buses_advance(keyon_engine *engine);

// For an instance that goes on to another sound.
static inline void keyon_instance_move_to_bus(keyon_engine *engine, keyon_instance *instance,
                                              uint32_t index)
{
    if (instance->record.state == KEYON_PLAYING) {
        keyon_bus_count_playing(engine, &engine->buses[index], 1);
        keyon_bus_count_playing(engine, instance->bus, -1);
    }
    instance->bus = &engine->buses[index];
}

// ---- voices.c ----

// A `limit` of no voices leaves the project's pools as they are.
void keyon_voices_configure(keyon_engine *engine, keyon_voice_range limit);
// Returns whether the next two claims will both succeed, and chooses voices that can start
// together.
bool keyon_voices_prepare_pair(keyon_engine *engine, keyon_pool pool, uint32_t priority,
                               bool may_steal);
// Takes a free voice, or else steals the least missed; see stealing.h. NULL if all are higher.
// `beside`, if given, is the first of a stereo pair; it is not taken again.
keyon_voice *keyon_voice_claim(keyon_engine *engine, keyon_instance *owner, keyon_pool pool,
                               uint32_t priority, bool may_steal, const keyon_voice *beside);
// Starts a claimed voice at the end of this tick, or once what it played before has died away.
// A playing voice is cut first and starts again.
void keyon_voice_start(keyon_engine *engine, keyon_voice *voice);
void keyon_voice_set_paused(keyon_engine *engine, keyon_voice *voice, bool paused);
// A natural release keeps the owner until the voice is silent, if it is sounding. Otherwise the
// voice is given up at once, and the owner is not told.
void keyon_voice_release(keyon_engine *engine, keyon_voice *voice, keyon_release how);
// For the back end.
void keyon_voice_ended(keyon_engine *engine, keyon_voice *voice);
void keyon_voices_start_waiting(keyon_engine *engine);

KEYON_INLINE bool keyon_voice_is_started(const keyon_voice *voice)
{
    return voice->state >= KEYON_VOICE_PLAYING;
}

KEYON_INLINE void keyon_voice_update(keyon_engine *engine, keyon_voice *voice, uint32_t level,
                                     int32_t pan, uint32_t rate)
{
    bool is_started = keyon_voice_is_started(voice);
    voice->level = level;
    voice->pan = pan;
    voice->rate = rate;
    if (KEYON_LIKELY(is_started))
        KEYON_CHIP(engine)->update(engine, voice);
}

// Gives the voice its owner's sends.
void keyon_voice_update_sends(keyon_engine *engine, keyon_voice *voice);

// ---- sample_player.c ----

// One of the sound's samples at random, never its `last_variant`.
uint32_t keyon_choose_variant(keyon_engine *engine, keyon_sound *sound);
bool keyon_sample_player_start(keyon_player *player, keyon_engine *engine,
                               keyon_instance *instance);
