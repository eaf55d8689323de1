// Recordings on the BBC Micro: what the search needs to know of the SN76489.
#include "audio/clip.h"
#include "chips/sn76489.h"
#include "targets/bbc/rows.h"

#include <math.h>

// The first waves are the noise register's values.
enum { SQUARE_WAVE = 8, TONE_PART = 0, NOISE_PART = 1 };
enum { CLOCKED_NOISES = 0x11 << SN76489_NOISE_FOLLOWS_TONE, ALL_NOISES = (1 << SQUARE_WAVE) - 1 };
enum { SET_NOISE = 0xE0 };

// Clocked noise takes channel 1 too.
static const float CLOCK_HANDICAP = 0.02F;
static const double FULL_SWING = 8000, ROLL_OFF_HERTZ = 8000; // as in the chip's model

static fit_wave record_periodic_noise(void)
{
    fit_wave wave = {0};
    sn76489 chip;
    sn76489_reset(&chip);
    sn76489_write(&chip, SET_NOISE);
    for (uint16_t seen = chip.noise; wave.length < SN76489_NOISE_BITS; seen = chip.noise) {
        sn76489_sample(&chip);
        if (chip.noise != seen)
            wave.is_high[wave.length++] = chip.noise & 1;
    }
    return wave;
}

// Every divider from `least`, until they are nearer together than `ratio`.
static void add_dividers(fit_chip *chip, unsigned wave, unsigned least, unsigned most, double ratio)
{
    double steps = wave == SQUARE_WAVE ? 2 : 1;
    for (unsigned divider = least; divider <= most; divider += MAX(1, lround(divider * ratio))) {
        fit_tone tone = {wave, divider, steps * SN76489_TONE_HERTZ / divider,
                         wave == SQUARE_WAVE ? 0 : CLOCK_HANDICAP};
        g_array_append_val(chip->tones, tone);
    }
}

static fit_choice choose_waves(const target_build *build G_GNUC_UNUSED, const machine_sound *sound)
{
    return (fit_choice){{1 << SQUARE_WAVE, GIVEN(sound->keys.bbc_channels) ? 0 : ALL_NOISES}};
}

bbc_row bbc_row_of_fit(const fitted_sound *fitted, unsigned index)
{
    const GArray *tones = fitted->parts[TONE_PART], *noises = fitted->parts[NOISE_PART];
    fit_frame tone = tones ? *fit_frame_at(tones, index) : (fit_frame){0};
    fit_frame noise = noises ? *fit_frame_at(noises, index) : (fit_frame){0};
    return (bbc_row){tone.divider, tone.level, noise.wave, noise.divider, noise.level};
}

static json_t *describe_frame(const fitted_sound *fitted, unsigned index)
{
    bbc_row row = bbc_row_of_fit(fitted, index);
    json_t *keys = json_object();
    if (fitted->parts[TONE_PART])
        json_object_update_new(keys, json_pack("{s:i, s:i}", "tone", row.tone, "level", row.level));
    if (fitted->parts[NOISE_PART])
        json_object_update_new(
            keys, json_pack("{s:i, s:i}", "noise", row.noise, "noise-level", row.noise_level));
    if (row.clock)
        json_object_set_new(keys, "clock", json_integer(row.clock));
    return keys;
}

void bbc_describe_chip(const target_build *build, fit_chip *chip)
{
    chip->frame_rate = BBC_COUNT_HERTZ;
    chip->roll_off_hertz = ROLL_OFF_HERTZ;
    chip->waves[SQUARE_WAVE] = (fit_wave){2, {true, false}};
    add_dividers(chip, SQUARE_WAVE, 10, SN76489_LARGEST_DIVIDER, 0.007);
    for (unsigned wave = 0; wave < SQUARE_WAVE; wave++) {
        bool is_white = wave & SN76489_NOISE_WHITE;
        double fixed = SN76489_FASTEST_NOISE_DIVIDER << (wave & SN76489_NOISE_RATE);
        chip->waves[wave] = is_white ? (fit_wave){0} : record_periodic_noise();
        if (CLOCKED_NOISES >> wave & 1)
            add_dividers(chip, wave, is_white ? 2 : 8, is_white ? 800 : 280,
                         is_white ? 0.07 : 0.014);
        else
            g_array_append_val(chip->tones, ((fit_tone){wave, 0, SN76489_TONE_HERTZ / fixed, 0}));
    }
    for (int level = 1; level <= BBC_LOUDEST; level++)
        chip->swings[level] =
            FULL_SWING / CLIP_FULL_SCALE * pow(10, (level - BBC_LOUDEST) * BBC_DB_PER_STEP / 20.0);
    chip->silent_db = (0.5 - BBC_LOUDEST) * BBC_DB_PER_STEP;
    chip->level_bytes = 1;
    chip->divider_bytes = 3;
    chip->wave_bytes = 4;
    chip->most_seconds =
        build->model->settings.driver.value ? (BBC_FOREVER - 1.0) / BBC_DURATION_HERTZ : 0;
    chip->plays_variants = !build->model->settings.driver.value;
    chip->choose = choose_waves;
    chip->describe_frame = describe_frame;
}
