/* Keyon's runtime: one API for the PlayStation, the Dreamcast and the desktop.
 *
 * It uses no heap, no floats and no libc, and never waits without a bound. Calls queue commands,
 * which take effect at the driver's next tick; a status may lag by as much.
 *
 * Interrupts: without `lock` in the config, make all calls from one context. With it, every call
 * is safe in an interrupt or a second thread, except keyon_init(), keyon_shutdown() and the calls
 * that load and unload banks.
 *
 * Later releases may add fields at the end of a struct and values at the end of an enum. So start a
 * struct from zero or from its DEFAULTS, and allow for results and states that are not listed. */
#ifndef KEYON_KEYON_H
#define KEYON_KEYON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The driver ---- */

#if !defined(KEYON_CONSOLE) && ((defined(__mips__) && !__STDC_HOSTED__) || defined(_arch_dreamcast))
#define KEYON_CONSOLE
#endif

#ifndef KEYON_CONSOLE
#define KEYON_STATE_BYTES (3328 * 1024) /* it holds a model of the chip: too much for a stack */
#elif defined(__mips__)
#define KEYON_STATE_BYTES (16 * 1024)
#else
#define KEYON_STATE_BYTES (3 * 1024)
#endif

/* All of the driver's state. It must stay in place from keyon_init() to keyon_shutdown(). */
typedef union keyon {
    uint64_t alignment;
    unsigned char opaque[KEYON_STATE_BYTES];
} keyon;

typedef enum keyon_result {
    KEYON_OK = 0,
    KEYON_ERROR_ARGUMENT,   /* out of range, the wrong kind of handle, or a call out of turn */
    KEYON_ERROR_QUEUE_FULL, /* nothing was done; try again after a tick */
    KEYON_ERROR_DAMAGED,    /* not a bank or a settings record, cut short, or corrupt */
    KEYON_ERROR_VERSION,    /* written by a newer Keyon */
    KEYON_ERROR_TARGET,     /* a bank or a feature for another machine */
    KEYON_ERROR_MEMORY,     /* the config's tables, voices or sound RAM are too few for the bank */
    KEYON_ERROR_CONFLICT,   /* the bank cannot be loaded beside one that is loaded */
    KEYON_ERROR_NO_BANK,    /* the call needs a bank that has not been loaded */
    KEYON_ERROR_HARDWARE,   /* the chip did not answer in time */
    /* From an SDK's glue: */
    KEYON_ERROR_NO_FILE,      /* the disc or the card has no such file or directory */
    KEYON_ERROR_STORAGE,      /* the disc or the card is missing, unformatted or failing */
    KEYON_ERROR_STORAGE_FULL, /* the card has no room */
    /* From any: */
    KEYON_ERROR_MISMATCH, /* a bank or keyon_arm.c is not of the build that the rest came from */
    KEYON_ERROR_FEATURE   /* the bank needs what this driver lacks: see keyon_missing_feature() */
} keyon_result;

/* A zeroed field means its default. */
typedef struct keyon_config {
    /* Main RAM for the banks' tables: NAME_TABLE_WORDS in the generated header. */
    uint32_t *tables;
    uint32_t table_words;

    /* The voices that the driver may touch. Default: those that the project names. */
    uint32_t first_voice, voice_count;
    /* Banks that would write sound RAM outside these bytes are refused. Default: all of it. */
    uint32_t sound_ram_start, sound_ram_bytes;

    uint32_t seed; /* for variants and variation */

    /* A critical section. Calls may nest; `unlock` gets what `lock` returned. */
    uint32_t (*lock)(void *context);
    void (*unlock)(void *context, uint32_t state);
    void *lock_context;

    /* For Keyon's own previews, and not part of the API: leave them zero. */
    const struct keyon_link *link;
    void *link_context;
} keyon_config;

/* `config` is copied, and may be NULL. */
keyon_result keyon_init(keyon *audio, const keyon_config *config);
/* Silences the driver's voices at once and gives back everything that the config lent. */
void keyon_shutdown(keyon *audio);
/* Call it once a frame with the real time since the last call, however long that was. */
void keyon_tick(keyon *audio, uint32_t elapsed_us);
/* A short English phrase. */
const char *keyon_result_text(keyon_result result);

#ifndef KEYON_CONSOLE
/* Fills `buffer` from the chip model with `samples` a channel of interleaved 44,100 Hz stereo. */
void keyon_render(keyon *audio, int16_t *buffer, uint32_t samples);
#endif

/* ---- Banks ---- */

#define KEYON_MOST_LOADED_BANKS 16

/* A generated header defines its keys: a hash of the project's name, its number of banks, and a
 * hash of each one's IDs. The linker keeps one list for each `place`, so a header puts its own in
 * four of sixteen, chosen by its name, and another project's leaves some of them to it.
 * Define KEYON_NO_HEADER_KEYS to do without. */
#ifdef __cplusplus
#define KEYON_HEADER_KEYS(place)                                                                   \
    extern "C" __attribute__((weak)) const uint32_t keyon_header_keys_##place[]
#else
#define KEYON_HEADER_KEYS(place) __attribute__((weak)) const uint32_t keyon_header_keys_##place[]
#endif

/* It also uses this. A linker keeps one copy of each section group, so `symbol` is defined twice,
 * and the link fails, only if two of the game's files saw headers whose `group` differs.
 * Clang's link-time optimizer does not see the group, and would fail every link. */
#if defined(__ELF__) && !defined(__clang__)
#define KEYON_HEADER_GUARD(symbol, group)                                                          \
    __asm__(".ifndef " #group "\n"                                                                 \
            ".pushsection .rodata." #group ",\"aG\",%progbits," #group ",comdat\n"                 \
            ".globl " #symbol "\n" #symbol ":\n" #group ":\n"                                      \
            ".popsection\n.endif")
#else
#define KEYON_HEADER_GUARD(symbol, group) extern const char symbol
#endif

/* Validates and uploads a bank; `bytes` may be freed afterwards, and may run on past its end.
 * Loading one that is loaded does nothing. */
keyon_result keyon_load_bank(keyon *audio, const void *bytes, size_t size);

/* The same in pieces of any size, with other calls in between. Pieces that are word-aligned
 * multiples of 64 bytes go fastest. An error abandons the load, and so does a new begin. */
void keyon_begin_bank(keyon *audio);
keyon_result keyon_feed_bank(keyon *audio, const void *bytes, size_t size);
keyon_result keyon_finish_bank(keyon *audio);

/* After KEYON_ERROR_FEATURE, the feature's name, until the next load begins. Otherwise "". */
const char *keyon_missing_feature(keyon *audio);

/* Stops the bank's sounds and frees its memory. `bank` is a BANK_ ID. */
keyon_result keyon_unload_bank(keyon *audio, uint32_t bank);
bool keyon_bank_is_loaded(keyon *audio, uint32_t bank);

/* ---- Playing ---- */

/* A handle names a sound that was played, a port or a bus. A stale one is harmless. */
typedef uint32_t keyon_handle;

#define KEYON_NO_HANDLE 0u

/* A port is a fixed slot: playing on it replaces its sound, on the same voice, and it keeps the
 * properties set on it for the next. */
#define KEYON_PORT_COUNT 8
#define KEYON_STREAM_PORT_COUNT 4
#define KEYON_PORT(index) (0x8000u + (index))
#define KEYON_STREAM_PORT(index) KEYON_PORT(KEYON_PORT_COUNT + (index))

/* The generated header names the project's own buses. Every sound is also on the master. */
#define KEYON_MOST_BUSES 16
#define KEYON_BUS(index) (0x9000u + (index))
#define KEYON_BUS_MASTER KEYON_BUS(0)
#define KEYON_BUS_MUSIC KEYON_BUS(1)
#define KEYON_BUS_AMBIENCE KEYON_BUS(2)
#define KEYON_BUS_SFX KEYON_BUS(3)

#define KEYON_UNITY 16384
#define KEYON_LEFT (-KEYON_UNITY)
#define KEYON_RIGHT KEYON_UNITY
/* Stands for the value that the project gives the sound. */
#define KEYON_OWN (-1)
/* Priorities run from 0 to 255, and higher wins. A sound with this one is never stolen. */
#define KEYON_PROTECTED 256

/* Values outside a property's range are clamped to it. */
typedef enum keyon_property {
    KEYON_VOLUME,    /* linear, 0 to KEYON_UNITY */
    KEYON_PAN,       /* KEYON_LEFT to KEYON_RIGHT; a stereo sound's balance */
    KEYON_PITCH,     /* cents, -4800 to 4800 */
    KEYON_SPEED,     /* KEYON_UNITY is normal; just under four times at most. It moves pitch too */
    KEYON_LEFT_PAN,  /* where a stereo sound's left channel sits */
    KEYON_RIGHT_PAN, /* and its right */
    /* These three are set at once, and take KEYON_OWN: */
    KEYON_SEND,     /* to the reverb, 0 to KEYON_UNITY; the PlayStation has only off and on */
    KEYON_DIRECT,   /* the dry level, 0 to KEYON_UNITY; Dreamcast only */
    KEYON_SEND_BUS, /* the DSP input that the send feeds, 0 to 15; Dreamcast only */
    KEYON_PROPERTY_COUNT
} keyon_property;

/* How a count combines with the sound's own number of passes through its loop, where 0 is
 * endless. Adding to or scaling an endless loop leaves it endless. */
typedef enum keyon_loop_mode {
    KEYON_LOOPS_ADD,
    KEYON_LOOPS_SCALE,
    KEYON_LOOPS_REPLACE
} keyon_loop_mode;

/* For the options' `flags`. The other bits must be zero. */
enum {
    KEYON_SPARE_VOICES = 1, /* be refused rather than steal: for stings */
    KEYON_EQUAL_POWER = 2,  /* fade in and out on curves that keep a crossfade's loudness */
    KEYON_START_PAUSED = 4
};

typedef struct keyon_play_options {
    int32_t volume, pan, pitch, speed; /* on top of the sound's own, and the port's */
    int32_t priority;
    uint32_t fade_in_ms;
    keyon_handle port;
    uint32_t flags;
    keyon_loop_mode loop_mode;
    uint32_t loop_count;
} keyon_play_options;

/* keyon_play_options options = KEYON_PLAY_DEFAULTS; */
#define KEYON_PLAY_DEFAULTS                                                                        \
    {                                                                                              \
        KEYON_UNITY, 0, 0, KEYON_UNITY, KEYON_OWN, 0, KEYON_NO_HANDLE, 0, KEYON_LOOPS_ADD, 0       \
    }

/* `sound` is an SND_ ID, and `options` may be NULL. Returns KEYON_NO_HANDLE if the queue is full,
 * or the options' port, priority, flags or loop mode are not valid. A sound that no loaded bank has
 * does nothing, and its status becomes KEYON_REFUSED. */
keyon_handle keyon_play(keyon *audio, uint32_t sound, const keyon_play_options *options);

/* These three take a sound, a port or a bus, where they act on each sound now on it.
 * A stop fades out for `fade_ms`, or with 0 releases the envelope. A full queue cannot lose it. */
keyon_result keyon_stop(keyon *audio, keyon_handle handle, uint32_t fade_ms);
keyon_result keyon_pause(keyon *audio, keyon_handle handle);
keyon_result keyon_resume(keyon *audio, keyon_handle handle);
/* Cuts the port's sound, and gives the port back its default properties. */
keyon_result keyon_reset_port(keyon *audio, keyon_handle port);

/* Moves a property in a straight line to `target` over `ms`, which is ten minutes at most.
 * A bus has only KEYON_VOLUME. */
keyon_result keyon_fade(keyon *audio, keyon_handle handle, keyon_property property, int32_t target,
                        uint32_t ms);
keyon_result keyon_set(keyon *audio, keyon_handle handle, keyon_property property, int32_t value);

/* Passes count from the sound's start. If it has made that many, it ends with the present one. */
keyon_result keyon_set_loops(keyon *audio, keyon_handle handle, keyon_loop_mode mode,
                             uint32_t count);
/* Starts the choice of variants and variation again, as the config's `seed` does. */
keyon_result keyon_seed(keyon *audio, uint32_t seed);

/* ---- Status ---- */

typedef enum keyon_state {
    KEYON_ENDED, /* also any handle too old to be remembered, and an empty port */
    KEYON_PENDING,
    KEYON_PLAYING, /* or waiting for its `delay` to pass */
    KEYON_PAUSED,
    KEYON_REFUSED,
    KEYON_STOLEN
} keyon_state;

/* All but `state` are zero unless the sound is playing or paused. */
typedef struct keyon_status {
    keyon_state state;
    uint32_t sound;
    int32_t properties[KEYON_PROPERTY_COUNT];
    uint32_t position;    /* in the sound's own samples; a song's last 64 us each */
    uint32_t position_ms; /* the same at normal speed */
    uint32_t played;      /* samples since it started, through every loop; wraps */
} keyon_status;

/* Takes a sound or a port; KEYON_NO_HANDLE reads as KEYON_REFUSED. `status` may be NULL. */
keyon_state keyon_get_status(keyon *audio, keyon_handle handle, keyon_status *status);

/* Counts since keyon_init(), but for the first. */
typedef struct keyon_counters {
    uint32_t voices_in_use;
    uint32_t steals, refusals;
    uint32_t missing_sounds;    /* played with no loaded bank, or no right stream file */
    uint32_t underruns;         /* of streams */
    uint32_t full_queues;       /* calls turned away */
    uint32_t hardware_timeouts; /* waits that gave up */
    uint32_t hardware_retries;  /* lost writes and key-ons that were made again */
    uint32_t hardware_delays;   /* PlayStation: late transfers. Dreamcast: late ticks */
    uint32_t overloads;         /* Dreamcast: steals and refusals for lack of the ARM's time */
} keyon_counters;

void keyon_get_counters(keyon *audio, keyon_counters *counters);

/* ---- Ambience ---- */

/* One endless sound at a time, from the project's `ambience:`, on a voice that is never stolen.
 * Each change crossfades for `fade_ms`. These need a loaded bank. */
#define KEYON_AMBIENCE_OFF 0u
#define KEYON_NO_TAG 0u

/* `choice` is an AMBIENCE_ ID, 1 for the first in the list. It clears the tag. */
keyon_result keyon_select_ambience(keyon *audio, uint32_t choice, uint32_t fade_ms);
/* Moves through off and the list, wrapping around. */
keyon_result keyon_step_ambience(keyon *audio, int32_t steps, uint32_t fade_ms);
/* Off, or back to the last choice. */
keyon_result keyon_toggle_ambience(keyon *audio, uint32_t fade_ms);
/* Plays a TAG_ ID's sound in place of the choice until KEYON_NO_TAG, unless ambience is off. */
keyon_result keyon_tag_ambience(keyon *audio, uint32_t tag, uint32_t fade_ms);
uint32_t keyon_get_ambience(keyon *audio);
/* The handle of the ambience's sound, or KEYON_NO_HANDLE while it is off. */
keyon_handle keyon_get_ambience_handle(keyon *audio);

/* ---- The player's settings ---- */

/* An options menu's volume and mute. They scale the game's own fades of the bus. */
keyon_result keyon_set_bus_volume(keyon *audio, keyon_handle bus, int32_t volume);
keyon_result keyon_set_bus_muted(keyon *audio, keyon_handle bus, bool muted);
int32_t keyon_get_bus_volume(keyon *audio, keyon_handle bus);
bool keyon_get_bus_muted(keyon *audio, keyon_handle bus);

/* Those and the chosen ambience, as a record to store anywhere. It goes by names, so it outlives
 * changes to the project; what it does not mention takes its default. Both need a loaded bank.
 * Loading starts the saved ambience; a record that is refused changes nothing. */
#define KEYON_SETTINGS_BYTES 128
keyon_result keyon_save_settings(keyon *audio, uint8_t record[KEYON_SETTINGS_BYTES]);
keyon_result keyon_load_settings(keyon *audio, const void *record, size_t size);

#ifdef __cplusplus
}
#endif

#endif
