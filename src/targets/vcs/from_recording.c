// Recordings on the 2600: what the search needs to know of the TIA, and its result as frames.
#include "audio/clip.h"
#include "targets/tonal/fit.h"
#include "targets/vcs/pitch.h"

#include <math.h>

// The others sound as one of these does, or are silent.
static const unsigned DISTINCT_WAVES =
    1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 12 | 1 << 14 | 1 << 15;
static const float TWIN_HANDICAP = 0.001F;

enum { NOISE_AUDC = 8 };

static fit_wave record_wave(uint8_t audc)
{
    fit_wave wave = {.length = audc == NOISE_AUDC ? FIT_LONGEST_PATTERN : TIA_PERIODS[audc]};
    tia chip = {0};
    tia_write(&chip, TIA_AUDC0, audc);
    tia_write(&chip, TIA_AUDV0, TIA_MOST_AUDV);
    for (unsigned i = 0; i < FIT_LONGEST_PATTERN; i++) // the registers take a while to settle
        tia_clock(&chip);
    for (unsigned i = 0; i < wave.length; i++)
        wave.is_high[i] = tia_clock(&chip) > 0;
    return wave;
}

static bool has_tune(const machine_project *model)
{
    for (unsigned i = 0; i < model->sound_count; i++) {
        const machine_sound *sound = model->sounds[i];
        if (sound->bus == BUS_MUSIC && (sound->source != FROM_RECORDING || GIVEN(sound->keys.bus)))
            return true;
    }
    return false;
}

// An effect on both channels would silence a tune, or could not play over it.
static fit_choice choose_waves(const target_build *build, const machine_sound *sound)
{
    const sound_keys *keys = &sound->keys;
    unsigned waves = 0;
    for (unsigned i = 0; i < keys->audc.count; i++)
        waves |= TIA_PERIODS[keys->audc.items[i].value] ? 1U << keys->audc.items[i].value : 0;
    waves = waves ? waves : DISTINCT_WAVES;
    bool may_take_both = keys->vcs_channel.value == VCS_ANY_CHANNEL &&
                         (GIVEN(keys->fit.parts) || !has_tune(build->model));
    return (fit_choice){{waves, may_take_both ? waves : 0}};
}

static json_t *describe_frame(const fitted_sound *fitted, unsigned index)
{
    const fit_frame *first = fit_frame_at(fitted->parts[0], index);
    json_t *row = json_pack("{s:i, s:i, s:i}", "audc", first->wave, "audf", first->divider, "audv",
                            first->level);
    if (fitted->parts[1]) {
        const fit_frame *second = fit_frame_at(fitted->parts[1], index);
        json_object_update_new(row, json_pack("{s:i, s:i, s:i}", "audc1", second->wave, "audf1",
                                              second->divider, "audv1", second->level));
    }
    return row;
}

void vcs_describe_chip(const target_build *build, fit_chip *chip)
{
    vcs_timing timing = vcs_first_timing(&build->model->settings);
    double clock = (double)timing.cpu_hertz / TIA_CYCLES_PER_CLOCK;
    chip->frame_rate = vcs_frame_rate(timing);
    for (unsigned audc = 0; audc <= TIA_MOST_AUDC; audc++) {
        chip->waves[audc] = record_wave((uint8_t)audc);
        for (unsigned audf = 0; TIA_PERIODS[audc] && audf <= TIA_MOST_AUDF; audf++) {
            // Of two settings that make the same sound, the lower AUDC is the more familiar.
            fit_tone tone = {audc, audf, clock / (audf + 1), TWIN_HANDICAP * (float)(audc > 8)};
            g_array_append_val(chip->tones, tone);
        }
    }
    for (int audv = 0; audv <= TIA_MOST_AUDV; audv++)
        chip->swings[audv] = tia_level(audv) / CLIP_FULL_SCALE;
    chip->silent_db = 20 * log10(chip->swings[1] / 2 / chip->swings[TIA_MOST_AUDV]);
    // With about half of the sustain that may follow each.
    chip->level_bytes = 1.5F;
    chip->divider_bytes = 2.2F;
    chip->wave_bytes = 3.5F;
    chip->choose = choose_waves;
    chip->describe_frame = describe_frame;
}

// A recording is fitted once, for the first region. Another takes the frames at the same times.
static double fitted_frames_per_frame(const vcs_reader *in)
{
    return vcs_frame_rate(in->fitted_timing) / vcs_frame_rate(in->timing);
}

tonal_loop vcs_recording_loop(const vcs_reader *in)
{
    tonal_loop loop = in->model->fitted->loop;
    loop.end = (int)lround(loop.end / fitted_frames_per_frame(in));
    if (loop.start > 0)
        loop.start = MIN((int)lround(loop.start / fitted_frames_per_frame(in)), loop.end - 1);
    return loop;
}

void vcs_read_recording(const vcs_reader *in, vcs_sound *sound)
{
    const fitted_sound *fitted = in->model->fitted;
    vcs_read_palette(in, (vcs_palette){0}); // for its errors
    double step = fitted_frames_per_frame(in);
    for (unsigned part = 0; fitted && part < FIT_PARTS && fitted->parts[part]; part++) {
        GArray *frames = vcs_sound_add_part(sound, (unsigned)lround(fitted_frames(fitted) / step));
        for (unsigned i = 0; i < frames->len; i++) {
            unsigned at = MIN((unsigned)((i + 0.5) * step), fitted_frames(fitted) - 1);
            const fit_frame *frame = fit_frame_at(fitted->parts[part], at);
            *vcs_frame_at(frames, i) = (vcs_frame){frame->wave, frame->divider, frame->level};
        }
    }
}
