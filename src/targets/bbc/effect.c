// The sounds that are not music: their pitch, their repeats and their channel.
#include "audio/sample.h"
#include "chips/sn76489.h"
#include "targets/bbc/basic.h"
#include "targets/bbc/pitch.h"
#include "targets/bbc/rows.h"
#include "targets/bbc/sources.h"
#include "targets/tonal/loop.h"

#include <math.h>

enum {
    EFFECT_CHANNEL = 2,
    CENTS_PER_OCTAVE = 1200,
    TICKS_PER_COUNT = BBC_TICK_HERTZ / BBC_COUNT_HERTZ
};

// A pitch given at the call moves the tones, and moves the noise only if that is all there is.
static void choose_pitch(bbc_sound *sound, bool is_listing)
{
    bool has_tone = bbc_sound_channels(sound) > 1u << BBC_NOISE_CHANNEL;
    for (unsigned i = sound->notes->len; i-- > 0;) {
        bbc_note *note = bbc_note_at(sound, i);
        note->is_fixed |= has_tone && note->channel == BBC_NOISE_CHANNEL;
        if (!note->is_fixed && !note->hold && is_listing)
            sound->pitch = note->pitch;
    }
}

static void report_ignored(const source_span *given, const char *what, const char *advice,
                           bool is_error, diagnostics *diag)
{
    g_autofree char *where = g_strconcat(what, " on the BBC Micro", NULL);
    report_no_effect(diag, is_error, *given, where, advice);
}

static uint8_t transposed(const bbc_sound *sound, int pitch, diagnostics *diag)
{
    int moved = pitch + bbc_pitch_steps(sound->cents);
    if (moved < 0 || moved >= BBC_PITCHES)
        report_warning(diag, sound->model->keys.pitch.from.at,
                       "the BBC Micro plays B2 to D8, so '%s' stops short of this pitch",
                       sound->source->name);
    return (uint8_t)CLAMP(moved, 0, BBC_PITCHES - 1);
}

// The noise's three fixed rates are an octave apart, from the highest down.
static void transpose_noise(bbc_sound *sound, diagnostics *diag)
{
    int octaves = (int)lround(sound->cents / CENTS_PER_OCTAVE);
    bool is_exact = sound->cents == (double)octaves * CENTS_PER_OCTAVE;
    for (unsigned i = 0; i < sound->notes->len; i++) {
        bbc_note *note = bbc_note_at(sound, i);
        int rate = note->pitch & SN76489_NOISE_RATE;
        int moved = rate == SN76489_NOISE_FOLLOWS_TONE
                        ? rate
                        : CLAMP(rate - octaves, 0, SN76489_NOISE_FOLLOWS_TONE - 1);
        is_exact &= note->hold || moved == rate - octaves;
        note->pitch = (uint8_t)(note->pitch + moved - rate);
    }
    if (!is_exact)
        report_warning(
            diag, sound->model->keys.pitch.from.at,
            "the BBC Micro's noise has three pitches, an octave apart, so '%s' takes the "
            "nearest; for others, clock it with a silent SOUND on channel 1",
            sound->source->name);
}

// Beside a tone, the noise channel's pitch only chooses a kind of noise, so it stays.
static void transpose_listing(bbc_sound *sound, diagnostics *diag)
{
    for (unsigned i = 0; i < sound->notes->len; i++) {
        bbc_note *note = bbc_note_at(sound, i);
        if (note->channel != BBC_NOISE_CHANNEL && !note->hold)
            note->pitch = transposed(sound, note->pitch, diag);
    }
    if (bbc_sound_channels(sound) == 1U << BBC_NOISE_CHANNEL)
        transpose_noise(sound, diag);
}

static unsigned ticks_of(time_key time, diagnostics *diag)
{
    unsigned most = TICKS_PER_COUNT * bbc_counts(time, 1, diag);
    double ticks = round(duration_seconds(time.value, BBC_COUNT_HERTZ) * BBC_TICK_HERTZ);
    return (unsigned)CLAMP(ticks, 1, MIN(most + 1, TICKS_PER_COUNT * UINT8_MAX));
}

// With no times, it is one count.
static void set_waits(bbc_effect *effect, const time_key *times, unsigned count, diagnostics *diag)
{
    unsigned first = count ? ticks_of(times[0], diag) : TICKS_PER_COUNT;
    unsigned last = count ? ticks_of(times[count - 1], diag) : TICKS_PER_COUNT;
    effect->is_odd = MIN(first, last) % TICKS_PER_COUNT;
    effect->shortest_wait = (MIN(first, last) + 1) / TICKS_PER_COUNT;
    effect->longest_wait = (MAX(first, last) + 1) / TICKS_PER_COUNT;
}

static void apply_sweep(bbc_sound *sound, const sweep_keys *sweep, diagnostics *diag)
{
    int from = GIVEN(sweep->first) ? transposed(sound, sweep->first.value, diag) : sound->pitch;
    int to = transposed(sound, sweep->last.value, diag), step = sweep->step.value;
    set_waits(&sound->effect, sweep->wait.items, sweep->wait.count, diag);
    sound->effect.step = to < from ? -step : step;
    sound->effect.count = (unsigned)(ABS(to - from) / step + 1);
    if (sound->effect.count > UINT8_MAX)
        report_error(diag, sweep->from.at, "this sweep has 256 steps; shorten it by one");
    for (unsigned i = 0; i < sound->notes->len; i++) {
        bbc_note *note = bbc_note_at(sound, i);
        note->pitch += note->is_fixed ? 0 : from - sound->pitch;
    }
    sound->pitch = (uint8_t)from;
}

// Until the last channel has come to the end of its notes.
static unsigned counts_to_play(const bbc_sound *sound)
{
    unsigned durations[BBC_CHANNELS] = {0}, longest = 1;
    for (unsigned i = 0; i < sound->notes->len; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        unsigned *total = &durations[note->channel];
        *total = (note->flush ? 0 : *total) + note->duration;
        longest = MAX(longest, *total);
    }
    return (unsigned)ceil((double)longest * BBC_COUNT_HERTZ / BBC_DURATION_HERTZ);
}

// SOUND statements cannot loop, but the sound processor can play them again as they end.
static void repeat_statements(bbc_sound *sound, diagnostics *diag)
{
    const sound_keys *keys = &sound->model->keys;
    unsigned passes = (unsigned)keys->loop_count.value, wait = counts_to_play(sound);
    g_autofree char *advice = g_strdup_printf(
        "give '%s' a 'repeat' time, or 'loop: false', in its bbc block", sound->source->name);
    if (passes && passes <= UINT8_MAX && wait <= UINT8_MAX)
        sound->effect = (bbc_effect){.count = passes, .shortest_wait = wait, .longest_wait = wait};
    else if (GIVEN(keys->loop_count))
        report_ignored(&keys->loop_count.from, "SOUND statements",
                       "they can be repeated up to 255 times, if they last up to 5.1s", false,
                       diag);
    else
        report_ignored(&keys->loop.from, "SOUND statements", advice,
                       keys->loop.kind.value == SAMPLE_LOOP_ALWAYS, diag);
}

// `loop-count` counts the sound processor's passes, and the sound itself then has no loop.
static bool counts_passes(const sound_keys *keys)
{
    return GIVEN(keys->loop_count) && (GIVEN(keys->repeat) || GIVEN(keys->sweep));
}

// 0 for ever.
static unsigned passes_of(const sound_keys *keys, diagnostics *diag)
{
    if (counts_passes(keys) && (GIVEN(keys->loop.start) || GIVEN(keys->loop.end)))
        report_ignored(&keys->loop.from, "a sound that counts its repeats", "remove it", false,
                       diag);
    return keys->loop_count.value ? (unsigned)key_within(&keys->loop_count, 1, UINT8_MAX, 0, diag)
                                  : 0;
}

static void loop_sweep(bbc_sound *sound, diagnostics *diag)
{
    bbc_effect *effect = &sound->effect;
    effect->passes = passes_of(&sound->model->keys, diag);
    effect->loops = effect->passes != 1;
    if (effect->passes * effect->count * effect->longest_wait >
        BBC_MOST_LISTING_SECONDS * BBC_COUNT_HERTZ)
        report_error(diag, sound->source->at, "'%s' lasts over an hour; lower its 'loop-count'",
                     sound->source->name);
}

static bool has_several_steps(const bbc_effect *effect)
{
    return effect->count != 1 || effect->loops;
}

static void choose_effect(bbc_sound *sound, bool is_statements, diagnostics *diag)
{
    const sound_keys *keys = &sound->model->keys;
    sound->effect = (bbc_effect){.count = 1, .shortest_wait = 1, .longest_wait = 1};
    if (GIVEN(keys->sweep)) {
        if (GIVEN(keys->repeat))
            report_ignored(&keys->repeat.from, "a sweep", "remove it", true, diag);
        apply_sweep(sound, &keys->sweep, diag);
        if (tonal_wants_loop(keys) && (is_statements || counts_passes(keys)))
            loop_sweep(sound, diag);
    } else if (GIVEN(keys->repeat)) {
        sound->effect.count = passes_of(keys, diag);
        set_waits(&sound->effect, keys->repeat.items, keys->repeat.count, diag);
    } else if (is_statements && tonal_wants_loop(keys) && !sound->listing_ticks) {
        repeat_statements(sound, diag);
    }
    bool is_processed = GIVEN(keys->sweep) || sound->effect.count != 1 || sound->delay;
    sound->kind = is_processed ? BBC_EFFECT : BBC_SIMPLE;
}

static void place_on_channel(bbc_sound *sound, range_key choice, diagnostics *diag)
{
    unsigned channels = bbc_sound_channels(sound);
    bool is_one_tone = channels > 1 && (channels & (channels - 1)) == 0;
    bool is_any = choice.first == ANY_CHANNEL;
    // Each step of an effect must replace the last, so it keeps to one channel.
    bool is_stepped = has_several_steps(&sound->effect) || sound->listing_ticks;
    if (!GIVEN(choice) && is_stepped && sound->takes_any_channel) {
        choice.first = EFFECT_CHANNEL;
    } else if (!GIVEN(choice)) {
        return;
    } else if (!is_one_tone) {
        report_error(diag, choice.from.at,
                     "'%s' uses the noise channel or several channels, so it cannot move; remove "
                     "'channel'",
                     sound->source->name);
    } else if (is_any ? is_stepped : choice.first != choice.last) {
        report_error(diag, choice.from.at, "'%s' cannot take channel %s; choose 1, 2 or 3",
                     sound->source->name, choice.from.text);
    }
    sound->takes_any_channel = is_any;
    for (unsigned i = 0; i < sound->notes->len; i++)
        bbc_note_at(sound, i)->channel = (uint8_t)(is_any ? 1 : choice.first);
}

void bbc_compile_effect(bbc_bank *bank, bbc_sound *sound, diagnostics *diag)
{
    const sound_keys *keys = &sound->model->keys;
    bool is_listing = sound->model->source == FROM_BASIC;
    bool is_statements = is_listing || bank->settings.uses_osword;
    if (is_listing) {
        bbc_read_basic(bank, sound, diag);
        transpose_listing(sound, diag);
    } else {
        (sound->model->source == FROM_SYNTH ? bbc_compile_synth : bbc_compile_rows)(
            bank, sound, !is_statements && !counts_passes(keys), diag);
    }
    if (sound->notes->len == 0)
        return;
    choose_pitch(sound, is_listing);
    choose_effect(sound, is_statements, diag);
    place_on_channel(sound, keys->bbc_channels, diag);
    bool loops = tonal_wants_loop(keys) && !GIVEN(keys->repeat) && !GIVEN(keys->sweep);
    if (sound->listing_ticks)
        bbc_write_listing(sound, loops ? (unsigned)keys->loop_count.value : 1, diag);
}
