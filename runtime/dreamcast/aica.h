// The AICA back end, which runs with the engine on the chip's ARM.
//
// A channel counts samples in 16 bits and always starts at the head of its data. What it cannot
// play in place, it plays from a small ring that the ARM keeps filled: a long sound, a loop that
// must end, and most sounds once they have been paused.
#pragma once

#include "dreamcast/bus.h"
#include "dreamcast/format.h"
#include "dreamcast/levels.h"
#include "engine/song.h"
#include "engine/stream.h"

// Copies a sample, through its loop, into a ring. All of it is in whole words.
typedef struct keyon_aica_feeder {
    uint32_t *ring; // NULL while the channel plays in place
    uint32_t ring_words, next_word;
    uint32_t room;                     // frames of the ring that have been played
    uint32_t frame_cost, weighed_pace; // see load.c
    uint8_t word_shift;                // see keyon_aica_word_shift()
    uint8_t is_finished;               // the sample is over, so it writes `padding`
    const uint32_t *source, *loop, *end;
    union {
        uint32_t passes_begun;
        uint32_t padding; // once it has finished
    };
} keyon_aica_feeder;

typedef enum keyon_aica_state {
    KEYON_AICA_IDLE,
    KEYON_AICA_UNWATCHED, // playing, and nothing needs its position or its end
    KEYON_AICA_STARTING,  // to be watched once its key has been committed
    KEYON_AICA_WATCHED,
    KEYON_AICA_PAUSED,
    KEYON_AICA_RESUMING,
    KEYON_AICA_CUT, // reported as ended in the next tick
} keyon_aica_state;

// The channels that are watched, most urgent first.
typedef enum keyon_aica_urgency {
    KEYON_AICA_FASTEST_RINGS, // which last under two ticks or so
    KEYON_AICA_FAST_RINGS,    // which last under five ticks
    KEYON_AICA_RINGS,
    KEYON_AICA_IN_PLACE,
    KEYON_AICA_URGENCIES,
} keyon_aica_urgency;

typedef struct keyon_aica_channel {
    // For following it between looks at the monitor; see watch.c:
    int32_t leeway; // frames that it may play before it must be looked at
    uint32_t pace;  // frames a tick
    keyon_progress *progress;
    keyon_voice *voice;

    // For fading it:
    uint32_t registers;   // see keyon_aica_bus_channel()
    uint32_t octave_bits; // the pitch register's, for its present octave
    uint32_t direct_bits; // the part of AICA_DIRECT that fades leave alone
    uint8_t level_bits;   // the part of AICA_LEVEL that fades leave alone
    uint8_t pitch_shift;  // takes a rate to that octave; 31 sends every update the slow way

    uint8_t index, state;
    uint32_t address;     // the chip's own count of samples, at the last look
    keyon_progress seen;  // its progress at the last look
    int32_t first_leeway; // its leeway at the last look
    uint8_t is_exact;     // it is looked at in every tick
    uint8_t list_slot;
    uint8_t dropped_as; // the outcome of a sound that the ARM had no time for, or zero
    uint8_t is_held;    // paused, but kept running; see pause.c
    uint8_t hold_fade;  // how far a hold has faded it, in KEYON_AICA_HOLD_STEPS
    uint8_t send;       // as last written
    uint32_t control;   // as last written
    uint32_t lap;       // frames in the chip's own loop
    uint32_t passes, passes_done;
    uint32_t load;            // what its ring costs the ARM in a tick; see load.c
    uint32_t started_at;      // by keyon_aica_ticks_due()
    uint32_t keyed_off_at;    // the tick
    uint32_t paused_envelope; // the monitor's reading
    uint32_t envelope_loss;   // how far earlier pauses found the envelope to have fallen
    union {
        struct keyon_aica_channel *next_starting;
        struct keyon_aica_watch_list *list; // once it is watched
    };
    struct keyon_aica_channel *next_cut;
    keyon_progress own_progress; // for a voice that reports nowhere
    keyon_aica_feeder feeder;
} keyon_aica_channel;

typedef struct keyon_aica_watch_list {
    uint32_t count;
    uint32_t followed_at; // by keyon_aica_ticks_due()
    keyon_aica_channel *channels[AICA_CHANNELS];
} keyon_aica_watch_list;

typedef struct keyon_aica {
    keyon_aica_bus *bus;
    uint32_t ticks;
    uint32_t rings_fed_at;      // by keyon_aica_ticks_due()
    uint32_t are_rings_waiting; // they are to be filled at the end of this tick
    keyon_aica_channel *keyed;  // the last whose key bit changed since the last commit
    uint32_t has_committed;     // in this tick
    keyon_aica_channel *cut, *starting;
    uint32_t has_resumes;
    uint32_t was_configured; // in this tick, which may therefore run long
    uint32_t rings_address, ring_bytes;
    uint32_t send_shift;   // see KEYON_AICA_SEND_SHIFT
    keyon_voice_set rings; // the channels that have a load
    uint32_t ring_load;    // the sum of their loads
    uint32_t dsp_accesses; // to sound RAM in each sample
    keyon_aica_watch_list watched[KEYON_AICA_URGENCIES];
    keyon_engine engine; // near the start, since one instruction reaches only 4 KiB
    keyon_aica_channel channels[AICA_CHANNELS];
    keyon_song_player songs;
    keyon_stream_player streams;
} keyon_aica;

KEYON_INLINE keyon_aica *keyon_aica_of_engine(keyon_engine *engine)
{
    return (keyon_aica *)((char *)engine - offsetof(keyon_aica, engine));
}

KEYON_INLINE void keyon_aica_set(const keyon_aica *aica, const keyon_aica_channel *channel,
                                 uint32_t index, uint32_t value)
{
    keyon_aica_bus_write_channel(aica->bus, channel->registers, index, value);
}

KEYON_INLINE void keyon_aica_set_pair(const keyon_aica *aica, const keyon_aica_channel *channel,
                                      uint32_t index, uint32_t pair)
{
    pair = keyon_opaque(pair);
    keyon_aica_set(aica, channel, index, pair & 0xFFFF);
    keyon_aica_set(aica, channel, index + 1, pair >> 16);
}

KEYON_INLINE void keyon_aica_write_levels(const keyon_aica *aica, const keyon_aica_channel *channel,
                                          uint32_t level, int32_t pan, uint32_t pitch)
{
    uint32_t direct = channel->direct_bits | keyon_aica_pan(pan), registers = channel->registers;
    keyon_aica_bus_write_channel(aica->bus, registers, AICA_LEVEL, level);
    keyon_aica_bus_write_channel(aica->bus, registers, AICA_DIRECT, direct);
    keyon_aica_bus_write_channel(aica->bus, registers, AICA_PITCH, pitch);
}

// Its key bit takes effect, with all others, at the next commit.
KEYON_INLINE void keyon_aica_set_control(keyon_aica *aica, keyon_aica_channel *channel,
                                         uint32_t control)
{
    keyon_aica_set(aica, channel, AICA_CONTROL, channel->control = control);
    aica->keyed = channel;
}

KEYON_INLINE void keyon_aica_key_off(keyon_aica *aica, keyon_aica_channel *channel)
{
    keyon_aica_set_control(aica, channel, channel->control & ~AICA_KEY_ON);
    channel->keyed_off_at = aica->ticks;
}

KEYON_INLINE void keyon_aica_commit_keys(keyon_aica *aica)
{
    if (!aica->keyed)
        return;
    keyon_aica_set(aica, aica->keyed, AICA_CONTROL, aica->keyed->control | AICA_KEY_COMMIT);
    aica->keyed = NULL;
    aica->has_committed = true;
}

void keyon_aica_leave_bus(const keyon_aica *aica, keyon_aica_channel *channel);

KEYON_INLINE void keyon_aica_set_send(const keyon_aica *aica, keyon_aica_channel *channel,
                                      uint32_t send)
{
    if (KEYON_UNLIKELY((send ^ channel->send) % AICA_DSP_BUSES))
        keyon_aica_leave_bus(aica, channel);
    keyon_aica_set(aica, channel, AICA_SEND, channel->send = send);
}

KEYON_INLINE const keyon_aica_sample *keyon_aica_image(const keyon_sample *sample)
{
    return (const keyon_aica_sample *)keyon_sample_chip_words(sample);
}

KEYON_INLINE keyon_aica_header *keyon_aica_header_of(const keyon_aica *aica)
{
    return (keyon_aica_header *)keyon_aica_bus_ram(aica->bus, KEYON_AICA_HEADER);
}

// The timer's count of ticks, which goes on rising during a long tick.
KEYON_INLINE uint32_t keyon_aica_ticks_due(const keyon_aica *aica)
{
    return keyon_aica_header_of(aica)->ticks_due;
}

// The most frames that a channel's ring holds.
KEYON_INLINE uint32_t keyon_aica_ring_frames(const keyon_aica *aica, uint32_t word_shift)
{
    return keyon_min(aica->ring_bytes / 4 << word_shift, KEYON_AICA_MOST_RING_FRAMES);
}

extern const keyon_ring_chip KEYON_AICA_RING_CHIP;

#ifdef KEYON_CONSOLE
#define KEYON_AICA_CHIP KEYON_CONSOLE_CHIP
#define KEYON_DREAMCAST_NOTE_CHIP KEYON_CONSOLE_NOTE_CHIP
#else
extern const keyon_chip KEYON_AICA_CHIP;
extern const keyon_note_chip KEYON_DREAMCAST_NOTE_CHIP;
#endif

// ---- aica.c ----

// `aica` is zeroed. Silences the DSP and readies the engine.
void keyon_aica_init(keyon_aica *aica, keyon_aica_bus *bus);
// Runs one tick, for `ticks` periods of the timer.
void keyon_aica_tick(keyon_aica *aica, uint32_t ticks);
void keyon_aica_configure(keyon_engine *engine, const uint32_t *words, uint32_t count);

// ---- channels.c ----

// Writes its voice's level, pan and pitch.
void keyon_aica_update(keyon_aica *aica, keyon_aica_channel *channel);
// Starts its voice's sample from its position, at the end of the tick.
void keyon_aica_key_on(keyon_aica *aica, keyon_aica_channel *channel, uint32_t envelope);
// Keys it off so that it fades out in about a millisecond.
void keyon_aica_hush(keyon_aica *aica, keyon_aica_channel *channel, keyon_aica_state state);
// Hushes it, and ends its voice in the next tick.
void keyon_aica_cut(keyon_aica *aica, keyon_aica_channel *channel);
// Cuts it, and has its sound end with this outcome.
void keyon_aica_drop(keyon_aica *aica, keyon_aica_channel *channel, uint32_t outcome);
// Lets a loop that plays in place run out, if this pass is its last.
void keyon_aica_steer_loop(keyon_aica *aica, keyon_aica_channel *channel);

// ---- pause.c ----

enum {
    KEYON_AICA_HOLD_STEPS = 16,
    KEYON_AICA_PCM_RESUME_ATTACK = 25,   // 2 ms
    KEYON_AICA_ADPCM_RESUME_ATTACK = 20, // 12 ms, which also hides the run-up
};

void keyon_aica_set_paused(keyon_engine *engine, keyon_voice *voice);
void keyon_aica_resume_channels(keyon_aica *aica);
// Takes a held channel, or one that has just been let go, a tick further in its fade.
void keyon_aica_follow_hold(keyon_aica *aica, keyon_aica_channel *channel);

// ---- dsp.c ----

void keyon_aica_stop_dsp(keyon_aica *aica);
// Each write is a register's offset << 16 | its value.
void keyon_aica_start_dsp(keyon_aica *aica, const uint32_t *writes, uint32_t count);

// ---- watch.c ----

// Has a channel watched from the end of this tick.
void keyon_aica_watch(keyon_aica *aica, keyon_aica_channel *channel);
void keyon_aica_stop_watching(keyon_aica_channel *channel);
// Brings a watched channel right up to date, which may cut it. Returns its envelope's state.
uint32_t keyon_aica_look(keyon_aica *aica, keyon_aica_channel *channel);
// The tick's last work, after its keys have been committed.
void keyon_aica_follow_channels(keyon_aica *aica);
void keyon_aica_feed_rings(keyon_aica *aica);

// Turns the monitor to the channel, and returns the chip's own count of its samples.
KEYON_INLINE uint32_t keyon_aica_read_address(const keyon_aica *aica,
                                              const keyon_aica_channel *channel)
{
    keyon_aica_bus_write_byte(aica->bus, AICA_MONITOR_SELECT + 1, channel->index);
    keyon_aica_bus_wait(KEYON_AICA_MONITOR_CLOCKS);
    return keyon_aica_bus_read(aica->bus, AICA_MONITOR_POSITION) & 0xFFFF;
}

KEYON_INLINE void keyon_aica_look_soon(keyon_aica_channel *channel)
{
    channel->first_leeway -= channel->leeway;
    channel->leeway = 0;
}

// A burst of work can make a tick outlast a ring, so each piece of such work calls this.
KEYON_INLINE void keyon_aica_keep_up(keyon_engine *engine)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    if (KEYON_UNLIKELY(keyon_aica_ticks_due(aica) != aica->rings_fed_at))
        keyon_aica_feed_rings(aica);
}

// ---- load.c ----

enum { KEYON_AICA_FRAMES_PER_TICK = 176 };

// Frames that its voice plays in a tick, and never zero.
KEYON_INLINE uint32_t keyon_aica_pace(const keyon_voice *voice)
{
    uint32_t rate = keyon_min(voice->rate, 4 << KEYON_RATE_BITS);
    uint32_t pace = rate * KEYON_AICA_FRAMES_PER_TICK >> KEYON_RATE_BITS;
    return pace ? pace : 1;
}

// A ring is filled before this much of it has been played.
KEYON_INLINE uint32_t keyon_aica_ring_reach(uint32_t lap)
{
    return lap * 5 / 8;
}

// Counts what the channel's ring costs at its present pitch. If the ARM cannot afford that, the
// least missed sounds that have rings are dropped, and this may be among them.
void keyon_aica_weigh_ring(keyon_aica *aica, keyon_aica_channel *channel);
void keyon_aica_forget_ring(keyon_aica *aica, keyon_aica_channel *channel);
// Drops the least missed sound that has a ring, when the rings are being filled too late.
void keyon_aica_drop_weakest_ring(keyon_aica *aica);

// ---- feeder.c ----

// Where a channel is to play, as its registers take it.
typedef struct keyon_aica_span {
    uint32_t address, loop_start, end;
} keyon_aica_span;

// Readies the channel's ring to be filled from its position, which may move to a restart point.
// False if the channel has no ring or the sample does not suit one.
bool keyon_aica_feeder_start(keyon_aica *aica, keyon_aica_channel *channel, uint32_t format,
                             keyon_aica_span *span);
void keyon_aica_feeder_run(keyon_aica_feeder *feeder, uint32_t passes);
