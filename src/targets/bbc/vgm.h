// VGM and VGZ files, as the SN76489's registers frame by frame.
#pragma once

#include "chips/sn76489.h"
#include "targets/bbc/vgm_log.h"

typedef struct vgm_frame {
    sn76489_registers registers;
    bool restarts_noise;
} vgm_frame;

typedef struct vgm_music {
    GArray *frames; // vgm_frame; never empty
    unsigned rate;  // 50, 60 or 100 a second
    int loop_frame; // negative if it ends
} vgm_music;

// Retuned for the BBC Micro's chip. NULL after reporting at `at`.
vgm_music *vgm_read(const char *path, position at, diagnostics *diag);
void vgm_free(vgm_music *music);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vgm_music, vgm_free)

// From the chip that the log was made for. Warns of what cannot be kept.
void vgm_retune(vgm_music *music, const vgm_log *log);

static inline bool is_heard(const sn76489_registers *registers, unsigned channel)
{
    return registers->attenuation[channel] != SN76489_SILENT;
}

static inline vgm_frame *vgm_frame_at(const vgm_music *music, unsigned index)
{
    return &g_array_index(music->frames, vgm_frame, index);
}
