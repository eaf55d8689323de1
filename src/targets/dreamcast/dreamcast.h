// The Dreamcast as a target: what its parts share.
#pragma once

#include "dreamcast/registers.h"
#include "targets/sampled/sampled.h"

extern const target DREAMCAST_TARGET;
extern const sampled_song_chip DREAMCAST_SONG_CHIP;

// ---- voice.c: the channel registers that do not depend on a sound's sample ----

typedef struct dreamcast_voice {
    uint16_t reg[AICA_CHANNEL_REGISTERS];
} dreamcast_voice;

// Reads `envelope`, `filter` and `lfo`. The rest is full level in the centre, with no send.
dreamcast_voice dreamcast_voice_read(const sound_keys *keys, diagnostics *diag);

// The pitch register that is nearest to a sample rate.
uint32_t dreamcast_pitch_register(double hertz);

// ---- effects.c: a reverb on DSP bus 0 and an echo on bus 1 ----

enum { DREAMCAST_REVERB_BUS, DREAMCAST_ECHO_BUS };

typedef struct dreamcast_reverb {
    double size;      // of the space; the hall is 1, and 0 means no reverb
    double seconds;   // to fall by 60 dB
    double pre_delay; // in seconds
    double damping;   // the treble above this many hertz dies sooner
    double level_db;
} dreamcast_reverb;

typedef struct dreamcast_echo {
    double seconds; // 0 means no echo
    double feedback_db;
    double level_db;
} dreamcast_echo;

typedef struct dreamcast_effects {
    dreamcast_reverb reverb;
    dreamcast_echo echo;
} dreamcast_effects;

dreamcast_effects dreamcast_effects_read(const machine_keys *settings, diagnostics *diag);

// The sound RAM that their delays need; 0 without effects.
uint32_t dreamcast_effects_ring_bytes(const dreamcast_effects *effects);

// The writes that start them, as keyon_aica_project.dsp_writes holds them. They assume a DSP with
// no program, and a silent ring at `ring_address`.
GArray *dreamcast_effects_writes(const dreamcast_effects *effects, uint32_t ring_address);

// ---- samples.c: the hooks of a sampled_machine ----

void dreamcast_read_voice(sampled_build *build, sampled_sound *sound, sample_recipe *recipe,
                          uint32_t *chip);
void dreamcast_append_channel(const sample *encoded, int channel, GByteArray *data);
void dreamcast_finish_sample(const sample *encoded, keyon_sample *record);
// The channel registers that a use of a sample has before the driver adds to them.
void dreamcast_unpack_registers(const uint32_t *chip, const sample *encoded, uint16_t *reg);

// ---- osb_export.c ----

// Adds each bank's resident sounds as BANK.osb, and a header of their numbers.
void dreamcast_export_osb(sampled_build *build);

// ---- programs.c ----

// Adds keyon_arm.c.
void dreamcast_add_arm_program(sampled_build *build);
void dreamcast_soundtest(const target_build *build, const scene *timeline, const char *path,
                         GPtrArray *outputs, diagnostics *diag);
void dreamcast_self_check(const char *path, GPtrArray *outputs, diagnostics *diag);
