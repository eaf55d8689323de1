// Works out which sound the C runtime refused or starved, and why. The driver itself only counts.
#pragma once

#include "client/stream.h"
#include "player/player.h"
#include "preview/incident.h"

enum { WITNESS_PLAYS = 4096 };

typedef struct witness {
    keyon_handle newest;
    struct witnessed_play {
        keyon_handle handle;
        const scene_event *event;
        int32_t sound;
        const scene_event *queue; // the latest for its handle
    } plays[WITNESS_PLAYS];
    uint32_t outcomes[KEYON_OUTCOMES];
    uint32_t underruns;
    uint32_t awaited_tracks[KEYON_MOST_STREAMS]; // the queued track that each has yet to fetch
    incident_kind drive_holder;                  // who last kept the drive from the streams
    uint32_t drive_back_ms;                      // and when they will have got over that
} witness;

// After each of the scene's calls, and after each tick.
void witness_call(witness *self, const scene_player *player, const incident_listener *listener,
                  const scene_event *event, keyon_result result);
void witness_tick(witness *self, keyon *audio, const incident_listener *listener, uint32_t now_ms);
