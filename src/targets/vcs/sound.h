// A project's sounds as the 2600 sees them: the TIA's registers, frame by frame.
#pragma once

#include "chips/tia.h"
#include "preview/vcs_machine.h"
#include "targets/target.h"
#include "targets/tonal/loop.h"

enum {
    VCS_ANY_CHANNEL = ANY_CHANNEL,
    VCS_NO_LOOP = TONAL_NO_LOOP,
    VCS_MOST_FRAMES = TONAL_MOST_FRAMES
};

typedef struct vcs_frame {
    uint8_t audc, audf, audv;
} vcs_frame;

// How near the TIA comes to one of a tune's pitches.
typedef struct vcs_tuning {
    int note; // its MIDI number
    uint8_t audc, audf;
    double cents;
    bool alternates; // with `audf` + 1
} vcs_tuning;

typedef enum vcs_routine { VCS_NO_ROUTINE, VCS_RANDOM_ROUTINE, VCS_GAME_ROUTINE } vcs_routine;

typedef struct vcs_song vcs_song;

typedef struct vcs_sound {
    const project_sound *source;
    unsigned part_count;         // the channels it takes; 0 for a routine
    GArray *parts[TIA_CHANNELS]; // vcs_frame; all of one length
    GByteArray *written;         // the messages themselves, where they were written by hand
    bool has_short_messages;     // among those
    vcs_song *song;              // for the music player; NULL unless it is a tune
    bool needs_player;           // it has more than plain notes, which messages would store poorly
    vcs_routine routine;
    GArray *tunings; // vcs_tuning, from low to high
    json_t *tuning;  // how those were chosen, for the report; NULL if it is no tune
    int loop_frame;
    int loop_end_frame; // where the source marks one before its own end; otherwise 0
    int channel;
    int priority;
    bool has_priority;
    bool is_tune;
    bool is_jingle;  // an effect that is written as music, and was given no bus
    unsigned bank;   // each bank that has a sound has a copy of its own,
    bool has_copies; // with its own IDs
} vcs_sound;

// What the readers of a sound's source share.
typedef struct vcs_reader {
    project *proj;
    const machine_sound *model;
    vcs_timing timing, fitted_timing; // the second is what recordings were fitted for
    bool allows_short_bytes; // otherwise a first byte of $10 to $7F is taken for a mistaken AUDC
    double decibels, cents;  // its volume with its bus's, and its `pitch`
    diagnostics *diag;
} vcs_reader;

// NULL after errors.
vcs_sound *vcs_sound_read(const vcs_reader *in);
void vcs_sound_free(vcs_sound *sound);

// Gives the sound a further part, of silence.
GArray *vcs_sound_add_part(vcs_sound *sound, unsigned frame_count);

// Each fills in the sound's parts from one kind of source.
void vcs_read_written(const vcs_reader *reader, vcs_sound *sound);
void vcs_read_synth(const vcs_reader *in, vcs_sound *sound);
void vcs_read_recording(const vcs_reader *in, vcs_sound *sound);
void vcs_read_tune(const vcs_reader *in, vcs_sound *sound);
void vcs_read_tiatracker(const vcs_reader *in, const char *path, vcs_sound *sound);
void vcs_read_tiuna(const vcs_reader *in, const char *path, vcs_sound *sound);

tonal_loop vcs_recording_loop(const vcs_reader *in);

struct fit_chip;
void vcs_describe_chip(const target_build *build, struct fit_chip *chip);

static inline vcs_timing vcs_first_timing(const machine_keys *settings)
{
    return vcs_timing_of(
        settings->vcs_regions.count ? (vcs_region)settings->vcs_regions.items[0].value : VCS_NTSC);
}

static inline double vcs_frame_rate(vcs_timing timing)
{
    return (double)timing.cpu_hertz / (timing.lines * TIA_CYCLES_PER_LINE);
}

static inline unsigned vcs_sound_frames(const vcs_sound *sound)
{
    return sound->part_count ? sound->parts[0]->len : 0;
}

static inline unsigned vcs_sound_most_parts(const vcs_sound *sound)
{
    return sound->channel == VCS_ANY_CHANNEL ? TIA_CHANNELS : 1;
}

// Of a tune.
static inline unsigned vcs_sound_first_channel(const vcs_sound *sound)
{
    return sound->channel == 1;
}

// A bit for each channel of a tune.
static inline unsigned vcs_sound_channels(const vcs_sound *sound)
{
    return ((1U << sound->part_count) - 1) << vcs_sound_first_channel(sound);
}

static inline vcs_frame *vcs_frame_at(const GArray *frames, unsigned index)
{
    return &g_array_index(frames, vcs_frame, index);
}
