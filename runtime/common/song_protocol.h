// What the client's song calls and the engine's song player share.
#pragma once

#include "common/protocol.h"

#include <keyon/song.h>

typedef enum keyon_song_op {
    KEYON_SONG_OP_FADE_TRACK, // track, volume, time
    // For a song that was started paused: the song to follow, a keyon_song_cue, the time for that
    // one to fade out and the time for this one to fade in.
    KEYON_SONG_OP_FOLLOW,
} keyon_song_op;

// A record's player_words.
enum {
    KEYON_SONG_WORD_PLACE,
    KEYON_SONG_WORD_BEATS,
    KEYON_SONG_WORD_MARKER, // counted from 1, below the count of markers passed
    KEYON_SONG_WORD_PASS,   // counted from 1
};

enum { KEYON_SONG_MARKER_BITS = 12 };

// The back end of an engine that runs on the game's CPU defines this. The game lends the `state`.
struct keyon_client;
void keyon_add_local_song_player(struct keyon_client *client, void *state);
