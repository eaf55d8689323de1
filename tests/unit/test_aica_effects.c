// The reverb and echo programs, run on the model's DSP.
#include "support/aica_rig.h"
#include "support/keys.h"
#include "support/unit.h"

#include "base/endian.h"
#include "targets/dreamcast/dreamcast.h"

#include <math.h>

enum { RING = 0x100000, IMPULSE = 32000, SECOND = AICA_RATE };
enum { FULL_SEND = 11 << AICA_SEND_LEVEL_SHIFT }; // as the driver gives it, with 12 dB of headroom

static dreamcast_effects effects_from(const char *yaml, diagnostics *diag)
{
    machine_keys keys;
    read_keys(yaml, &machine_keys_TYPE, MACHINE_DREAMCAST, &keys, diag);
    return dreamcast_effects_read(&keys, diag);
}

static aica_chip *chip_with(const dreamcast_effects *effects)
{
    aica_chip *chip = aica_rig_new();
    for (uint32_t i = 0; i < dreamcast_effects_ring_bytes(effects); i += 2)
        write_le16(chip->ram + RING + i, AICA_DSP_SILENCE);
    g_autoptr(GArray) writes = dreamcast_effects_writes(effects, RING);
    for (unsigned i = 0; i < writes->len; i++) {
        uint32_t word = g_array_index(writes, uint32_t, i);
        aica_chip_write(chip, word >> 16, word & 0xFFFF); // which ignores KEYON_AICA_SEND_SHIFT
    }
    return chip;
}

// Sends the samples to one bus alone, and checks that the DSP keeps to its ring.
static int16_t *response(const dreamcast_effects *effects, int bus, const int16_t *samples,
                         size_t count, size_t frames)
{
    g_autofree aica_chip *chip = chip_with(effects);
    aica_rig_load(chip, 0, samples, count);
    aica_rig_set(chip, 0, AICA_DIRECT, 0);
    aica_rig_set(chip, 0, AICA_SEND, FULL_SEND | (uint32_t)bus);
    aica_rig_key_on(chip, 0, 0);
    int16_t *out = aica_rig_render(chip, frames);
    assert_int_equal(read_le32(chip->ram + RING - 4), 0);
    assert_int_equal(read_le32(chip->ram + RING + dreamcast_effects_ring_bytes(effects)), 0);
    return out;
}

static int16_t *impulse_response(const dreamcast_effects *effects, int bus, size_t frames)
{
    return response(effects, bus, (const int16_t[]){IMPULSE, 0}, 2, frames);
}

static dreamcast_effects preset(const char *name)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autofree char *yaml = g_strdup_printf("reverb: %s", name);
    dreamcast_effects effects = effects_from(yaml, diag);
    assert_nothing_reported(diag);
    return effects;
}

// A burst of rumble, which damping leaves alone, shows the decay far above the last bit.
static double decay_seconds(const dreamcast_effects *effects)
{
    enum { BURST = 4000 };
    int16_t burst[BURST];
    for (int i = 0; i < BURST; i++)
        burst[i] = (int16_t)(20000 * sin(2 * G_PI * (100 + 400.0 * i / BURST) * i / SECOND));
    size_t third = (size_t)(effects->reverb.seconds / 3 * SECOND);
    size_t start = BURST + third / 2;
    g_autofree int16_t *out = response(effects, 0, burst, BURST, start + 2 * third);
    double fall = aica_rig_decibels(out, 0, start, start + third) -
                  aica_rig_decibels(out, 0, start + third, start + 2 * third);
    return 60 / fall * (double)third / SECOND;
}

TEST(each_preset_decays_in_its_time_and_fits_its_ring)
{
    const char *names[] = {"room",         "studio-small", "studio-medium",
                           "studio-large", "hall",         "space"};
    const uint32_t kibibytes[] = {16, 16, 32, 32, 64, 64};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        dreamcast_effects effects = preset(names[i]);
        assert_int_equal(dreamcast_effects_ring_bytes(&effects), kibibytes[i] * 1024);
        assert_float_equal(decay_seconds(&effects) / effects.reverb.seconds, 1, 0.15);
    }
}

TEST(the_halls_impulse_response_is_late_dense_wide_and_ends)
{
    dreamcast_effects effects = preset("hall");
    g_autofree int16_t *out = impulse_response(&effects, DREAMCAST_REVERB_BUS, 4 * SECOND);
    for (int i = 0; i < 2 * (int)(effects.reverb.pre_delay * SECOND); i++)
        assert_int_equal(out[i], 0);

    // Once it is dense the tail is like noise: about 32% of it lies beyond one deviation.
    enum { FIRST = SECOND / 4, END = SECOND * 35 / 100 };
    double deviation = 32768 * pow(10, aica_rig_decibels(out, 0, FIRST, END) / 20);
    double beyond = 0;
    double likeness = 0;
    for (int i = FIRST; i < END; i++) {
        beyond += fabs((double)out[2 * i]) > deviation;
        likeness += out[2 * i] * out[2 * i + 1] / (deviation * deviation);
    }
    assert_float_equal(beyond / (END - FIRST), 0.32, 0.05);
    assert_float_equal(likeness / (END - FIRST), 0, 0.15);
    assert_float_equal(aica_rig_decibels(out, 0, 0, SECOND), aica_rig_decibels(out, 1, 0, SECOND),
                       1);
    for (int i = 7 * SECOND; i < 8 * SECOND; i++)
        assert_in_range(out[i] + 1, 0, 1);
}

TEST(the_echo_repeats_on_the_sample_and_on_its_own_bus)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    dreamcast_effects effects =
        effects_from("{reverb: hall, echo: {delay: 100ms, feedback: -6dB}}", diag);
    assert_nothing_reported(diag);
    g_autofree int16_t *out = impulse_response(&effects, DREAMCAST_ECHO_BUS, SECOND / 2);
    double expected = IMPULSE;
    for (int i = 1; i < SECOND / 2; i++) {
        bool is_repeat = i > 1 && i % (SECOND / 10) == 1; // the DSP hears a send one frame late
        assert_float_equal(out[2 * i], is_repeat ? expected : 0, is_repeat ? 30 : 0);
        expected *= is_repeat ? 0.5012 : 1;
    }
}

static uint32_t flags_of_step(uint32_t step)
{
    return AICA_DSP_PROGRAM + 4 * (AICA_DSP_STEP_WORDS * step + 2);
}

TEST(the_ring_is_used_seldom_on_odd_steps_and_among_the_highest_channels)
{
    const struct {
        const char *yaml;
        unsigned accesses;
    } cases[] = {{"echo: 100ms", 2},
                 {"reverb: room", 22},
                 {"reverb: space", 22},
                 {"{reverb: hall, echo: 100ms}", 24},
                 {"{reverb: {preset: hall, decay: 0.2s, pre-delay: 250ms}, echo: 100ms}", 26}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(diagnostics) diag = diagnostics_new();
        dreamcast_effects effects = effects_from(cases[i].yaml, diag);
        g_autofree aica_chip *chip = chip_with(&effects);
        unsigned accesses = 0;
        for (uint32_t step = 0; step < AICA_DSP_STEPS; step++) {
            if (aica_chip_read(chip, flags_of_step(step)) &
                (AICA_DSP_RING_READ | AICA_DSP_RING_WRITE)) {
                assert_int_equal(step % 2, 1);
                assert_in_range(step, 105 - 2 * cases[i].accesses, 107);
                accesses++;
            }
        }
        assert_int_equal(accesses, cases[i].accesses);
        aica_rig_skip(chip, 1);
        assert_true(chip->dsp.is_simple);
    }
}

TEST(the_reverb_begins_after_its_pre_delay)
{
    for (int ms = 10; ms <= 250; ms += 30) {
        g_autoptr(diagnostics) diag = diagnostics_new();
        g_autofree char *yaml = g_strdup_printf("reverb: {preset: hall, pre-delay: %dms}", ms);
        dreamcast_effects effects = effects_from(yaml, diag);
        g_autofree int16_t *out = impulse_response(&effects, DREAMCAST_REVERB_BUS, SECOND * 3 / 10);
        int first = 0;
        while (abs(out[2 * first]) <= 1)
            first++;
        assert_int_equal(first, ms * SECOND / 1000 + 1);
    }
}

// One step of another kind, which changes nothing, makes the model take its general path.
TEST(both_ways_of_running_a_program_agree)
{
    dreamcast_effects effects = preset("room");
    int16_t *outs[2];
    for (uint32_t is_general = 0; is_general < 2; is_general++) {
        g_autofree aica_chip *chip = chip_with(&effects);
        aica_chip_write(chip, flags_of_step(0), is_general * AICA_DSP_B_NEGATE);
        aica_rig_load(chip, 0, (const int16_t[]){IMPULSE, -IMPULSE / 2}, 2);
        aica_rig_set(chip, 0, AICA_SEND, FULL_SEND);
        aica_rig_key_on(chip, 0, 0);
        outs[is_general] = aica_rig_render(chip, SECOND / 10);
        assert_int_equal(chip->dsp.is_simple, !is_general);
    }
    assert_true(aica_rig_decibels(outs[0], 0, SECOND / 20, SECOND / 10) > -60);
    assert_memory_equal(outs[0], outs[1], SECOND / 10 * 2 * sizeof(int16_t));
    g_free(outs[0]);
    g_free(outs[1]);
}

TEST(without_effects_there_is_no_ring)
{
    dreamcast_effects effects = preset("off");
    assert_int_equal(dreamcast_effects_ring_bytes(&effects), 0);
}

TEST(an_echo_that_is_too_long_is_told_what_fits)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    effects_from("{reverb: hall, echo: {delay: 1s}}", diag);
    assert_reported(diag, "shorten it to 783ms");
    g_autoptr(diagnostics) again = diagnostics_new();
    effects_from("{reverb: hall, echo: {delay: 783ms}}", again);
    assert_nothing_reported(again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_preset_decays_in_its_time_and_fits_its_ring),
        cmocka_unit_test(the_halls_impulse_response_is_late_dense_wide_and_ends),
        cmocka_unit_test(the_echo_repeats_on_the_sample_and_on_its_own_bus),
        cmocka_unit_test(the_ring_is_used_seldom_on_odd_steps_and_among_the_highest_channels),
        cmocka_unit_test(the_reverb_begins_after_its_pre_delay),
        cmocka_unit_test(both_ways_of_running_a_program_agree),
        cmocka_unit_test(without_effects_there_is_no_ring),
        cmocka_unit_test(an_echo_that_is_too_long_is_told_what_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
