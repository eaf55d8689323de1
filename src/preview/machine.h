// A machine in the preview: the real driver, on the built files, against a model of the chip.
// Everything in this directory is freestanding, so that a browser can run it too.
#pragma once

#include "chips/trace.h"
#include "player/manifest.h"
#include "preview/incident.h"

#include <stdbool.h>
#include <stddef.h>

enum { MACHINE_RATE = 44100, MACHINE_MOST_VOICES = 64, MACHINE_MOST_STREAMS = 4 };
enum { MACHINE_FULL_LEVEL = 255 };
enum { PS1_DISC_SECTORS_PER_SECOND = 150 }; // at double speed

// What it points to must outlast the machine.
typedef struct machine_setup {
    const machine_file *files; // the target's preview_files, in order
    uint32_t file_count;
    const scene_event *events; // in order of time
    uint32_t event_count;
    chip_trace trace;           // optional
    incident_listener listener; // optional
    bool is_like_mame;          // for tests that compare the two; only the Dreamcast heeds it
} machine_setup;

// For a PlayStation or a Dreamcast.
static inline const preview_manifest *scene_manifest(const machine_setup *setup)
{
    return (const preview_manifest *)setup->files[0].bytes;
}

typedef struct machine_voice {
    int32_t sound; // its index in the project, or -1 while the voice is free
    uint32_t priority;
    uint32_t level;      // 0 to MACHINE_FULL_LEVEL
    uint32_t millihertz; // a tone's pitch, or the rate at which the chip plays a sample
    uint32_t variant;    // which of its sound's recordings it plays
} machine_voice;

// For a chip that moves through a sample by `step` in each frame of its output.
static inline uint32_t machine_millihertz_of_step(uint32_t step, uint32_t fraction_bits)
{
    return (uint32_t)((uint64_t)step * MACHINE_RATE * 1000 >> fraction_bits);
}

typedef struct machine_stream {
    int32_t sound; // its index in the project, or -1 for an idle or a fed stream
    uint32_t buffered_ms, capacity_ms;
} machine_stream;

// A time in which the driver's own CPU was never idle, or dropped sounds to keep up.
typedef struct machine_overload {
    uint32_t number; // counted from 1; an overload can lengthen until the next begins
    uint32_t at_ms, length_ms;
    uint32_t late_ms; // its longest tick
    uint32_t task;    // the keyon_task that took most of it
    uint32_t dropped; // sounds
} machine_overload;

// The least time between two overloads, so a caller that inspects more often sees them all.
enum { MACHINE_OVERLOAD_GAP_MS = 250 };

typedef struct machine_view {
    uint32_t is_busy; // something is playing, or is about to
    uint32_t steals, refusals, underruns;
    uint32_t has_crashed; // a 6502 driver did not return from a call
    uint32_t voice_count, stream_count;
    machine_voice voices[MACHINE_MOST_VOICES];
    machine_stream streams[MACHINE_MOST_STREAMS];
    uint32_t disc_sound; // 1 + the index of the XA or CD audio that plays without a voice, or 0
    machine_overload overload; // the latest
    uint32_t halted_at; // 1 + the address of an instruction that the driver's CPU lacks, or 0
} machine_view;

typedef struct machine_type {
    size_t state_size;
    // `state` is zeroed and aligned for any type. Fails if the driver refuses the files.
    bool (*boot)(void *state, const machine_setup *setup);
    // Makes one call now, whatever its time says.
    void (*perform)(void *state, const scene_event *event);
    // Interleaved stereo at MACHINE_RATE. The samples do not depend on how they are split up.
    void (*render)(void *state, int16_t *samples, uint32_t frames);
    // `view` is zeroed.
    void (*inspect)(void *state, machine_view *view);
} machine_type;

extern const machine_type PS1_MACHINE, DREAMCAST_MACHINE, VCS_MACHINE, BBC_MACHINE;
