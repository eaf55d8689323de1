// The Dreamcast's self-checks. They run on the SH-4, or on the host against the preview's machine.
#pragma once

#include "soundtest/check/runner.h"
#include "soundtest/common/payload.h"

typedef enum dreamcast_check_id {
    DREAMCAST_WRITE_ONLY,
    DREAMCAST_INTERRUPT,
    DREAMCAST_ARM_SPEED,
    DREAMCAST_MONITOR_DELAY,
    DREAMCAST_KEY_GAP,
    DREAMCAST_ENVELOPE,
    DREAMCAST_DSP,
    DREAMCAST_KEY_ONS,
    DREAMCAST_LEVELS,
    DREAMCAST_BUS_WRAP,
    DREAMCAST_LOOP_SEAM,
    DREAMCAST_ADPCM_ROUNDING,
    DREAMCAST_ADPCM_LOOP,
    DREAMCAST_ADPCM_PITCH,
    DREAMCAST_TICK,
    DREAMCAST_LOAD,
    DREAMCAST_SEEK,
    DREAMCAST_SIDES,
    DREAMCAST_EFFECTS,
    DREAMCAST_CHECK_COUNT
} dreamcast_check_id;

// The values of the two checks that report a choice.
typedef enum dreamcast_handshake {
    HANDSHAKE_STRICT,
    HANDSHAKE_LENIENT,
    HANDSHAKE_NEVER_COMES,
    HANDSHAKE_STALLS,
    HANDSHAKE_REPEATS,
} dreamcast_handshake;

typedef enum dreamcast_rounding {
    ROUNDING_BY_TERMS,
    ROUNDING_ONCE,
    ROUNDING_UNKNOWN
} dreamcast_rounding;

// The context of every check.
typedef struct dreamcast_checker {
    const payload *sounds; // built from keyon.yaml
    const uint32_t *probe; // probe.S, assembled
    uint32_t probe_words;
    keyon_config config; // with room for the tables of `sounds`
    keyon audio;
    bool can_capture; // the DSP's check has passed
} dreamcast_checker;

extern const check_list DREAMCAST_CHECKS;
extern check_function *const DREAMCAST_CHECK_FUNCTIONS[DREAMCAST_CHECK_COUNT];

// arm_checks.c
check_function dreamcast_check_interrupt, dreamcast_check_arm_speed, dreamcast_check_monitor_delay,
    dreamcast_check_key_gap;
// sample_checks.c
check_function dreamcast_check_dsp, dreamcast_check_key_ons, dreamcast_check_levels,
    dreamcast_check_bus_wrap, dreamcast_check_loop_seam, dreamcast_check_adpcm_rounding,
    dreamcast_check_adpcm_loop, dreamcast_check_adpcm_pitch;
// driver_checks.c
check_function dreamcast_check_tick, dreamcast_check_load, dreamcast_check_sides,
    dreamcast_check_effects;
