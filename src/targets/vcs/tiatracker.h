// A song of TIATracker's, as its `.ttt` file has it.
#pragma once

#include "targets/vcs/song.h"

enum {
    TTT_INSTRUMENTS = 7,
    TTT_DRUMS = 15,
    TTT_LONGEST_ENVELOPE = 99,
    TTT_BOTH_PURE_TONES = 16, // a waveform: AUDC 4 for values up to 31, and then AUDC 12
    TTT_NO_GOTO = -1,
};

typedef enum ttt_row_type { TTT_HOLD, TTT_NOTE, TTT_PAUSE, TTT_DRUM, TTT_SLIDE } ttt_row_type;

typedef struct ttt_row {
    ttt_row_type type;
    int number, value; // the instrument or drum; the divider, or how far a slide moves it
} ttt_row;

// An instrument or a drum. An instrument's frequencies are added to the note's.
typedef struct ttt_envelope {
    int length;
    int volumes[TTT_LONGEST_ENVELOPE], frequencies[TTT_LONGEST_ENVELOPE];
    int waveform, sustain_start, release_start; // an instrument's
    int waveforms[TTT_LONGEST_ENVELOPE];        // a drum's
    bool is_overlay;
} ttt_envelope;

typedef struct ttt_speed {
    int even, odd; // frames in a row
} ttt_speed;

typedef struct ttt_pattern {
    GArray *rows; // ttt_row; never empty in a pattern that is played
    ttt_speed speed;
} ttt_pattern;

typedef struct ttt_entry {
    int pattern, goto_target;
} ttt_entry;

typedef struct ttt_song {
    bool is_pal, has_global_speed;
    ttt_speed speed;
    ttt_envelope instruments[TTT_INSTRUMENTS], drums[TTT_DRUMS];
    GArray *patterns;                // ttt_pattern
    GArray *sequences[TIA_CHANNELS]; // ttt_entry; never empty
    int first_entries[TIA_CHANNELS];
} ttt_song;

// tiatracker_file.c. NULL after reporting an error.
ttt_song *ttt_read(const char *path, diagnostics *diag);
void ttt_free(ttt_song *song);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ttt_song, ttt_free)

// The first pause or slide that is played with no note before it.
typedef struct ttt_stray {
    bool is_found;
    int pattern, row;
} ttt_stray;

// tiatracker_player.c. What TIATracker's player writes to the TIA, which vcs_song_set_loop() must
// then finish. A song that has neither ended nor repeated stops one frame after VCS_MOST_FRAMES.
vcs_song *ttt_play(const ttt_song *song, ttt_stray *stray);

static inline const ttt_entry *ttt_entry_at(const ttt_song *song, unsigned channel, int index)
{
    return &g_array_index(song->sequences[channel], ttt_entry, index);
}

static inline const ttt_pattern *ttt_pattern_of(const ttt_song *song, unsigned channel, int entry)
{
    return &g_array_index(song->patterns, ttt_pattern, ttt_entry_at(song, channel, entry)->pattern);
}
