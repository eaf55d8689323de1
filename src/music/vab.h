// Sony's VAB: programs of up to 16 tones, each of which plays a VAG on a range of notes.
#pragma once

#include "base/diagnostics.h"

#include <stdint.h>

enum {
    VAB_PROGRAMS = 128,
    VAB_MOST_TONES = 16, // in a program
    VAB_MOST_VAGS = 254,
    VAB_FULL = 127, // volume, and the highest note
    VAB_CENTRE = 64,
    VAB_MODE_REVERB = 4,
};

typedef struct vab_tone {
    uint8_t mode, volume, pan;
    uint8_t centre, shift; // the note that plays at 44,100 Hz; 128ths of a semitone sharp of that
    uint8_t lowest, highest;
    uint8_t bend_down, bend_up; // in semitones
    uint32_t adsr;              // the SPU's two registers, the first in the low half
    unsigned vag;               // from 1
} vab_tone;

typedef struct vab_program {
    uint8_t volume, pan;
    unsigned tone_count;
    vab_tone tones[VAB_MOST_TONES];
} vab_program;

typedef struct vab {
    char *header_path, *body_path; // alike for a whole VAB
    uint8_t volume;
    vab_program programs[VAB_PROGRAMS];
    unsigned vag_count;
    GBytes *vags[VAB_MOST_VAGS + 1]; // SPU blocks; see vab_vag()
} vab;

// Whether it ends in .vab, .vh or .vb.
bool path_is_vab(const char *path);
// The VAB or VH with the same name as this file, in any case; or NULL. The caller frees it.
char *vab_path_beside(const char *path);

// `path` is a VAB, or either half of one. NULL after reporting what is wrong.
vab *vab_load(const char *path, diagnostics *diag);
void vab_free(vab *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vab, vab_free)

// NULL if it lacks that VAG, or has it empty.
static inline GBytes *vab_vag(const vab *self, unsigned number)
{
    return number <= self->vag_count ? self->vags[number] : NULL;
}

static inline bool vab_tone_covers(const vab_tone *tone, unsigned note)
{
    return note >= tone->lowest && note <= tone->highest;
}

// The pitch at which its VAG plays at 44,100 Hz, in cents above note 0.
double vab_tone_root(const vab_tone *tone);
double vab_tone_hertz(const vab_tone *tone, unsigned note);
// The note at which to play it as an effect: middle C, or the nearest in its range.
unsigned vab_tone_usual_note(const vab_tone *tone);

typedef struct vab_gains {
    double left, right;
} vab_gains;

// As Sony's library sets a voice's volumes. The numbers are 0 to VAB_FULL.
vab_gains vab_tone_gains(unsigned bank_volume, const vab_program *program, const vab_tone *tone,
                         unsigned velocity, unsigned pan);

// ---- vab_info.c ----

// What `keyon info` prints: a line for each tone, or JSON. The caller frees it.
char *vab_describe(const vab *self, bool as_json);
