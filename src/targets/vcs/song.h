// A tune as the music player's compiler takes it: the TIA's registers frame by frame, and hints.
// The hints change only how small the result is. What is heard is exactly the frames.
#pragma once

#include "targets/vcs/sound.h"

enum { VCS_NO_KEY = 0, VCS_LEAP_UNIT = 256 };

typedef struct vcs_song_frame {
    vcs_frame registers;
    bool is_onset; // a note starts here
    uint8_t key;   // that note's MIDI number, or VCS_NO_KEY for what is never transposed
    // A beat is seldom a whole number of frames. So a song is written a little fast, and the player
    // waits in this many of each VCS_LEAP_UNIT frames. Only the first part's value counts.
    uint8_t leap;
} vcs_song_frame;

// The parts of a song that loops may differ in length, and each then loops by itself.
struct vcs_song {
    unsigned part_count;
    GArray *parts[TIA_CHANNELS];   // vcs_song_frame
    int loop_frames[TIA_CHANNELS]; // or VCS_NO_LOOP
    // As its source has them, for the `loop` keys to work on. The parts may be longer, where a note
    // that rings into the loop makes its first pass differ.
    tonal_loop marked;
    unsigned length;
};

// Of silence, with no loop.
vcs_song *vcs_song_new(unsigned part_count, unsigned frame_count);
// For a sound whose source marks no notes.
vcs_song *vcs_song_from_frames(const vcs_sound *sound);
// The same music from as few frames as its loops allow. Its first part is on `channel`, and it has
// `part_count` parts, of which any that it lacked is silent.
vcs_song *vcs_song_trimmed(const vcs_song *song, unsigned channel, unsigned part_count);
void vcs_song_free(vcs_song *song);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vcs_song, vcs_song_free)

// Any frame of a part that loops.
const vcs_song_frame *vcs_song_played(const vcs_song *song, unsigned part, unsigned index);
// Gives the sound its parts and its marked loop, from a song that has no leaps.
void vcs_song_copy_to_sound(const vcs_song *song, vcs_sound *sound);
// Gives the song the loop that `sound` is about to get, which counts frames of video.
void vcs_song_set_loop(vcs_song *song, const vcs_sound *sound, tonal_loop loop);
void vcs_song_delay(vcs_song *song, unsigned video_frames);

static inline vcs_song_frame *vcs_song_frame_at(const GArray *frames, unsigned index)
{
    return &g_array_index(frames, vcs_song_frame, index);
}
