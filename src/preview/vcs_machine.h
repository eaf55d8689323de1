// The Atari 2600 in the preview. Its files are a 4K cartridge image that holds the driver and
// soundtest/vcs/perform.s, and a vcs_directory.
#pragma once

#include "preview/machine.h"

enum { VCS_ROM_START = 0xF000, VCS_ROM_SIZE = 4096, VCS_RAM_START = 0x80, VCS_RAM_SIZE = 128 };
enum { VCS_MOST_TRACKS = 3, VCS_ID_COUNT = 256, VCS_ID_PLAYING = 0x20, VCS_ID_STOP = 1 };
enum { VCS_SONG_PLAYING = 0x80 }; // set in the music player's track in place of VCS_ID_PLAYING

// What `perform` does. Lower values store the IDs straight into that track.
enum { VCS_CALL_PLAY = VCS_MOST_TRACKS, VCS_CALL_STOP };

// In a SCENE_PLAY event: the channel plus one, to bypass the usual choice.
enum { VCS_PLAY_CHANNEL };

typedef struct vcs_timing {
    uint32_t cpu_hertz, lines;
} vcs_timing;

typedef struct vcs_call {
    uint8_t where, first, second;
    uint8_t slot; // for VCS_CALL_STOP, 0 stops everything
} vcs_call;

typedef struct vcs_directory_sound {
    vcs_call call; // its first ID is 0 if the sound is not built for this machine
    uint8_t priority;
    uint8_t song_channels; // for a song of the music player, a bit for each that it uses
} vcs_directory_sound;

// What the preview needs to know of the cartridge.
typedef struct vcs_directory {
    uint8_t is_pal, track_count;
    uint8_t has_music; // with the music player, the last track is its
    uint8_t tracks_address, ram_size, call_address, stack_top;
    uint16_t tick, perform;             // addresses
    uint16_t sound_of_id[VCS_ID_COUNT]; // its index in the project plus one
    uint16_t sound_count;
    vcs_directory_sound sounds[];
} vcs_directory;

vcs_timing vcs_timing_of(bool is_pal);

// The video frame, counted from 0, in which an event happens.
uint32_t vcs_frame_of_event(vcs_timing timing, const scene_event *event);

// False for an event that does nothing on this machine.
bool vcs_call_for_event(const vcs_directory *directory, const scene_event *event, vcs_call *call);
