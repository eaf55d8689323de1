// The stream player. To the back end a ring is an ordinary looping sample, of any length, whose
// data keeps changing. The player starts it, pauses it when data runs short, and ends it.
// common/stream_protocol.h defines stream frames, epochs and handovers.
#pragma once

#include "common/stream_protocol.h"
#include "engine/engine.h"

enum {
    KEYON_RING_CHIP_WORDS = 7,
    KEYON_RING_CUT_MS = 10,  // a voice that is cut goes on reading its ring for this long
    KEYON_HANDOVER_MS = 200, // a handover's new voices start no earlier than this before the join
};

typedef struct keyon_ring keyon_ring;

// A ring as the sample that its voices play.
typedef struct keyon_ring_sample {
    keyon_sample sample;
    uint32_t chip_words[KEYON_RING_CHIP_WORDS];
} keyon_ring_sample;

// What a chip adds to its back end for streams.
typedef struct keyon_ring_chip {
    // Completes `chip_words`, which start as the sound's own, or as zeros if the game feeds it. The
    // voice must have full level from key-on, or rise for a few milliseconds if `is_mid_sound`, and
    // keep its decoder's state across the wrap. Returns how many frames the back end may read ahead
    // of what is heard, or 0 if it cannot play the format.
    uint32_t (*describe)(keyon_engine *engine, const keyon_ring *ring, uint32_t *chip_words,
                         uint32_t format, bool is_mid_sound);
    // The frames that a started voice has played since its key-on, as exactly as can be told now.
    uint32_t (*frames_played)(keyon_engine *engine, const keyon_voice *voice);
    // The bits of their chip words in which two tracks must agree to share one key-on.
    uint32_t must_match_bits[KEYON_RING_CHIP_WORDS];
    uint32_t heard_ahead; // the frames by which its interpolator's output leads a voice's position
    uint32_t start_ms;    // from the player's tick until a voice that it starts is keyed on
    // The machine's own code keeps `played` and `freed` up to date. Otherwise the back end reports
    // at every tick, through the first voice's `progress`.
    bool tracks_position;
} keyon_ring_chip;

// Streams that are played, resumed or moved together form a *group*, which keeps in step.
typedef struct keyon_ring_sync {
    uint32_t group;
    uint32_t ms;    // when the ring joined it
    uint32_t frame; // this ring's stream frame at a moment that the whole group has in common
    int32_t delay;  // the frames from that moment to where this ring will start
    uint8_t has_changed_speed, has_stopped_itself; // since that moment; see keyon_ring_ran_dry()
} keyon_ring_sync;

struct keyon_ring {
    keyon_instance *instance; // NULL while the ring is free
    keyon_stream_shared *shared;
    keyon_voice *next_voices[2]; // claimed for a handover; the instance does not list them yet

    // Stream frames:
    uint32_t origin;        // of the track's frame 0, in the present pass
    uint32_t keyed_at;      // at which the voices last started
    uint32_t next_keyed_at; // at which `next_voices` start
    uint32_t lap_start;     // one that lies at the ring's first byte, not after `freed`

    uint32_t played_base; // added to `played` for the sound's status
    uint32_t read_ahead;  // see keyon_ring_chip.describe
    uint32_t address, bytes;
    uint32_t passes; // the instance's loop count when the playlist was last planned
    uint32_t passes_done;
    uint32_t track_id, queued;
    // A sound that the game has queued again while it was waiting. Further requests for it are
    // ignored, so a game that asks in every frame hears it once.
    uint32_t repeated_sound;
    uint32_t notice_ms;  // the least time for which a loop goes on after a track is queued
    uint32_t fade_in_ms; // the play's fade-in, which is put off until there is data
    uint32_t quiet_ms;   // when the voices that were last cut will have stopped reading the ring
    uint8_t is_new;      // it has had no tick yet
    uint8_t is_unpublished;
    uint8_t has_sounded; // in this epoch
    uint8_t lacks_data;  // its whole group waits while this is set
    uint8_t is_running;  // its voices are not paused
    keyon_ring_sync sync;
    keyon_stream_playlist playlist; // as it will next be published
    keyon_progress progress[2];     // the back end's reports, indexed by the epoch's low bit
    keyon_track track;
    keyon_ring_sample present;
    union {
        keyon_ring_sample next; // for `next_voices`
        keyon_sound fed_sound;  // a stream that the game feeds has none in a bank, and no queue
    };
};

typedef struct keyon_stream_player {
    keyon_player player;
    const keyon_ring_chip *chip;
    // Set when a ring's playlist, rate or pause changes. A chip that tracks positions clears it.
    uint32_t has_changed;
    uint32_t groups; // the number of the newest
    // The packed source and the sound of the KEYON_STREAM_OPEN that is being run.
    uint32_t source;
    keyon_sound opening;
    keyon_stream_shared shared[KEYON_MOST_STREAMS];
    keyon_ring rings[KEYON_MOST_STREAMS];
} keyon_stream_player;

#define KEYON_EACH_RING(ring, player)                                                              \
    for (keyon_ring * (ring) = (player)->rings; (ring) < (player)->rings + KEYON_MOST_STREAMS;     \
         (ring)++)

// Makes it the engine's player for KEYON_KIND_STREAM.
void keyon_stream_player_init(keyon_stream_player *player, keyon_engine *engine,
                              const keyon_ring_chip *chip);

// For a chip whose voices stop by themselves where the data ends. They have done so at `played`,
// and start again there when there is more.
void keyon_ring_ran_dry(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring);

// It is about the present epoch only if its `epoch` says so.
KEYON_INLINE const volatile keyon_stream_supply *keyon_ring_supply(const keyon_ring *ring)
{
    return &ring->shared->supplies[ring->playlist.epoch & 1];
}

KEYON_INLINE keyon_progress *keyon_ring_progress(keyon_ring *ring)
{
    return &ring->progress[ring->playlist.epoch & 1];
}

// Whether the streamer had seen the latest playlist when it wrote `supply`.
KEYON_INLINE bool keyon_supply_is_current(const keyon_ring *ring,
                                          const volatile keyon_stream_supply *supply)
{
    return supply->revision == ring->playlist.revision && !ring->is_unpublished;
}

// Brings `played` and `freed` up to the back end's report, unless the chip tracks positions.
KEYON_INLINE void keyon_ring_update_played(const keyon_stream_player *player, keyon_ring *ring)
{
    keyon_stream_progress *progress = &ring->shared->progress;
    uint32_t played = ring->keyed_at + keyon_ring_progress(ring)->played;
    // Just after a handover the report can still be in the lead-in, which `played` has skipped.
    if (!player->chip->tracks_position && keyon_voice_is_started(ring->instance->voices[0]) &&
        keyon_is_before(progress->played, played))
        progress->played = progress->freed = played;
}

// Brings the sound's status up to `played`, which must be within the present pass.
KEYON_INLINE void keyon_ring_report(const keyon_ring *ring, uint32_t played)
{
    if (played < ring->playlist.run_up)
        played = ring->playlist.run_up;
    ring->instance->record.progress =
        (keyon_progress){played - ring->origin, played + ring->played_base};
}

// ---- stream_tracks.c: what plays after what ----

typedef struct keyon_found_track {
    const keyon_bank *bank;
    const keyon_sound *sound;
    const keyon_track *track; // NULL if no loaded bank has such a stream
} keyon_found_track;

keyon_found_track keyon_find_track(const keyon_engine *engine, uint32_t track_id);
// Returns the ID of one of the sound's variants.
uint32_t keyon_choose_track(keyon_engine *engine, const keyon_sound *sound);
void keyon_ring_queue(keyon_engine *engine, keyon_ring *ring, uint32_t sound, uint32_t notice_ms);
// Fills in `out` for playing the track from this ring. Returns what keyon_ring_chip.describe does.
// `found->bank` is NULL if the game feeds it.
uint32_t keyon_ring_describe(keyon_engine *engine, const keyon_ring *ring,
                             const keyon_found_track *found, keyon_ring_sample *out);
// Makes it the ring's present track, with nothing queued.
void keyon_ring_set_track(keyon_ring *ring, const keyon_track *track);
// The same, for new voices: it also describes `present`. False if the chip cannot play the format.
bool keyon_ring_load_track(keyon_engine *engine, keyon_ring *ring, const keyon_found_track *found);
// The last place in its track, at or before `position`, where decoding can start.
uint32_t keyon_ring_start_point(const keyon_ring *ring, uint32_t position);
// Starts a new epoch with an empty ring, to be filled from that start point.
void keyon_ring_restart(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                        uint32_t position);
// Has the voices wait at `played`, to be keyed on there once the ring holds enough. In AICA ADPCM
// that must be a track's first frame or a run-up's.
void keyon_ring_restart_voices(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                               bool is_mid_sound);
// Works out where the track ends and what follows it, after either may have changed.
void keyon_ring_plan(keyon_engine *engine, keyon_ring *ring);
// The same, but a loop is not to end before stream frame `soonest`.
void keyon_ring_plan_from(keyon_engine *engine, keyon_ring *ring, uint32_t soonest);
// Plans afresh, once the queued track has become the present one.
void keyon_ring_advance_playlist(keyon_engine *engine, keyon_ring *ring);
// Ends each pass that `played` is beyond: loops, goes on to the next track, or finishes the
// instance. Returns false if the epoch or the stream is over.
bool keyon_ring_end_passes(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring);

// ---- stream_joins.c: going on to the queued track ----

// Returns the playlist's `lead_in` for `next` to follow a track that ends at stream frame `end`.
uint32_t keyon_ring_choose_lead_in(const keyon_ring *ring, const keyon_found_track *next,
                                   uint32_t end, bool is_late);
// In the last ticks before a handover, starts the new voices and keeps them on time.
void keyon_ring_prepare_handover(keyon_stream_player *player, keyon_engine *engine,
                                 keyon_ring *ring, uint32_t elapsed_us);
// Gives up `next_voices`, if it has any.
void keyon_ring_cancel_handover(keyon_engine *engine, keyon_ring *ring);
// The present track has ended. This may finish the instance, for want of a voice.
void keyon_ring_join(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                     const keyon_found_track *next);

// ---- stream_groups.c: pausing and resuming voices in step ----

// The frames of `to` that last as long as `frames` of `from`.
uint32_t keyon_convert_frames(uint32_t frames, const keyon_track *from, const keyon_track *to);
// The ring has been played, resumed or moved, and is grouped with any others that just have been.
void keyon_ring_join_group(keyon_stream_player *player, const keyon_engine *engine,
                           keyon_ring *ring);
// Pauses or resumes each ring's voices, by its own state and its group's data.
void keyon_rings_update_pauses(keyon_stream_player *player, keyon_engine *engine,
                               uint32_t elapsed_us);
// Moves a waiting ring on by that many of its frames, and its group by as long.
void keyon_ring_skip(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                     uint32_t frames);
