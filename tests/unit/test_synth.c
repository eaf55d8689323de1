// `synth` recipes: their curves, their errors and their rendering as samples.
#include "audio/synth.h"
#include "project/key_reader.h"
#include "project/recipe.h"
#include "support/unit.h"

#include <math.h>

enum { RATE = 44100, FRAME_RATE = 50 };

static synth *read_recipe(const char *text, diagnostics *diag)
{
    static document *doc;
    g_clear_pointer(&doc, document_free);
    doc = parse_yaml(text, diag);
    sound_keys keys = {0};
    bool is_read = key_read(&(key_reader){.doc = doc, .diag = diag}, &sound_keys_TYPE,
                            key_find(&sound_keys_TYPE, "synth", 0), document_root(doc), &keys);
    return is_read && !diagnostics_error_count(diag) ? synth_from_keys(&keys, FRAME_RATE, diag)
                                                     : NULL;
}

static synth *good_recipe(const char *text)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    synth *recipe = read_recipe(text, diag);
    assert_nothing_reported(diag);
    return recipe;
}

static clip *render(const char *text, bool loops)
{
    g_autofree synth *recipe = good_recipe(text);
    return synth_render(recipe, RATE, loops);
}

static double amplitude_at(const clip *sound, double hertz)
{
    double real = 0, imaginary = 0;
    for (size_t i = 0; i < sound->frames; i++) {
        real += sound->samples[i] * cos(2 * G_PI * hertz * (double)i / RATE);
        imaginary += sound->samples[i] * sin(2 * G_PI * hertz * (double)i / RATE);
    }
    return 2 * hypot(real, imaginary) / (double)sound->frames;
}

TEST(curves_are_straight_in_octaves_and_decibels)
{
    g_autofree synth *recipe = good_recipe(
        "{pitch: [A5, A3], volume: {0s: -20dB, 5frames: 0dB, 1s: off}, length: 1s, delay: 1s}");
    const synth_layer *layer = recipe->layers;
    assert_float_equal(recipe->length, 2, 1e-6);
    assert_float_equal(synth_layer_at(layer, 1.5).hertz, 440, 1e-3);
    assert_float_equal(synth_layer_at(layer, 1.05).gain, sqrt(0.1), 1e-6);
    assert_true(synth_layer_at(layer, 0.9).gain == 0 && synth_layer_at(layer, 2).gain == 0);
    assert_int_equal(synth_tick_count(recipe, FRAME_RATE), 100);
    assert_float_equal(synth_layer_at_tick(layer, 50, FRAME_RATE).hertz, 880, 1e-3);
    assert_float_equal(synth_layer_at_tick(layer, 99, FRAME_RATE).hertz, 220, 1e-3);
}

TEST(vibrato_and_arpeggio_move_the_pitch)
{
    g_autofree synth *recipe =
        good_recipe("- {vibrato: {depth: 12st, rate: 1Hz}, length: 1s}\n"
                    "- {arpeggio: {steps: [0, 12st, -1200ct], every: 2frames}, length: 1s}");
    assert_float_equal(synth_layer_at(&recipe->layers[0], 0.75).hertz, 220, 1e-3);
    static const double expected[] = {440, 440, 880, 880, 220, 220, 440};
    for (unsigned i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_float_equal(synth_layer_at_tick(&recipe->layers[1], i, FRAME_RATE).hertz,
                           expected[i], 1e-3);
}

TEST(detune_moves_the_whole_curve)
{
    g_autofree synth *recipe = good_recipe("{pitch: [A4, A5], detune: -12st, length: 1s}");
    assert_float_equal(synth_layer_at(&recipe->layers[0], 0).hertz, 220, 1e-3);
    assert_float_equal(synth_layer_at(&recipe->layers[0], 1).hertz, 440, 1e-3);
}

TEST(bad_recipes_are_positioned_errors)
{
    static const char *const cases[][2] = {
        {"{wave: sqare, length: 1s}", "1:8: error: "},
        {"{pitch: A4}", "length"},
        {"{length: 0s}", "1:10: error: 0s is out of range"},
        {"{length: 1s, duty: 10%}", "a square wave has no duty"},
        {"{length: 1s, pitch: []}", "'pitch' is empty"},
        {"{length: 1s, volume: {2s: 0dB}}", "1:23: error: 2s is out of range"},
        {"{length: 1s, volume: {1s: 0dB, 0s: off}}", "0s is before the point above it"},
        {"{length: 1s, arpeggio: []}", "1:24: error: 'arpeggio' is empty"},
        {"[]", "is empty, and takes 'key: value' entries"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(diagnostics) diag = diagnostics_new();
        assert_null(read_recipe(cases[i][0], diag));
        assert_reported(diag, cases[i][1]);
    }
}

TEST(a_square_has_its_harmonics_and_no_aliases)
{
    g_autoptr(clip) sound = render("{pitch: 5kHz, length: 100ms}", true);
    assert_float_equal(amplitude_at(sound, 5000), 2 / G_PI, 1e-3);
    assert_float_equal(amplitude_at(sound, 15000), 2 / G_PI / 3, 1e-3);
    for (int harmonic = 5; harmonic < 30; harmonic += 2) {
        double folded = fabs(remainder(5000.0 * harmonic, RATE));
        assert_true(amplitude_at(sound, folded) < 1e-4);
    }
}

TEST(a_quarter_pulse_lacks_its_fourth_harmonic_and_any_offset)
{
    g_autoptr(clip) sound = render("{wave: pulse, pitch: 500Hz, length: 100ms}", true);
    assert_float_equal(amplitude_at(sound, 1000), 1 / G_PI, 1e-3);
    assert_true(amplitude_at(sound, 2000) < 1e-4 && amplitude_at(sound, 0) < 1e-4);
}

TEST(a_loop_is_tuned_to_whole_periods)
{
    g_autoptr(clip) sound = render("{wave: buzz, pitch: 443Hz, length: 100ms}", true);
    assert_int_equal(sound->loop_end, RATE / 10);
    assert_true(amplitude_at(sound, 440) > 0.2 && amplitude_at(sound, 450) < 1e-4);
}

TEST(layers_together_stay_in_range_and_end_at_rest)
{
    g_autoptr(clip) sound =
        render("[{length: 50ms}, {length: 50ms}, {wave: noise, length: 50ms}]", false);
    float peak = 0;
    for (size_t i = 0; i < sound->frames; i++)
        peak = MAX(peak, fabsf(sound->samples[i]));
    assert_true(peak == 1 && sound->samples[0] == 0 && sound->samples[sound->frames - 1] == 0);
}

TEST(a_pitch_above_the_rate_is_a_warning)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autofree synth *recipe = read_recipe("{pitch: [1kHz, 6kHz], length: 1s}", diag);
    synth_check_rate(recipe, 22050, diag);
    assert_nothing_reported(diag);
    synth_check_rate(recipe, 11025, diag);
    assert_reported(diag, "1:9: warning: the pitch reaches 6000 Hz");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(curves_are_straight_in_octaves_and_decibels),
        cmocka_unit_test(vibrato_and_arpeggio_move_the_pitch),
        cmocka_unit_test(detune_moves_the_whole_curve),
        cmocka_unit_test(bad_recipes_are_positioned_errors),
        cmocka_unit_test(a_square_has_its_harmonics_and_no_aliases),
        cmocka_unit_test(a_quarter_pulse_lacks_its_fourth_harmonic_and_any_offset),
        cmocka_unit_test(a_loop_is_tuned_to_whole_periods),
        cmocka_unit_test(layers_together_stay_in_range_and_end_at_rest),
        cmocka_unit_test(a_pitch_above_the_rate_is_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
