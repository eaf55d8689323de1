// `synth` recipes as TIA frames.
#include "targets/vcs/pitch.h"

#include "project/recipe.h"
#include "targets/tonal/layer.h"

#include <math.h>
#include <string.h>

// A sweep should not flicker between timbres for a small gain in pitch.
enum { OTHER_TIMBRE = 60, TONE_WARNING_CENTS = 100, NOISE_WARNING_CENTS = 1200 };

#define NARROWEST_PLAUSIBLE_DUTY 0.2 // the TIA's pulse is high for 13 steps in 31

static const vcs_palette PALETTES[] = {
    [SYNTH_SQUARE] = {4, {{4, 0}, {12, 0}, {14, OTHER_TIMBRE / 2}, {6, OTHER_TIMBRE}}},
    [SYNTH_PULSE] = {4, {{6, 0}, {14, OTHER_TIMBRE}, {4, OTHER_TIMBRE}, {12, OTHER_TIMBRE}}},
    [SYNTH_BUZZ] = {3, {{1, 0}, {7, OTHER_TIMBRE}, {15, OTHER_TIMBRE}}},
    [SYNTH_NOISE] = {1, {{8, 0}}},
};

static uint8_t level_of(double gain, double decibels)
{
    return vcs_volume(gain * pow(10, decibels / 20));
}

static GArray *frames_of_layer(const vcs_reader *in, const tonal_grid *grid, tonal_layer *layer)
{
    vcs_palette palette = vcs_read_palette(in, PALETTES[layer->written->wave]);
    GArray *frames =
        g_array_set_size(g_array_new(false, true, sizeof(vcs_frame)), grid->frame_count);
    for (unsigned i = layer->start; i < layer->end; i++) {
        vcs_tuning tuning = vcs_nearest_pitch(&palette, layer->frames[i].hertz, in->timing);
        if (layer->frames[i].level)
            *vcs_frame_at(frames, i) =
                (vcs_frame){tuning.audc, tuning.audf, layer->frames[i].level};
        tonal_layer_add_error(layer, i, tuning.cents);
    }
    return frames;
}

static unsigned count_overlap(const GArray *first, const GArray *second)
{
    unsigned count = 0;
    for (unsigned i = 0; i < first->len; i++)
        count += vcs_frame_at(first, i)->audv && vcs_frame_at(second, i)->audv;
    return count;
}

static bool vibrato_is_lost(const vcs_reader *in, const tonal_grid *grid, synth_layer layer,
                            const GArray *frames)
{
    if (layer.vibrato_cents == 0)
        return false;
    layer.vibrato_cents = 0;
    g_autofree tonal_layer *plain = tonal_layer_new(&layer, grid);
    g_autoptr(GArray) steady = frames_of_layer(in, grid, plain);
    return memcmp(steady->data, frames->data, frames->len * sizeof(vcs_frame)) == 0;
}

static void warn_of_limits(const vcs_reader *in, const tonal_grid *grid, const synth_layer *layer,
                           const GArray *frames)
{
    if (count_overlap(frames, frames) == 0)
        report_warning(in->diag, layer->volume_at,
                       "this is below the TIA's lowest volume, so it is silent; raise it to -24dB, "
                       "counting the sound's volume and its buses'");
    else if (vibrato_is_lost(in, grid, *layer, frames))
        report_warning(in->diag, layer->at,
                       "a vibrato of %.0f cents is lost between the TIA's pitches; deepen it",
                       layer->vibrato_cents);
    if (MIN(layer->duty, 1 - layer->duty) < NARROWEST_PLAUSIBLE_DUTY)
        report_warning(in->diag, layer->at,
                       "the TIA's only pulse has a duty of 42%%, far from %.0f%%; "
                       "'wave: buzz' is as thin",
                       100 * layer->duty);
    if (layer->step_count > 1 && layer->step_seconds * vcs_frame_rate(in->timing) < 0.9)
        report_warning(in->diag, layer->at,
                       "the arpeggio's steps are shorter than a frame, so the TIA skips some; "
                       "use 'every: 1frames'");
}

// The first channel on which the layer hides nothing, or else the one where it hides least.
static GArray *choose_part(vcs_sound *sound, const GArray *frames)
{
    GArray *best = NULL;
    for (unsigned i = 0; i < sound->part_count; i++) {
        if (!best || count_overlap(sound->parts[i], frames) < count_overlap(best, frames))
            best = sound->parts[i];
    }
    bool wants_another = !best || count_overlap(best, frames) > 0;
    if (wants_another && sound->part_count < vcs_sound_most_parts(sound))
        return vcs_sound_add_part(sound, frames->len);
    return best;
}

static void add_layer(const vcs_reader *in, const tonal_grid *grid, const synth_layer *layer,
                      vcs_sound *sound)
{
    g_autofree tonal_layer *heard = tonal_layer_new(layer, grid);
    g_autoptr(GArray) frames = frames_of_layer(in, grid, heard);
    double hertz = heard->worst_hertz, cents = heard->worst_cents;
    if (fabs(cents) > (layer->wave == SYNTH_NOISE ? NOISE_WARNING_CENTS : TONE_WARNING_CENTS))
        report_warning(in->diag, layer->pitch_at,
                       "the TIA's nearest %s to %.0f Hz is %.0f Hz, %+.0f cents away; move the "
                       "pitch, or give vcs its own 'frames'",
                       synth_wave_name(layer->wave), hertz, hertz * exp2(cents / 1200), cents);
    warn_of_limits(in, grid, layer, frames);

    GArray *part = choose_part(sound, frames);
    unsigned hidden = count_overlap(part, frames);
    // With `channel`, one channel is what was asked for.
    if (hidden && sound->channel == VCS_ANY_CHANNEL)
        report_warning(in->diag, layer->at,
                       "the TIA has two channels, so for %u frames only the louder of this layer "
                       "and another is heard; give vcs a recipe of its own",
                       hidden);
    for (unsigned i = 0; i < frames->len; i++) {
        if (vcs_frame_at(frames, i)->audv > vcs_frame_at(part, i)->audv)
            *vcs_frame_at(part, i) = *vcs_frame_at(frames, i);
    }
}

void vcs_read_synth(const vcs_reader *in, vcs_sound *sound)
{
    double rate = vcs_frame_rate(in->timing);
    g_autofree synth *recipe = synth_from_keys(&in->model->keys, rate, in->diag);
    if (!recipe)
        return;
    tonal_grid grid = {rate, 1, synth_tick_count(recipe, rate), in->cents, in->decibels, level_of};
    for (unsigned i = 0; i < recipe->layer_count; i++)
        add_layer(in, &grid, &recipe->layers[i], sound);
    for (unsigned i = 0; i < sound->part_count; i++)
        vcs_carry_tones_through_rests(sound->parts[i]);
}
