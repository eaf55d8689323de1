#include "targets/bbc/rows.h"

#include "chips/sn76489.h"
#include "targets/bbc/track.h"

#include <math.h>

enum { TICKS_PER_ROW = BBC_TICK_HERTZ / BBC_COUNT_HERTZ, TONE_CHANNEL = BBC_CHANNELS - 1 };

static const tonal_rates RATES = {BBC_COUNT_HERTZ, BBC_COUNT_HERTZ};

static bool is_clocked(bbc_row row)
{
    return (row.noise & SN76489_NOISE_RATE) == SN76489_NOISE_FOLLOWS_TONE;
}

// A row that leaves a register out keeps the value of the row above.
static void read_row(const bbc_frame_keys *keys, bbc_row *row, diagnostics *diag)
{
    const whole_key *given[] = {&keys->tone, &keys->level, &keys->noise, &keys->clock,
                                &keys->noise_level};
    uint16_t *held[] = {&row->tone, &row->level, &row->noise, &row->clock, &row->noise_level};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        *held[i] = GIVEN(*given[i]) ? (uint16_t)given[i]->value : *held[i];
    if (row->level && !row->tone)
        report_error(diag, keys->from.at, "this row has a 'level' but no pitch; add 'tone'");
    if (row->noise_level && is_clocked(*row) && !row->clock)
        report_error(diag, keys->from.at, "noise %d follows channel 1; give that a 'clock'",
                     row->noise);
}

static tonal_loop read_rows(const machine_sound *model, GArray *rows, diagnostics *diag)
{
    bbc_row row = {0};
    tonal_loop marked = {.start = TONAL_NO_LOOP};
    for (unsigned i = 0; i < model->keys.bbc_frames.count; i++) {
        const bbc_frame_keys *keys = &model->keys.bbc_frames.items[i];
        read_row(keys, &row, diag);
        if (keys->loop.value && marked.start != TONAL_NO_LOOP)
            report_error(diag, keys->loop.from.at,
                         "an earlier row already starts the loop; keep one");
        else if (keys->loop.value)
            marked.start = (int)rows->len;
        int hold = tonal_frames(keys->hold, RATES, 1, TONAL_MOST_FRAMES, 1, diag);
        for (; hold > 0 && rows->len <= TONAL_MOST_FRAMES; hold--)
            g_array_append_val(rows, row);
    }
    return tonal_loop_of(model, RATES, (int)rows->len, marked, diag);
}

static uint16_t transposed(unsigned divider, double cents)
{
    long moved = lround(divider / exp2(cents / 1200));
    return (uint16_t)CLAMP(moved, 1, SN76489_LARGEST_DIVIDER);
}

// A channel is left alone while it is silent.
static void add_moments(GArray *const *channels, bbc_row row, double decibels, double cents)
{
    bbc_moment moments[BBC_CHANNELS] = {0};
    uint8_t level = (uint8_t)bbc_soften(row.level, decibels);
    uint8_t noise_level = (uint8_t)bbc_soften(row.noise_level, decibels);
    moments[TONE_CHANNEL] = (bbc_moment){transposed(row.tone, cents), level, level};
    moments[BBC_NOISE_CHANNEL] = (bbc_moment){row.noise, noise_level, noise_level};
    moments[BBC_NOISE_CLOCK_CHANNEL] =
        (bbc_moment){transposed(row.clock, cents), 0, noise_level && is_clocked(row)};
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++) {
        for (unsigned tick = 0; tick < TICKS_PER_ROW; tick++)
            g_array_append_val(channels[channel], moments[channel]);
    }
}

static void compile_variant(bbc_bank *bank, bbc_sound *sound, bool loops, diagnostics *diag)
{
    const machine_sound *model = sound->model;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(bbc_row));
    tonal_loop loop = {.start = TONAL_NO_LOOP};
    double decibels = sound->decibels, cents = sound->cents;
    if (model->source == FROM_FRAMES) {
        loop = read_rows(model, rows, diag);
    } else if (model->fitted) {
        for (unsigned i = 0; i < fitted_frames(model->fitted); i++)
            g_array_append_val(rows, ((bbc_row[]){bbc_row_of_fit(model->fitted, i)})[0]);
        loop = model->fitted->loop;
        decibels -= model->keys.volume.value; // which the fit has, as it has the pitch
        cents = 0;
    }
    // Where the keys ask for the loop, the sound processor's messages cover it.
    if (bank->settings.uses_osword && loop.start != TONAL_NO_LOOP &&
        !tonal_wants_loop(&model->keys) && !GIVEN(model->keys.repeat))
        report_warning(diag, sound->source->at,
                       "SOUND statements cannot loop, so with 'driver: mos' '%s' plays once; give "
                       "it a 'repeat' time",
                       sound->source->name);
    int start = loops && rows->len ? tonal_loop_apply(loop, rows) : TONAL_NO_LOOP;
    if (bank->settings.uses_osword &&
        rows->len * BBC_DURATION_HERTZ >= BBC_FOREVER * BBC_COUNT_HERTZ) {
        report_error(diag, sound->source->at, "a SOUND lasts at most 12.7s; shorten '%s'",
                     sound->source->name);
        return;
    }
    GArray *channels[BBC_CHANNELS];
    for (unsigned i = 0; i < BBC_CHANNELS; i++)
        channels[i] = g_array_new(false, false, sizeof(bbc_moment));
    for (unsigned i = 0; i < rows->len; i++)
        add_moments(channels, g_array_index(rows, bbc_row, i), decibels, cents);
    bbc_add_channels(bank, sound, channels, start < 0 ? start : start * TICKS_PER_ROW, diag);
    for (unsigned i = 0; i < BBC_CHANNELS; i++)
        g_array_unref(channels[i]);
}

void bbc_compile_rows(bbc_bank *bank, bbc_sound *sound, bool loops, diagnostics *diag)
{
    compile_variant(bank, sound, loops, diag);
    for (const machine_sound *model = sound->model->next_variant; model;
         model = model->next_variant) {
        g_autoptr(GArray) notes = g_array_new(false, false, sizeof(bbc_note));
        bbc_sound variant = *sound;
        variant.model = model;
        variant.notes = notes;
        compile_variant(bank, &variant, loops, diag);
        bbc_note_at(&variant, 0)->starts_variant = true;
        g_array_append_vals(sound->notes, notes->data, notes->len);
        sound->takes_any_channel &= variant.takes_any_channel;
        sound->is_endless |= variant.is_endless;
        sound->seconds = MAX(sound->seconds, variant.seconds);
    }
}
