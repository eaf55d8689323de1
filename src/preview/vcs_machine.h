// The Atari 2600 in the preview. Its files are a cartridge image that holds the driver and
// soundtest/vcs/perform.s, and a vcs_directory.
#pragma once

#include "preview/machine.h"

enum { VCS_ROM_START = 0xF000, VCS_ROM_SIZE = 4096, VCS_RAM_START = 0x80, VCS_RAM_SIZE = 128 };
enum { VCS_MOST_TRACKS = 3, VCS_ID_COUNT = 256, VCS_ID_PLAYING = 0x20, VCS_ID_STOP = 1 };
enum { VCS_SONG_PLAYING = 0x80 }; // set in the music player's track in place of VCS_ID_PLAYING

enum { VCS_MOST_BANKS = 15, VCS_FADE_OUT = 16 };
// The bits of keyon_flags. BIT reads the last two.
enum { VCS_PAUSE_MUSIC = 1, VCS_PAUSE_SFX = 2, VCS_MUTE_SFX = 0x40, VCS_MUTE_MUSIC = 0x80 };

typedef enum vcs_region { VCS_NTSC, VCS_PAL, VCS_PAL60 } vcs_region;
typedef uint16_t vcs_bank_set; // a bit for each

// What `perform` does. Lower values store the IDs straight into that track.
enum {
    VCS_CALL_PLAY = VCS_MOST_TRACKS,
    VCS_CALL_STOP,
    VCS_CALL_STOP_IDS, // those from `first` to `second`
    VCS_CALL_STORE,    // `first` at the address `second`, where it keeps the bits of `slot`
    VCS_CALL_SET,      // `first` in the array at `second`, for the tracks that play `slot`
    VCS_CALL_SET_NEW,  // likewise, for those that are about to start the ID `slot`
    VCS_CALL_KINDS,
};

// In a SCENE_PLAY event. The channel and the volume are plus one, or 0 for the usual.
enum { VCS_PLAY_CHANNEL, VCS_PLAY_VOLUME, VCS_PLAY_PITCH };
enum { VCS_FADE_BUS, VCS_FADE_VOLUME, VCS_FADE_MS }; // in a SCENE_FADE

typedef struct vcs_timing {
    uint32_t cpu_hertz, lines;
} vcs_timing;

typedef struct vcs_call {
    uint8_t where, first, second;
    uint8_t slot; // for VCS_CALL_STOP, 0 stops everything
} vcs_call;

enum { VCS_MOST_CALLS = 5 };
typedef struct vcs_calls {
    uint32_t count;
    vcs_call items[VCS_MOST_CALLS];
} vcs_calls;

typedef struct vcs_directory_sound {
    uint8_t where;
    uint8_t ids[VCS_MOST_BANKS][2]; // the first is 0 for a bank that does not have the sound
    uint8_t priority;
    uint8_t song_channels; // for a song of the music player, a bit for each that it uses
} vcs_directory_sound;

// What the preview needs to know of the cartridge.
typedef struct vcs_directory {
    uint8_t region, track_count;
    uint8_t has_music; // with the music player, the last track is its
    uint8_t tracks_address, ram_size, call_address, stack_top;
    uint8_t pitch, attenuation, music_attenuation, fade, fade_to, flags; // addresses, or 0
    vcs_bank_set first_set;
    uint16_t tick, perform;             // addresses
    uint16_t sound_of_id[VCS_ID_COUNT]; // its index in the project plus one
    uint8_t bank_of_id[VCS_ID_COUNT];   // plus one
    uint16_t sound_count;
    vcs_directory_sound sounds[];
} vcs_directory;

// What a game would remember between events. It starts with the directory's first set.
typedef struct vcs_scene_state {
    vcs_bank_set loaded;
    uint8_t music_attenuation;
} vcs_scene_state;

vcs_timing vcs_timing_of(vcs_region region);

// The first video frame, counted from 0, that starts at or after this time.
uint32_t vcs_frame_at_ms(vcs_timing timing, uint32_t ms);

// The address that selects bank 0 of 2, 4, 8 or 16: the schemes F8, F6, F4 and EF.
uint16_t vcs_first_hotspot(uint32_t bank_count);

// vcs_calls.c
vcs_bank_set vcs_banks_after(vcs_bank_set loaded, const scene_event *event);
vcs_calls vcs_calls_for_event(const vcs_directory *directory, vcs_scene_state *state,
                              const scene_event *event);
