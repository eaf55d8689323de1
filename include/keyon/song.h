/* Songs: MIDI files and MODs, played from a bank's instrument samples.
 *
 * A song is a sound like any other, so keyon_play(), keyon_stop(), keyon_pause(), keyon_fade() and
 * keyon_get_status() all take one. For a song, KEYON_SPEED is the tempo and leaves the pitch alone.
 * Interrupts: as in keyon.h; keyon_enable_songs() is not safe in one. */
#ifndef KEYON_SONG_H
#define KEYON_SONG_H

#include <keyon/keyon.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Songs that are playing, paused or waiting for a switch. One more is refused. */
#define KEYON_MOST_SONGS 3

#ifndef KEYON_CONSOLE
#define KEYON_SONGS_BYTES (13 * 1024)
#elif defined(__mips__)
#define KEYON_SONGS_BYTES (8 * 1024)
#else
#define KEYON_SONGS_BYTES 8 /* the player is in sound RAM */
#endif

/* The player's state. It must stay in place until keyon_shutdown(). */
typedef union keyon_songs {
    uint64_t alignment;
    unsigned char opaque[KEYON_SONGS_BYTES];
} keyon_songs;

/* Call it once, after keyon_init(). A game that never does links none of the player. */
keyon_result keyon_enable_songs(keyon *audio, keyon_songs *songs);

/* A fade of KEYON_SPEED: KEYON_UNITY is as written, and just under four times is the most. */
keyon_result keyon_fade_song_tempo(keyon *audio, keyon_handle song, int32_t tempo, uint32_t ms);

/* Moves one track's volume, from 0 to KEYON_UNITY, over `ms`. `track` is a TRACK_ ID. A silent
 * track goes on playing, so that it can come back in the middle of a note. */
keyon_result keyon_fade_song_track(keyon *audio, keyon_handle song, uint32_t track, int32_t volume,
                                   uint32_t ms);

/* A song's written end counts as each of these, and a bar line as a beat. */
typedef enum keyon_song_cue {
    KEYON_ON_BEAT,
    KEYON_ON_BAR,
    KEYON_ON_MARKER,
    KEYON_ON_END /* of the song, or of the present pass through its loop */
} keyon_song_cue;

/* Plays `sound` in place of `song` from that one's next `cue`, or at once if it is over. Until then
 * the new song's status is KEYON_PAUSED, and stopping it calls the switch off. A later
 * switch from the same song replaces it, and so does one on a beat or bar from the new song.
 * With a `fade_out_ms` of zero the old song's notes are released and ring out; otherwise it plays
 * on as it fades. The rest is as for keyon_play(). If `sound` is no song, nothing changes and
 * the result is KEYON_NO_HANDLE. */
keyon_handle keyon_switch_song(keyon *audio, keyon_handle song, uint32_t sound, keyon_song_cue cue,
                               uint32_t fade_out_ms, const keyon_play_options *options);

#define KEYON_NO_MARKER (-1)

typedef struct keyon_song_status {
    uint32_t bar, beat; /* as written, counting from 1; both are 0 before the first beat */
    uint32_t beats;     /* since it started, through every loop: a change means a new beat */
    int32_t marker;     /* the MARKER_ ID last passed, or KEYON_NO_MARKER */
    uint32_t markers;   /* passed since it started */
    uint32_t pass;      /* through the loop, counting from 1 */
} keyon_song_status;

/* Unless the song is playing or paused, `status` is zeros and KEYON_NO_MARKER. */
keyon_state keyon_get_song_status(keyon *audio, keyon_handle song, keyon_song_status *status);

#ifdef __cplusplus
}
#endif

#endif
