// A sound's Dreamcast keys, judged by what the model plays with the registers that they give.
#include "support/aica_rig.h"
#include "support/keys.h"
#include "support/unit.h"

#include "dreamcast/levels.h"
#include "targets/dreamcast/dreamcast.h"

#include <math.h>

enum { SECOND = AICA_RATE, TONE_PEAK = 2048 };
#define TONE_DB (-27.09)

static dreamcast_voice voice_from(const char *yaml, diagnostics *diag)
{
    sound_keys keys;
    read_keys(yaml, &sound_keys_TYPE, MACHINE_DREAMCAST, &keys, diag);
    return dreamcast_voice_read(&keys, diag);
}

static dreamcast_voice good_voice(const char *yaml)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    dreamcast_voice voice = voice_from(yaml, diag);
    assert_nothing_reported(diag);
    return voice;
}

// A second of a sine with a period of up to 441 frames.
static int16_t *play_tone(const dreamcast_voice *voice, int period)
{
    int16_t tone[441];
    for (int i = 0; i < period; i++)
        tone[i] = (int16_t)lround(TONE_PEAK * sin(2 * G_PI * i / period));
    g_autofree aica_chip *chip = aica_rig_new();
    aica_rig_load(chip, 0, tone, (size_t)period);
    for (int i = AICA_ENVELOPE_RATES; i < AICA_CHANNEL_REGISTERS; i++)
        aica_rig_set(chip, 0, i, voice->reg[i]);
    aica_rig_key_on(chip, 0, AICA_LOOP);
    return aica_rig_render(chip, SECOND);
}

static double gain_at(const int16_t *out, double seconds)
{
    size_t first = (size_t)(seconds * SECOND);
    return aica_rig_decibels(out, 0, first, first + 441) - TONE_DB;
}

TEST(the_cutoff_is_where_the_filter_is_3_decibels_down)
{
    const int periods[] = {441, 49, 7, 3};
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++) {
        g_autofree char *yaml = g_strdup_printf("filter: %dHz", SECOND / periods[i]);
        dreamcast_voice voice = good_voice(yaml);
        g_autofree int16_t *out = play_tone(&voice, periods[i]);
        assert_float_equal(gain_at(out, 0.5), -3, 0.2);
    }
}

TEST(resonance_is_the_nearest_that_the_chip_has)
{
    for (int db = -3; db <= 20; db++) {
        g_autofree char *yaml = g_strdup_printf("filter: {cutoff: 127Hz, resonance: %ddB}", db);
        dreamcast_voice voice = good_voice(yaml);
        g_autofree int16_t *out = play_tone(&voice, 441); // where that filter resonates
        assert_float_equal(gain_at(out, 0.9), db, 0.55);
    }
}

TEST(an_open_filter_with_no_resonance_does_not_boost_the_treble)
{
    dreamcast_voice voice = good_voice("filter: {cutoff: open, resonance: -3dB}");
    for (int period = 3; period <= 12; period++) {
        g_autofree int16_t *out = play_tone(&voice, period);
        assert_float_equal(gain_at(out, 0.5), -2, 2);
    }
}

TEST(a_fade_with_no_decay_starts_from_full_level)
{
    dreamcast_voice voice = good_voice("envelope: {fade: 30s}");
    g_autofree int16_t *out = play_tone(&voice, 49);
    assert_float_equal(gain_at(out, 0.005), 0, 0.2);
    assert_float_equal(gain_at(out, 0.95), -3, 0.7);
}

TEST(a_sweep_takes_about_its_time)
{
    dreamcast_voice voice = good_voice(
        "filter: {cutoff: 100Hz, sweep: [{to: 900Hz, over: 300ms}, {to: 225Hz, over: 400ms}]}");
    g_autofree int16_t *out = play_tone(&voice, 49);
    double peak_seconds = 0;
    for (int step = 0; step < 90; step++)
        peak_seconds =
            gain_at(out, step / 100.0) > gain_at(out, peak_seconds) ? step / 100.0 : peak_seconds;
    assert_float_equal(peak_seconds, 0.3, 0.06);
    assert_float_equal(gain_at(out, peak_seconds), -3, 1);
    assert_float_equal(gain_at(out, 0.9), -28, 1);
}

TEST(an_envelope_has_its_levels_and_about_its_times)
{
    dreamcast_voice voice = good_voice(
        "{envelope: {attack: 200ms, decay: 300ms, sustain: -12dB}, filter: off, lfo: false}");
    g_autofree int16_t *out = play_tone(&voice, 49);
    assert_true(gain_at(out, 0.02) < -20);
    assert_float_equal(gain_at(out, 0.19), 0, 0.5);
    assert_float_equal(gain_at(out, 0.35), -6, 2);
    assert_float_equal(gain_at(out, 0.9), -12, 0.2);
}

TEST(the_lfo_takes_the_nearest_rate_and_depths)
{
    dreamcast_voice voice =
        good_voice("lfo: {rate: 6Hz, wave: square, vibrato: 30ct, tremolo: 6dB}");
    assert_int_equal(voice.reg[AICA_LFO], 20 << 10 | 1 << 8 | 4 << 5 | 1 << 3 | 5);
}

TEST(mistakes_are_named)
{
    const char *cases[][2] = {
        {"filter: {cutof: 1kHz}", "cutoff"},
        {"filter: {cutoff: 1kHz, sweep: {to: 2kHz}}", "over"},
        {"filter: {cutoff: 1kHz, sweep: [&m {to: 2kHz, over: 1s}, *m, *m, *m]}", "at most 3"},
        {"lfo: {rate: 5Hz}", "moves nothing"},
        {"lfo: {rate: 500Hz, tremolo: 3dB}", "172.3"},
        {"envelope: {decay: 30s, sustain: -3dB}",
         "nearest 'decay' that the AICA has here is 3.96s"},
        {"filter: {cutoff: 1kHz, sweep: [{to: 1.1kHz, over: 60s}]}", "nearest 'over'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(diagnostics) diag = diagnostics_new();
        voice_from(cases[i][0], diag);
        assert_reported(diag, cases[i][1]);
    }
}

TEST(the_drivers_conversions_are_within_a_step_of_the_ideal)
{
    for (uint32_t level = 1; level <= KEYON_UNITY; level++) {
        int steps = (int)keyon_aica_attenuation(level);
        double gain = ldexp(127 - 4 * (steps % 16), -(steps / 16)) / 127;
        assert_float_equal(20 * log10(gain * KEYON_UNITY / level), 0, 0.36);
    }
    assert_int_equal(keyon_aica_attenuation(KEYON_UNITY), 0);
    assert_true(keyon_aica_attenuation(0) >= AICA_ATTENUATION_MUTE);
    assert_int_equal(keyon_aica_bus_send_level(KEYON_UNITY, 0), AICA_SEND_FULL);
    assert_int_equal(keyon_aica_bus_send_level(KEYON_UNITY / 2, 2), AICA_SEND_FULL - 6);
    assert_int_equal(keyon_aica_bus_send_level(KEYON_UNITY / 64, 2), 1);
    assert_int_equal(keyon_aica_bus_send_level(0, 2), 0);
    const uint32_t pcm = AICA_PCM8 << AICA_FORMAT_SHIFT;
    for (uint32_t rate = 256; rate < (4 << KEYON_RATE_BITS) - 128; rate += 37)
        assert_int_equal(keyon_aica_pitch(rate, &pcm),
                         dreamcast_pitch_register(rate * 44100.0 / 65536));
    assert_int_equal(keyon_aica_pitch(0, &pcm), 8 << AICA_OCTAVE_SHIFT);
    assert_int_equal(keyon_aica_pitch(UINT32_MAX, &pcm),
                     1 << AICA_OCTAVE_SHIFT | AICA_FRACTION_MASK);
    assert_int_equal(keyon_aica_pan(KEYON_LEFT), AICA_PAN_HARD_LEFT);
    assert_int_equal(keyon_aica_pan(0), 0);
    assert_int_equal(keyon_aica_pan(KEYON_RIGHT / 2), 2);
    assert_int_equal(keyon_aica_pan(KEYON_RIGHT), AICA_PAN_HARD_RIGHT);
}

TEST(adpcm_still_sounds_at_the_drivers_top_pitch_with_any_vibrato)
{
    enum { SQUARE = 1, FRAMES = 3000 };
    for (uint32_t depth = 0; depth <= AICA_LFO_DEPTH_MASK; depth++) {
        uint32_t lfo = 31 << AICA_LFO_RATE_SHIFT | SQUARE << AICA_VIBRATO_WAVE_SHIFT |
                       depth << AICA_VIBRATO_DEPTH_SHIFT;
        uint32_t control = AICA_LOOP | AICA_ADPCM << AICA_FORMAT_SHIFT, both = lfo << 16 | control;
        uint32_t top = keyon_aica_pitch(UINT32_MAX, &both);
        for (uint32_t excess = 0; excess <= 32; excess += 32) {
            g_autofree aica_chip *chip = aica_rig_new();
            aica_rig_load(chip, 0, (const int16_t[]){0x7777, 0x7777, 0, 0}, 4);
            aica_rig_set(chip, 0, AICA_LFO, lfo);
            aica_rig_set(chip, 0, AICA_PITCH, top + excess);
            aica_rig_key_on(chip, 0, control);
            g_autofree int16_t *out = aica_rig_render(chip, FRAMES);
            assert_int_equal(out[2 * (FRAMES - 1)] == 0, excess > 0);
        }
    }
}

TEST(a_filters_release_is_heard_without_an_envelope)
{
    dreamcast_voice alone = good_voice("filter: {cutoff: 1kHz, release: {to: 100Hz, over: 1s}}");
    dreamcast_voice shaped = good_voice("envelope: {release: 1s}");
    assert_int_equal(alone.reg[AICA_ENVELOPE_RELEASE], shaped.reg[AICA_ENVELOPE_RELEASE]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filters_release_is_heard_without_an_envelope),
        cmocka_unit_test(the_cutoff_is_where_the_filter_is_3_decibels_down),
        cmocka_unit_test(resonance_is_the_nearest_that_the_chip_has),
        cmocka_unit_test(an_open_filter_with_no_resonance_does_not_boost_the_treble),
        cmocka_unit_test(a_fade_with_no_decay_starts_from_full_level),
        cmocka_unit_test(a_sweep_takes_about_its_time),
        cmocka_unit_test(an_envelope_has_its_levels_and_about_its_times),
        cmocka_unit_test(the_lfo_takes_the_nearest_rate_and_depths),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(adpcm_still_sounds_at_the_drivers_top_pitch_with_any_vibrato),
        cmocka_unit_test(the_drivers_conversions_are_within_a_step_of_the_ideal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
