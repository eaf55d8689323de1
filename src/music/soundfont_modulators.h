// What one region of a SoundFont makes of a key and a MIDI channel's controllers.
#pragma once

#include "music/soundfont.h"

enum { MIDI_VALUES = 128 };

typedef struct midi_controls {
    uint8_t controllers[MIDI_VALUES], key_pressure[MIDI_VALUES];
    uint8_t pressure;
    double bend; // -1 to 1
    double bend_range_cents, fine_cents, coarse_cents;
    int generators[GEN_COUNT]; // what NRPNs add
} midi_controls;

// The generators, with what the modulators add.
typedef struct voice_settings {
    double of[GEN_COUNT];
} voice_settings;

voice_settings region_settings(const soundfont_region *region, unsigned key, unsigned velocity,
                               const midi_controls *controls);
// The key or velocity that a generator puts in place of the one that was played.
unsigned region_fixed_or(const soundfont_region *region, unsigned generator, unsigned played);
// Whether the region's modulators let a controller change anything that is played.
bool region_uses_controller(const soundfont_region *region, unsigned number);
bool region_uses_key_pressure(const soundfont_region *region);
// What the balance controller takes from the left side, or if negative from the right.
double balance_centibels(unsigned place);
// What one step of an NRPN adds to a generator; 0 if it cannot be changed.
int generator_step(unsigned generator);
