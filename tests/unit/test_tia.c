// The TIA model against patterns and levels recorded from Stella 6.7, and the filter after it.
#include "chips/band_limiter.h"
#include "chips/tia.h"
#include "support/unit.h"

#include <math.h>
#include <string.h>

#define POLY4 "000100110101111"
#define POLY5 "0000100101100111110001101110101"
#define PULSE_13_18 "0000000000000111111111111111111"

enum { SETTLING_STEPS = 100, STEPS = 2000 };

static char *record(uint8_t audc)
{
    tia chip = {0};
    tia_write(&chip, TIA_AUDC0 + 1, audc);
    tia_write(&chip, TIA_AUDV0 + 1, TIA_MOST_AUDV);
    GString *bits = g_string_new("");
    for (int i = 0; i < SETTLING_STEPS + STEPS; i++)
        g_string_append_c(bits, tia_clock(&chip) ? '1' : '0');
    return g_string_free(g_string_erase(bits, 0, SETTLING_STEPS), false);
}

// `pattern`, moved on at each step where `gate` is 1.
static char *gated(const char *pattern, const char *gate, size_t offset, size_t length)
{
    char *bits = g_malloc0(length + 1);
    for (size_t i = 0; i < length; i++) {
        offset += gate[i % strlen(gate)] == '1';
        bits[i] = pattern[offset % strlen(pattern)];
    }
    return bits;
}

static bool plays(uint8_t audc, const char *pattern, const char *gate)
{
    g_autofree char *heard = record(audc);
    g_autofree char *expected = gated(pattern, gate, 0, STEPS / 2);
    for (size_t offset = 1; offset <= strlen(pattern) && !strstr(heard, expected); offset++) {
        g_free(expected);
        expected = gated(pattern, gate, offset, STEPS / 2);
    }
    if (strstr(heard, expected))
        return true;
    // In these modes the polarity depends on what played before.
    for (char *digit = heard; *digit; digit++)
        *digit ^= 1;
    return (audc == 6 || audc == 7 || audc == 10 || audc >= 14) && strstr(heard, expected);
}

TEST(the_tone_modes_have_stellas_patterns)
{
    static const char TWICE_IN_31[] = "1000000000000100000000000000000";
    static const char *const modes[][2] = {
        [0] = {"1", "1"},           [1] = {POLY4, "1"},
        [2] = {POLY4, TWICE_IN_31}, [3] = {POLY4, POLY5},
        [4] = {"01", "1"},          [5] = {"01", "1"},
        [6] = {PULSE_13_18, "1"},   [7] = {POLY5, "1"},
        [9] = {POLY5, "1"},         [10] = {PULSE_13_18, "1"},
        [11] = {"1", "1"},          [12] = {"000111", "1"},
        [13] = {"000111", "1"},     [14] = {"000111", TWICE_IN_31},
        [15] = {"000111", POLY5},
    };
    for (int audc = 0; audc <= TIA_MOST_AUDC; audc++) {
        if (modes[audc][0] && !plays(audc, modes[audc][0], modes[audc][1]))
            fail_msg("AUDC %d", audc);
    }
}

TEST(noise_is_a_nine_bit_sequence)
{
    g_autofree char *bits = record(8);
    assert_non_null(strstr(bits, "111111111"));
    for (int i = 0; i + 9 < STEPS; i++)
        assert_int_equal(bits[i + 9] - '0', bits[i] ^ bits[i + 4]);
}

TEST(the_mix_has_stellas_levels)
{
    static const double levels[][3] = {
        {1, 0, 0.065}, {0, 4, 0.235}, {4, 4, 0.421}, {15, 0, 0.667}, {15, 15, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        tia chip = {0};
        tia_write(&chip, TIA_AUDV0, (uint8_t)levels[i][0]);
        tia_write(&chip, TIA_AUDV0 + 1, (uint8_t)levels[i][1] | 0xF0);
        for (int step = 0; step < SETTLING_STEPS; step++)
            tia_clock(&chip);
        assert_float_equal((double)tia_clock(&chip) / TIA_FULL_SCALE, levels[i][2], 0.001);
    }
}

TEST(a_lowered_audf_waits_for_the_divider_to_wrap)
{
    tia chip = {.channels[0] = {.audc = 4, .audf = 2, .divider = 10}};
    int clocks = 0;
    for (; chip.channels[0].poly4 == 0; clocks++)
        tia_clock(&chip);
    assert_int_equal(clocks, 32 - 10 + 3);
}

static double amplitude_of_filtered_square(double hertz, double at_hertz)
{
    enum { RATE = 44100, LEVEL = 16000 };
    band_limiter filter = {0};
    double real = 0, imaginary = 0, half_period = RATE / hertz / 2;
    for (int sample = 0, edge = 0; sample < 2 * RATE; sample++) {
        for (; edge * half_period < sample + 1; edge++)
            band_limiter_set(&filter, (uint32_t)((edge * half_period - sample) * 65536),
                             edge % 2 * LEVEL);
        double value = band_limiter_take(&filter) * (sample >= RATE);
        real += value * cos(2 * G_PI * at_hertz * sample / RATE);
        imaginary += value * sin(2 * G_PI * at_hertz * sample / RATE);
    }
    return 2 * hypot(real, imaginary) / RATE / LEVEL;
}

TEST(the_filter_keeps_harmonics_and_drops_aliases_and_offset)
{
    assert_float_equal(amplitude_of_filtered_square(5000, 5000), 2 / G_PI, 0.003);
    assert_float_equal(amplitude_of_filtered_square(5000, 15000), 2 / G_PI / 3, 0.003);
    assert_true(amplitude_of_filtered_square(5000, 44100 - 25000) < 2e-4);
    assert_true(amplitude_of_filtered_square(5000, 45000 - 44100) < 2e-4);
    assert_true(amplitude_of_filtered_square(5000, 0) < 2e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tone_modes_have_stellas_patterns),
        cmocka_unit_test(noise_is_a_nine_bit_sequence),
        cmocka_unit_test(the_mix_has_stellas_levels),
        cmocka_unit_test(a_lowered_audf_waits_for_the_divider_to_wrap),
        cmocka_unit_test(the_filter_keeps_harmonics_and_drops_aliases_and_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
