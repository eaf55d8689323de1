// The client: the game's side of the driver. It reaches the engine only through a link.
#pragma once

#include "common/protocol.h"

typedef struct keyon_client keyon_client;

// How one machine's client gets at its engine and its sound RAM.
typedef struct keyon_link {
    uint32_t target;       // that a bank's header must have
    bool has_local_engine; // on the game's CPU, and in its memory
    uint32_t sample_words;
    uint32_t sound_ram_start, sound_ram_end; // what banks may use

    // Starts the engine and sets client->mailbox. Its own state goes in keyon_link_state().
    keyon_result (*open)(keyon_client *client);
    void (*close)(keyon_client *client);
    void (*tick)(keyon_client *client, uint32_t elapsed_us);
    // Has the engine take every command sent so far. False if it did not in time.
    bool (*sync)(keyon_client *client);

    // Whether the chip, given the project's words for it, stays within the project's sound RAM.
    bool (*check_chip)(const keyon_project *project);

    // Words in the mailbox and the records.
    void (*read)(keyon_client *client, uint32_t *to, const volatile void *from, uint32_t count);
    void (*write)(keyon_client *client, volatile void *to, const uint32_t *from, uint32_t count);
    // Optional: brings a record's progress up to date, where the engine does not at every tick.
    void (*refresh)(keyon_client *client, uint32_t record);
    // Optional: copies words of the table memory to where the engine reads them.
    void (*share_tables)(keyon_client *client, uint32_t offset, uint32_t count);
    // Writes whole 64-byte units of sound RAM, and returns when `data` may be reused.
    bool (*upload)(keyon_client *client, uint32_t address, const uint32_t *data, uint32_t bytes);
} keyon_link;

#ifdef KEYON_CONSOLE
// A console has one link, and naming it lets the compiler inline it.
extern const keyon_link KEYON_CONSOLE_LINK;
#define KEYON_LINK(client) ((void)(client), &KEYON_CONSOLE_LINK)
#else
#define KEYON_LINK(client) ((client)->config.link)
// keyon_init() for a config that has a link. Off the consoles, the runtime has no link of its own
// to fall back on, so whoever supplies one also defines keyon_init().
keyon_result keyon_init_with_link(keyon *audio, const keyon_config *config);
#endif

// The client's half of a feature that the game has enabled, at the head of that feature's state.
typedef struct keyon_extension {
    struct keyon_extension *next;
    // All optional, and called under the lock. `tick` runs before the link's.
    void (*tick)(struct keyon_extension *self, keyon_client *client, uint32_t elapsed_us);
    void (*bank_removed)(struct keyon_extension *self, keyon_client *client,
                         const keyon_bank *bank);
    void (*close)(struct keyon_extension *self, keyon_client *client);
} keyon_extension;

typedef struct keyon_loaded_bank {
    uint32_t id, checksum;
    uint32_t table_offset, table_words; // no words while the slot is free
    uint32_t sections;                  // how many its tables have
} keyon_loaded_bank;

enum { KEYON_STAGING_BYTES = 256 };

typedef struct keyon_loader {
    keyon_result error;    // KEYON_OK only while a load is under way
    bool is_loaded;        // the bank was loaded before, so the rest is skipped
    bool relies_on_others; // it has skipped a segment that a loaded bank holds
    bool is_new_project;   // its project block is not the one in the tables
    uint32_t done;         // bytes of the file that have been dealt with
    uint32_t checksum;     // so far, of the block or segment being read
    uint32_t segment, segment_done;
    uint32_t staged; // bytes waiting for a whole unit, or for alignment
    keyon_bank_header header;
    keyon_feature_name missing_feature;
    uint32_t staging[KEYON_STAGING_BYTES / 4];
} keyon_loader;

// All the stops of one handle. A release and a fade add up, and of two fades the shorter wins.
typedef struct keyon_deferred_stop {
    keyon_handle handle;
    uint32_t fade_ms : 31; // 0 for no fade
    uint32_t releases : 1;
} keyon_deferred_stop;

enum {
    // Every sound that is live or in the queue has room for a stop, as has every port and bus.
    KEYON_MOST_QUEUED_PLAYS = 48,
    KEYON_MOST_DEFERRED_STOPS =
        KEYON_MOST_INSTANCES + KEYON_MOST_QUEUED_PLAYS + KEYON_ALL_PORTS + KEYON_MOST_BUSES,
};

typedef struct keyon_ambience {
    keyon_handle handle;
    uint32_t sound; // that `handle` is playing, or 0 once the game has stopped it
    keyon_handle bus;
    uint32_t choice, tag;
    bool is_on;
    bool is_chosen; // by the player; until then, it is on only while there is a tag
} keyon_ambience;

// The latest keyon_switch_song(), to tell when it is repeated.
typedef struct keyon_song_switch {
    keyon_handle next; // KEYON_NO_HANDLE once the game has stopped it
    keyon_handle bus;
    int32_t play[KEYON_COMMAND_VALUES], follow[4];
} keyon_song_switch;

typedef struct keyon_bus_setting {
    int32_t volume;
    bool is_muted;
} keyon_bus_setting;

typedef enum keyon_drive_rank {
    KEYON_DRIVE_FOR_DISC_AUDIO,
    KEYON_DRIVE_FOR_STREAMS,
    KEYON_DRIVE_RANKS
} keyon_drive_rank;

// See drive.h.
typedef struct keyon_drive_share {
    const struct keyon_drive *calls;
    struct keyon_drive_user *users[KEYON_DRIVE_RANKS];
    bool is_taken; // by the game
} keyon_drive_share;

struct keyon_client {
    uint32_t has_tick_work; // there are extensions or deferred stops, so a tick has more to do
    keyon_config config;
    keyon_mailbox *mailbox; // only ever read and written through the link
    keyon_extension *extensions;

    keyon_handle newest_handle;
    keyon_handle newest_on_port; // of the last play that named a port
    bool have_handles_wrapped;
    uint32_t queue_written;
    uint32_t queue_taken;     // the mailbox's queue.taken, when it was last read
    keyon_handle newest_seen; // the mailbox's newest_handle, when it was last read
    keyon_command last_sent;
    uint32_t full_queues, bad_plays;
    uint32_t deferred_count;
    keyon_deferred_stop deferred[KEYON_MOST_DEFERRED_STOPS];

    const keyon_project *project; // NULL until the first bank
    uint32_t project_checksum, project_words, project_key;
    uint32_t features; // of every bank that has been loaded
    keyon_loaded_bank banks[KEYON_MOST_LOADED_BANKS];
    keyon_loader loader;

    keyon_drive_share drive;
    struct keyon_streams *streams; // NULL unless they are enabled
    bool has_songs;
    keyon_song_switch last_switch;
    keyon_ambience ambience;
    keyon_bus_setting bus_settings[KEYON_MOST_BUSES];
    uint64_t link_state[];
};

enum { KEYON_LINK_STATE_BYTES = sizeof(keyon) - sizeof(keyon_client) };

KEYON_INLINE keyon_client *keyon_client_of(keyon *audio)
{
    return (keyon_client *)audio;
}

KEYON_INLINE void *keyon_link_state(keyon_client *client)
{
    return client->link_state;
}

static inline bool keyon_words_match(const void *first, const void *second, uint32_t count)
{
    typedef uint32_t __attribute__((may_alias)) word;
    while (count && ((const word *)first)[count - 1] == ((const word *)second)[count - 1])
        count--;
    return !count;
}

// ---- client.c ----

uint32_t keyon_lock(keyon_client *client);
void keyon_unlock(keyon_client *client, uint32_t state);
void keyon_add_extension(keyon_client *client, keyon_extension *extension);

// ---- queue.c; all take the lock ----

uint32_t keyon_read_word(keyon_client *client, const volatile uint32_t *word);
// For a call of several commands, which must send all or none. Call it and send under one lock.
// False, which counts as a full queue, unless `words` of them and a play will fit.
bool keyon_reserve(keyon_client *client, uint32_t words);
// A `handle` that cannot be one is a bad argument.
keyon_result keyon_send(keyon_client *client, keyon_command *command);
// For a command of two values at most.
enum { KEYON_SHORT_COMMAND_WORDS = 4 };
keyon_result keyon_send_short(keyon_client *client, uint32_t op_and_detail, keyon_handle handle,
                              int32_t first, int32_t second);
#define KEYON_OP_WITH(op, detail) ((op) | (detail) << 8)
// Mints the command's handle and sends it. KEYON_NO_HANDLE if the queue is full.
keyon_handle keyon_send_play(keyon_client *client, keyon_command *command);
void keyon_send_stop(keyon_client *client, keyon_handle handle, uint32_t fade_ms);
void keyon_send_deferred_stops(keyon_client *client);
// Sends a command even if that means waiting for room, and waits until the engine has taken it.
keyon_result keyon_send_and_sync(keyon_client *client, keyon_op op, int32_t first, int32_t second);

// ---- playing.c ----

// Fills in a play command's values. `options` may be NULL. Bad ones count as a refusal.
bool keyon_add_play_options(keyon_client *client, int32_t *values,
                            const keyon_play_options *options);
bool keyon_make_play(keyon_client *client, keyon_command *command, uint32_t sound,
                     const keyon_play_options *options);

// ---- status.c ----

uint32_t keyon_samples_to_ms(uint32_t samples, uint32_t rate);
// Fills `record`, which may be NULL, if the sound or port is playing or paused.
keyon_state keyon_read_record(keyon_client *client, keyon_handle handle, keyon_record *record);
// Whether any record has it.
bool keyon_has_record(keyon_client *client, keyon_handle handle);
// Whether it is pending, playing or paused.
bool keyon_is_alive(keyon_client *client, keyon_handle handle);

// ---- banks.c ----

// The sound, and through `bank` the loaded bank that has it; or NULL.
const keyon_sound *keyon_find_sound(keyon_client *client, uint32_t id, const keyon_bank **bank);
// KEYON_NO_HANDLE if no loaded bank has it.
keyon_handle keyon_bus_of_sound(keyon_client *client, uint32_t id);
// In milliseconds.
uint32_t keyon_delay_of_sound(keyon_client *client, uint32_t id);
const keyon_bank *keyon_loaded_tables(keyon_client *client, const keyon_loaded_bank *loaded);

// ---- bank_checks.c: nothing in a bank is used before these have passed it ----

keyon_result keyon_check_header(keyon_client *client, const keyon_bank_header *header);
keyon_result keyon_check_project(keyon_client *client, const keyon_bank_header *header,
                                 const keyon_project *project);
// This also names a missing feature, and moves the bank's last segment if it needs another place.
keyon_result keyon_check_tables(keyon_client *client, const keyon_bank_header *header,
                                keyon_bank *bank);
// A segment of a loaded bank that shares sound RAM with this one, or NULL.
const keyon_segment *keyon_find_overlapping_segment(keyon_client *client,
                                                    const keyon_segment *segment);

// ---- ambience.c ----

// Makes `wanted` the ambience's state, crossfading if that changes the sound.
keyon_result keyon_change_ambience(keyon_client *client, keyon_ambience wanted, uint32_t fade_ms);
