// What the song compiler needs to know of the AICA.
#include "chips/aica.h"
#include "targets/dreamcast/dreamcast.h"
#include "targets/sampled/song/envelope_fit.h"

#include <math.h>

// With key scaling off, the chip doubles the rate in its register.
static double attack_seconds(int rate)
{
    return fmax(aica_attack_microseconds(2 * (uint32_t)rate) / 1e6, 1.0 / SAMPLE_OUTPUT_RATE);
}

static uint32_t fit_envelope(const envelope *shape, double span)
{
    static const double FALL_HALVINGS = AICA_ENVELOPE_STEPS / 64.0;
    enum { SECOND_REGISTER = 16 };
    envelope_generator chip = {0};
    add_curve(&chip.second, INFINITY, 0, 0);
    for (uint32_t rate = 1; rate <= AICA_RATE_FASTEST; rate++) {
        double time_constant = aica_decay_microseconds(2 * rate) / 1e6 / (FALL_HALVINGS * G_LN2);
        add_curve(&chip.first, time_constant, 0, rate << AICA_DECAY1_SHIFT);
        add_curve(&chip.second, time_constant, 0, rate << AICA_DECAY2_SHIFT);
        add_curve(&chip.release, time_constant, 0, rate << SECOND_REGISTER);
    }
    for (uint32_t level = 0; level < MOST_KNEES; level++)
        chip.knees[chip.knee_count++] =
            (envelope_knee){exp2(-FALL_HALVINGS * level / MOST_KNEES),
                            level << AICA_DECAY_LEVEL_SHIFT << SECOND_REGISTER};
    return AICA_KEY_SCALE_OFF << AICA_KEY_SCALE_SHIFT << SECOND_REGISTER |
           envelope_nearest_rate(attack_seconds, 1, AICA_RATE_FASTEST, shape->attack) |
           envelope_fit_falls(&chip, shape, span);
}

const sampled_song_chip DREAMCAST_SONG_CHIP = {
    .fit_envelope = fit_envelope,
    .note_start_seconds = 0.00026, // the ARM's, measured in MAME
    .most_frames = AICA_MAX_SAMPLES,
};
