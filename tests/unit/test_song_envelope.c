// Converted envelopes, run on the chip models, against the SoundFont's own curve.
#include "support/unit.h"

#include "chips/aica.h"
#include "chips/spu.h"
#include "music/envelope.h"
#include "targets/dreamcast/dreamcast.h"
#include "targets/ps1/ps1.h"

#include <math.h>

enum { STEP_FRAMES = 441, HELD_STEPS = 200, STEPS = 300 };
static const double STEP_SECONDS = 0.01, HELD_SECONDS = 2;

static const envelope SHAPES[] = {
    {.sustain = 1, .release = 0.2},                                // organ
    {.attack = 0.4, .sustain = 1, .release = 2},                   // strings
    {.hold = 0.5, .decay = 18, .release = 1},                      // piano
    {.decay = 1.5, .release = 1.5},                                // marimba
    {.attack = 0.03, .decay = 3, .sustain = 0.9, .release = 0.45}, // brass
};

static void run_on_spu(uint32_t word, double *levels)
{
    enum { ADSR = 8, LEVEL = 0xC, KEY_ON = 0x188, KEY_OFF = 0x18C, CONTROL = 0x1AA, ON = 0xC000 };
    g_autofree spu_chip *spu = g_new(spu_chip, 1);
    spu_chip_reset(spu, SPU_ROUND_CONSOLE);
    spu_chip_write(spu, CONTROL, ON);
    spu_chip_write(spu, ADSR, (uint16_t)word);
    spu_chip_write(spu, ADSR + 2, (uint16_t)(word >> 16));
    for (unsigned step = 0; step < STEPS; step++) {
        int16_t out[STEP_FRAMES * 2];
        if (step == 0 || step == HELD_STEPS)
            spu_chip_write(spu, step ? KEY_OFF : KEY_ON, 1);
        spu_chip_render(spu, NULL, out, STEP_FRAMES);
        levels[step] = spu_chip_read(spu, LEVEL) / 32767.0;
    }
}

static void run_on_aica(uint32_t word, double *levels)
{
    enum { STEADY = 0x40, LOOP_FRAMES = 16 };
    g_autofree aica_chip *aica = g_new(aica_chip, 1);
    aica_chip_reset(aica, AICA_AS_CONSOLE);
    for (unsigned i = 0; i <= LOOP_FRAMES; i++)
        aica->ram[i] = STEADY;
    aica_chip_write(aica, AICA_MASTER, AICA_SEND_FULL);
    aica_chip_write(aica, AICA_LOOP_END * 4, LOOP_FRAMES);
    aica_chip_write(aica, AICA_DIRECT * 4, AICA_SEND_FULL << AICA_DIRECT_LEVEL_SHIFT);
    aica_chip_write(aica, AICA_LEVEL * 4, AICA_FILTER_OFF);
    aica_chip_write(aica, AICA_ENVELOPE_RATES * 4, word & 0xFFFF);
    aica_chip_write(aica, AICA_ENVELOPE_RELEASE * 4, word >> 16);
    for (unsigned step = 0; step < STEPS; step++) {
        int16_t out[STEP_FRAMES * 2];
        if (step == 0 || step == HELD_STEPS)
            aica_chip_write(aica, AICA_CONTROL * 4,
                            AICA_KEY_COMMIT | AICA_LOOP | AICA_PCM8 << AICA_FORMAT_SHIFT |
                                (step ? 0 : AICA_KEY_ON));
        aica_chip_render(aica, out, STEP_FRAMES);
        levels[step] = out[STEP_FRAMES * 2 - 1] / (STEADY * 256.0);
    }
}

// The error over the whole note must be 18 dB below the note. Most of it is the piano's hold.
static void check_shapes(const sampled_song_chip *chip, void (*run)(uint32_t, double *))
{
    for (unsigned i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
        double levels[STEPS], error = 0, energy = 0;
        run(chip->fit_envelope(&SHAPES[i], HELD_SECONDS), levels);
        for (unsigned step = 0; step < STEPS; step++) {
            double wanted = envelope_amplitude(&SHAPES[i], (step + 1) * STEP_SECONDS, HELD_SECONDS);
            error += pow(levels[step] - wanted, 2);
            energy += wanted * wanted;
        }
        if (error > energy / 63)
            fail_msg("shape %u is off by %.1f dB", i, 10 * log10(error / energy));
    }
}

TEST(the_spu_follows_soundfont_envelopes)
{
    check_shapes(&PS1_SONG_CHIP, run_on_spu);
}

TEST(the_aica_follows_soundfont_envelopes)
{
    check_shapes(&DREAMCAST_SONG_CHIP, run_on_aica);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_spu_follows_soundfont_envelopes),
        cmocka_unit_test(the_aica_follows_soundfont_envelopes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
