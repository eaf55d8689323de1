// The stream player. To the back end a ring is an ordinary looping sample, of any length, whose
// data keeps changing. The player starts it, pauses it when data runs short, and ends it.
#pragma once

#include "common/stream_protocol.h"
#include "engine/engine.h"

enum { KEYON_RING_CHIP_WORDS = 24 };

typedef struct keyon_ring keyon_ring;

// What a chip adds to its back end for streams.
typedef struct keyon_ring_chip {
    // Fills in the chip words that follow ring->sample, for ring->track.format: full level from
    // key-on, or a rise of a few milliseconds if it starts in mid-sound. The decoder's state must
    // carry across the wrap. Returns how many frames ahead of what is heard the back end may have
    // read, or 0 if it cannot play the format.
    uint32_t (*describe)(keyon_engine *engine, keyon_ring *ring, bool is_mid_sound);
    // Something else keeps `played` and `freed` up to date. Otherwise the back end must report
    // `played` at every tick, through the first voice's `progress`.
    bool is_watched;
} keyon_ring_chip;

struct keyon_ring {
    keyon_instance *instance; // NULL while it is free
    keyon_stream_shared *shared;
    uint32_t origin;        // the stream frame of the track's frame 0, in the present pass
    uint32_t played_before; // in earlier epochs
    uint32_t guard;         // it pauses with fewer frames than this in hand
    uint32_t read_ahead;
    uint32_t passes_done;
    uint32_t queued;     // a sound
    uint32_t fade_in_ms; // held back until there is something to hear
    uint32_t cut_ms;     // when voices that were reading it were last cut
    uint8_t is_unannounced, is_new, has_sounded;
    keyon_stream_order order; // as it will next be published
    keyon_progress progress;
    keyon_track track;
    keyon_sound sound; // stands in for a bank's, if the game feeds it
    keyon_sample sample;
    uint32_t chip_words[KEYON_RING_CHIP_WORDS];
};

typedef struct keyon_stream_player {
    keyon_player player;
    const keyon_ring_chip *chip;
    uint32_t source; // of the KEYON_STREAM_OPEN in hand
    keyon_stream_shared shared[KEYON_MOST_STREAMS];
    keyon_ring rings[KEYON_MOST_STREAMS];
} keyon_stream_player;

// Makes it the engine's player for KEYON_KIND_STREAM.
void keyon_stream_player_init(keyon_stream_player *player, keyon_engine *engine,
                              const keyon_ring_chip *chip);
