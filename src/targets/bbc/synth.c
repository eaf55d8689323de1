// Lays a `synth` recipe's layers out on the chip's channels.
#include "chips/sn76489.h"
#include "project/recipe.h"
#include "targets/bbc/pitch.h"
#include "targets/bbc/sources.h"
#include "targets/bbc/track.h"
#include "targets/tonal/layer.h"
#include "targets/tonal/loop.h"

#include <math.h>

// A longer sound changes 50 times a second and not 100, which halves its size.
static const double LONGEST_FAST_SECONDS = 0.5;
static const double LONGEST_ENVELOPE_SECONDS = (BBC_FOREVER - 1.0) / BBC_DURATION_HERTZ;
// Noise this near to a fixed rate, in octaves, takes that rate and leaves channel 1 free.
static const double FIXED_NOISE_TOLERANCE = 0.3;
static const double AUDIBLE_CENTS = 50;

typedef struct arrangement {
    const bbc_sound *sound;
    diagnostics *diag;
    unsigned ticks;
    GArray *channels[BBC_CHANNELS]; // bbc_moment
} arrangement;

static bbc_moment *moments_of(const arrangement *out, unsigned channel)
{
    return (bbc_moment *)out->channels[channel]->data;
}

static uint8_t loudness_of(double gain, double decibels)
{
    return (uint8_t)bbc_soften(BBC_LOUDEST, 20 * log10(gain) + decibels);
}

static bool is_free(const arrangement *out, unsigned channel, const tonal_layer *layer)
{
    for (unsigned tick = layer->start; tick < layer->end; tick++) {
        if (moments_of(out, channel)[tick].is_used)
            return false;
    }
    return true;
}

// Sets the channel's divider to `multiple` times the layer's pitch.
static void write_tone(arrangement *out, tonal_layer *layer, unsigned channel, double multiple)
{
    for (unsigned tick = layer->start; tick < layer->end; tick++) {
        double exact = SN76489_TONE_HERTZ / (layer->frames[tick].hertz * multiple);
        double divider = CLAMP(round(exact), 1, SN76489_LARGEST_DIVIDER);
        uint8_t loudness = multiple == 1 ? layer->frames[tick].level : 0;
        moments_of(out, channel)[tick] = (bbc_moment){(uint16_t)divider, loudness, true};
        tonal_layer_add_error(layer, tick, 1200 * log2(exact / divider));
    }
    if (layer->written->wave != SYNTH_NOISE && fabs(layer->worst_cents) > AUDIBLE_CENTS)
        report_warning(out->diag, layer->written->pitch_at,
                       "the BBC Micro is %.0f cents off at %.0f Hz; its tones run from 122 Hz to "
                       "about 7 kHz, and 'buzz' from 8 Hz to about 500 Hz",
                       fabs(layer->worst_cents), layer->worst_hertz);
}

static unsigned noise_rate_for(const tonal_layer *layer)
{
    for (unsigned rate = 0;
         layer->written->wave == SYNTH_NOISE && rate < SN76489_NOISE_FOLLOWS_TONE; rate++) {
        double hertz = SN76489_TONE_HERTZ / 2.0 / (SN76489_FASTEST_NOISE_DIVIDER << rate);
        if (layer->lowest == layer->highest &&
            fabs(log2(layer->lowest / hertz)) < FIXED_NOISE_TOLERANCE)
            return rate;
    }
    return SN76489_NOISE_FOLLOWS_TONE;
}

static bool place_noise(arrangement *out, tonal_layer *layer)
{
    unsigned rate = noise_rate_for(layer);
    bool is_clocked = rate == SN76489_NOISE_FOLLOWS_TONE;
    bool is_white = layer->written->wave == SYNTH_NOISE;
    if (!is_free(out, BBC_NOISE_CHANNEL, layer) ||
        (is_clocked && !is_free(out, BBC_NOISE_CLOCK_CHANNEL, layer)))
        return false;
    if (is_clocked)
        write_tone(out, layer, BBC_NOISE_CLOCK_CHANNEL, is_white ? 2 : SN76489_NOISE_BITS);
    uint16_t setting = (uint16_t)(rate | (is_white ? SN76489_NOISE_WHITE : 0));
    for (unsigned tick = layer->start; tick < layer->end; tick++)
        moments_of(out, BBC_NOISE_CHANNEL)[tick] =
            (bbc_moment){setting, layer->frames[tick].level, true};
    return true;
}

static bool place_tone(arrangement *out, tonal_layer *layer)
{
    if (layer->highest * SN76489_LARGEST_DIVIDER < SN76489_TONE_HERTZ && place_noise(out, layer)) {
        report_warning(out->diag, layer->written->pitch_at,
                       "the BBC Micro's tones stop at 122 Hz, so this plays as 'buzz'; choose "
                       "that wave in the sound's bbc block, or raise the pitch");
        return true;
    }
    if (layer->written->wave == SYNTH_PULSE)
        report_warning(out->diag, layer->written->at,
                       "the BBC Micro has no pulse wave, so this plays as 'square'; choose that "
                       "wave in the sound's bbc block");
    for (unsigned channel = BBC_CHANNELS - 1; channel > BBC_NOISE_CHANNEL; channel--) {
        if (is_free(out, channel, layer)) {
            write_tone(out, layer, channel, 1);
            return true;
        }
    }
    return false;
}

static void place_layer(arrangement *out, const synth_layer *written, const tonal_grid *grid)
{
    g_autofree tonal_layer *layer = tonal_layer_new(written, grid);
    bool is_noise = written->wave == SYNTH_NOISE || written->wave == SYNTH_BUZZ;
    if (layer->end == 0)
        report_warning(out->diag, layer->written->volume_at,
                       "this is too quiet for the BBC Micro, whose levels stop at -28dB; raise it, "
                       "or the volume of the sound or its buses");
    else if (!(is_noise ? place_noise : place_tone)(out, layer))
        report_warning(out->diag, layer->written->at,
                       "the BBC Micro has no channel left for this layer, and leaves it out; it "
                       "has three tones and one noise or buzz, which may take a tone with it");
}

static int apply_loop(arrangement *out)
{
    tonal_loop loop =
        tonal_loop_of(out->sound->model, (tonal_rates){BBC_COUNT_HERTZ, BBC_TICK_HERTZ},
                      (int)out->ticks, (tonal_loop){.start = TONAL_NO_LOOP}, out->diag);
    int start = TONAL_NO_LOOP;
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        start = tonal_loop_apply(loop, out->channels[channel]);
    out->ticks = out->channels[0]->len;
    return start;
}

void bbc_compile_synth(bbc_bank *bank, bbc_sound *sound, bool loops, diagnostics *diag)
{
    position at = sound->model->keys.synth.from.at;
    g_autofree synth *layers = synth_from_keys(&sound->model->keys, BBC_COUNT_HERTZ, diag);
    if (!layers)
        return;
    if (bank->settings.uses_osword && layers->length > LONGEST_ENVELOPE_SECONDS) {
        report_error(diag, at, "a SOUND lasts at most 12.7s; shorten '%s'", sound->source->name);
        return;
    }
    bool is_slow =
        layers->length > LONGEST_FAST_SECONDS || bank->settings.update == BBC_UPDATE_VSYNC;
    unsigned step = is_slow ? 2 : 1;
    arrangement out = {sound, diag,
                       .ticks = step * synth_tick_count(layers, (double)BBC_TICK_HERTZ / step)};
    tonal_grid grid = {BBC_TICK_HERTZ, step, out.ticks, sound->cents, sound->decibels, loudness_of};
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        out.channels[channel] =
            g_array_set_size(g_array_new(false, true, sizeof(bbc_moment)), out.ticks);

    for (unsigned i = 0; i < layers->layer_count; i++)
        place_layer(&out, &layers->layers[i], &grid);
    int loop_start = loops ? apply_loop(&out) : TONAL_NO_LOOP;
    bbc_add_channels(bank, sound, out.channels, loop_start, diag);
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        g_array_unref(out.channels[channel]);
}
