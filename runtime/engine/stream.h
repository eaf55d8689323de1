// The stream player. To the back end a ring is an ordinary looping sample, of any length, whose
// data keeps changing. The player starts it, pauses it when data runs short, and ends it.
#pragma once

#include "common/stream_protocol.h"
#include "engine/engine.h"

enum {
    KEYON_RING_CHIP_WORDS = 8,
    KEYON_RING_CUT_MS = 10, // for which voices that have been cut go on reading
};

typedef struct keyon_ring keyon_ring;

// What a chip adds to its back end for streams.
typedef struct keyon_ring_chip {
    // Completes the chip words that follow ring->sample, which are the sound's own or, if the game
    // feeds it, zeros. They are for ring->track.format: full level from key-on, or a rise of a few
    // milliseconds if it starts in mid-sound. The decoder's state must carry across the wrap.
    // Returns how many frames ahead of what is heard the back end may have read, or 0 if it cannot
    // play the format.
    uint32_t (*describe)(keyon_engine *engine, keyon_ring *ring, bool is_mid_sound);
    // Of the chip words, those that two tracks must agree in to follow with no new key-on.
    uint32_t must_match_bits[KEYON_RING_CHIP_WORDS];
    // Something else keeps `played` and `freed` up to date. Otherwise the back end must report
    // `played` at every tick, through the first voice's `progress`.
    bool tracks_position;
} keyon_ring_chip;

// Streams that are played, resumed or moved together are a *group*, which keeps in step.
typedef struct keyon_ring_sync {
    uint32_t group;
    uint32_t ms;    // when it joined that
    uint32_t frame; // a stream frame that is, for the whole group, the same moment
    int32_t delay;  // frames by which its start lies after that moment
    uint32_t has_changed_speed, has_hit_fence; // since `frame`
} keyon_ring_sync;

struct keyon_ring {
    keyon_instance *instance; // NULL while it is free
    keyon_stream_shared *shared;
    uint32_t origin;      // the stream frame of the track's frame 0, in the present pass
    uint32_t played_base; // what to add to `played` for the sound's status
    uint32_t keyed_at;    // the stream frame at which the voices last started
    uint32_t lap_start;   // a stream frame that lies at the ring's start, not after `freed`
    uint32_t read_ahead;
    uint32_t address, bytes;
    uint32_t passes, passes_done; // the first is the instance's, when the order was last planned
    uint32_t track_id, queued;
    // The game asks for this again and again, so once it plays that does not queue it anew.
    uint32_t repeated_sound;
    uint32_t notice_ms;  // that the drive needs for the track that is queued
    uint32_t fade_in_ms; // held back until there is something to hear
    uint32_t quiet_ms;   // when the voices that last read it will have died away
    uint32_t is_new, is_unpublished;
    uint32_t has_sounded; // in this epoch
    uint32_t lacks_data;  // itself; it also waits while another of its group does
    uint32_t is_running;  // its voices were let go, and have not been held since
    keyon_ring_sync sync;
    keyon_stream_playlist playlist; // as it will next be published
    keyon_progress progress;        // the back end's
    keyon_track track;
    keyon_sound sound; // stands in for a bank's, if the game feeds it
    keyon_sample sample;
    uint32_t chip_words[KEYON_RING_CHIP_WORDS];
};

typedef struct keyon_stream_player {
    keyon_player player;
    const keyon_ring_chip *chip;
    uint32_t has_changed; // a ring's order, rate or running has changed; for a watcher to clear
    uint32_t groups;      // how many there have been
    uint32_t source;      // of the KEYON_STREAM_OPEN in hand
    keyon_sound opening;  // and its sound
    keyon_stream_shared shared[KEYON_MOST_STREAMS];
    keyon_ring rings[KEYON_MOST_STREAMS];
} keyon_stream_player;

#define KEYON_EACH_RING(ring, player)                                                              \
    for (keyon_ring * (ring) = (player)->rings; (ring) < (player)->rings + KEYON_MOST_STREAMS;     \
         (ring)++)

// Makes it the engine's player for KEYON_KIND_STREAM.
void keyon_stream_player_init(keyon_stream_player *player, keyon_engine *engine,
                              const keyon_ring_chip *chip);

// For a chip whose voices stop by themselves where the data ends, which is at `played`. They start
// again there when there is more.
void keyon_ring_ran_dry(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring);

// Brings `played` and `freed` up to the back end's report, unless the chip is watched.
KEYON_INLINE void keyon_ring_update_played(const keyon_stream_player *player, keyon_ring *ring)
{
    keyon_stream_progress *progress = &ring->shared->progress;
    if (!player->chip->tracks_position && keyon_voice_is_started(ring->instance->voices[0]))
        progress->played = progress->freed = ring->keyed_at + ring->progress.played;
}

// Brings the sound's status up to `played`, which must be within the present pass.
KEYON_INLINE void keyon_ring_report(const keyon_ring *ring, uint32_t played)
{
    if (played < ring->playlist.lead_in)
        played = ring->playlist.lead_in;
    ring->instance->record.progress =
        (keyon_progress){played - ring->origin, played + ring->played_base};
}

// ---- stream_tracks.c: what plays after what ----

uint32_t keyon_choose_track(keyon_engine *engine, const keyon_sound *sound);
// Has one of the sound's takes follow the present one.
void keyon_ring_queue(keyon_engine *engine, keyon_ring *ring, uint32_t sound, uint32_t notice_ms);
// Gives the ring and its instance the shape of `track`. False if voices or the format are lacking.
bool keyon_ring_shape(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                      const keyon_track *track);
// The last place in its track, at or before `position`, where decoding can start.
uint32_t keyon_ring_start_point(const keyon_ring *ring, uint32_t position);
// Empties the ring, to be filled from that start point.
void keyon_ring_restart(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                        uint32_t position);
// Has the voices start again from a stream frame that the ring holds. Not for AICA ADPCM.
void keyon_ring_restart_within(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                               uint32_t frame);
// Works out where the track ends and what follows it, after either may have changed.
void keyon_ring_plan(keyon_engine *engine, keyon_ring *ring);
// Ends each pass that `played` is beyond: loops, goes on to the next track, or finishes the
// instance. Returns false if the epoch or the stream is over.
bool keyon_ring_end_passes(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring);

// ---- stream_groups.c: holding voices and letting them go, in step ----

// It has been played, resumed or moved, and joins any others that have just been.
void keyon_ring_join_group(keyon_stream_player *player, const keyon_engine *engine,
                           keyon_ring *ring);
// Holds or lets go each ring's voices, by its pause and its group's data.
void keyon_rings_hold(keyon_stream_player *player, keyon_engine *engine, uint32_t elapsed_us);
// Moves a waiting ring and its group on by that many of its frames.
void keyon_ring_skip(keyon_stream_player *player, keyon_engine *engine, keyon_ring *ring,
                     uint32_t frames);

// The frames that `rate` plays in `ms`, which is a second at most.
KEYON_INLINE uint32_t keyon_frames_in(uint32_t rate, uint32_t ms)
{
    enum { FRAMES_PER_MS = 44, FRACTION = 6 };
    return (keyon_min(rate, 4 << KEYON_RATE_BITS) >> FRACTION) * FRAMES_PER_MS * ms >>
           (KEYON_RATE_BITS - FRACTION);
}
