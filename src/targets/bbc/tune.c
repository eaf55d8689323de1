// Compiles a tune for the sound processor. runtime/bbc/tune.s describes the bytes.
#include "targets/tonal/tune.h"
#include "base/bytes.h"
#include "targets/bbc/basic.h"
#include "targets/bbc/pitch.h"
#include "targets/bbc/sources.h"

#include <math.h>

enum {
    USE_NOTE = 0x3C,
    LONGEST_WAIT = USE_NOTE - 1,
    CHANNEL_SHIFT = 6,
    SEMITONES = BBC_PITCHES / BBC_PITCHES_PER_SEMITONE,
    OCTAVE = 12,
    FURTHEST_CORRECTION = 4,
    CENTS_WORTH_CORRECTING = 10,
    LONGEST_DURATION = BBC_FOREVER - 1,
    MOST_SCRIPT_BYTES = 0x10000, // more is refused later, for its size
};

// Strikes each note 6 dB above the level that it then holds, so that repeated notes are heard.
static const bbc_envelope DEFAULT_INSTRUMENT = {
    .period = BBC_PITCH_RUNS_ONCE | 1,
    .rate = {127, -2, 0, -16},
    .target = {BBC_HIGHEST_LEVEL, BBC_HIGHEST_LEVEL - 3 * BBC_LEVELS_PER_STEP},
};

typedef struct tune_writer {
    bbc_bank *bank;
    bbc_sound *sound;
    const tonal_tune *music;
    unsigned first_channel, channel_count;
    bbc_envelope_set instruments;
    double ring_seconds; // 0 keeps each part to its own channel
    bbc_script script;
    long now;                      // in counts, as far as the script has got
    long shift;                    // counts to add to the tune's times, in later passes of a loop
    unsigned in_use[BBC_CHANNELS]; // the note that each channel has been told to use, or 0
    unsigned played, folded, levelled;
} tune_writer;

static long counts_at(double seconds)
{
    return tonal_frame_at(seconds, BBC_COUNT_HERTZ);
}

static void wait_until(tune_writer *out, long time)
{
    for (long wait; (wait = MIN(time - out->now, LONGEST_WAIT)) > 0; out->now += wait)
        append_u8(out->script.bytes, (uint32_t)wait);
}

// Envelope N plays part N, and the lowest-numbered one plays the parts that have none.
static bbc_envelope instrument_for(const tune_writer *out, unsigned part)
{
    if (out->instruments.is_defined[part + 1])
        return out->instruments.envelopes[part + 1];
    for (unsigned number = 1; number <= BBC_ENVELOPE_NUMBERS; number++) {
        if (out->instruments.is_defined[number])
            return out->instruments.envelopes[number];
    }
    return DEFAULT_INSTRUMENT;
}

static bool runs_into_next(const tonal_tune *music, unsigned index)
{
    const tonal_note *note = tonal_note_at(music, index);
    while (++index < music->notes->len && tonal_note_at(music, index)->start <= note->end) {
        if (tonal_note_at(music, index)->part == note->part)
            return true;
    }
    return false;
}

static uint8_t duration_of(tune_writer *out, const tonal_note *note, unsigned index)
{
    double beats = MAX(note->end - note->start, out->ring_seconds) * BBC_DURATION_HERTZ;
    // A note that the next one replaces must not start its release just before.
    long whole = lround(beats) + runs_into_next(out->music, index);
    if (beats > LONGEST_DURATION)
        tonal_warn(out->music, note,
                   "the BBC Micro holds a note for at most 12.7s; strike this one again");
    return (uint8_t)CLAMP(whole, 1, LONGEST_DURATION);
}

static unsigned semitone_of(tune_writer *out, const tonal_note *note)
{
    int semitone = note->key + (int)lround(out->sound->cents / 100) - BBC_LOWEST_NOTE;
    if ((semitone < 0 || semitone >= SEMITONES) && out->folded++ == 0)
        tonal_warn(out->music, note,
                   "the BBC Micro plays B2 to D8, so this note and any like it move by "
                   "octaves; transpose its voice to keep its shape");
    while (semitone < 0)
        semitone += OCTAVE;
    while (semitone >= SEMITONES)
        semitone -= OCTAVE;
    return (unsigned)semitone;
}

// The operating system's high notes are flat on channels 2 and 3, and sharp on 1. Returns what to
// add to the semitone's pitch. Each different answer takes a note, so small gains are passed over.
static int correction_for(const bbc_settings *settings, unsigned channel, unsigned semitone,
                          double cents)
{
    double detune = cents - 100 * round(cents / 100);
    int pitch = (int)semitone * BBC_PITCHES_PER_SEMITONE, best = pitch;
    double least = fabs(bbc_cents_above(settings, channel, (unsigned)pitch, semitone) - detune) -
                   CENTS_WORTH_CORRECTING;
    for (int tried = MAX(pitch - FURTHEST_CORRECTION, 0);
         tried <= MIN(pitch + FURTHEST_CORRECTION, BBC_PITCHES - 1); tried++) {
        double error = fabs(bbc_cents_above(settings, channel, (unsigned)tried, semitone) - detune);
        if (error < least) {
            least = error;
            best = tried;
        }
    }
    return best - pitch;
}

// The driver's number for a note of this voice, pitch and duration.
static unsigned note_number(bbc_sound *sound, bbc_note wanted)
{
    for (unsigned i = 0; i < sound->notes->len; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        if (note->voice_index == wanted.voice_index && note->pitch == wanted.pitch &&
            note->duration == wanted.duration)
            return sound->first_note + i;
    }
    g_array_append_val(sound->notes, wanted);
    return sound->first_note + sound->notes->len - 1;
}

// `note` is the tune's at `index`, or a part of it.
static void write_note(tune_writer *out, const tonal_note *note, unsigned index)
{
    unsigned turn = out->ring_seconds > 0 ? out->played++ % out->channel_count : note->part;
    unsigned channel = out->first_channel + turn;
    unsigned semitone = semitone_of(out, note);
    bbc_note wanted = {
        .flush = true,
        .voice = BBC_ENVELOPE,
        .voice_index = bbc_bank_add_envelope(out->bank, instrument_for(out, note->part),
                                             note->decibels + out->sound->decibels),
        .pitch =
            (uint8_t)correction_for(&out->bank->settings, channel, semitone, out->sound->cents),
        .duration = duration_of(out, note, index),
    };
    unsigned number = note_number(out->sound, wanted);
    if (!note->is_steady && out->levelled++ == 0)
        tonal_warn(out->music, note,
                   "the BBC Micro plays a note at one level, so this and any like it keep their "
                   "loudest; shape them with 'instrument'");

    out->sound->tune_channels |= 1u << channel;
    wait_until(out, counts_at(note->start) + out->shift);
    if (out->in_use[channel] != number) {
        out->in_use[channel] = number;
        append_u8(out->script.bytes, USE_NOTE + channel);
        append_u8(out->script.bytes, number);
    }
    append_u8(out->script.bytes, channel << CHANNEL_SHIFT | semitone);
}

static bool is_held_across(const tonal_note *note, long time)
{
    return counts_at(note->start) < time && counts_at(note->end) > time;
}

// Notes are cut at `cut`. After a jump, those that are held across `start` are struck there.
static void write_notes_between(tune_writer *out, long start, long end, long cut,
                                bool is_after_jump)
{
    for (unsigned i = 0; i < out->music->notes->len; i++) {
        tonal_note note = *tonal_note_at(out->music, i);
        if (is_after_jump && is_held_across(&note, start))
            note.start = (double)start / BBC_COUNT_HERTZ;
        if (is_held_across(&note, cut))
            note.end = (double)cut / BBC_COUNT_HERTZ;
        if (counts_at(note.start) >= start && counts_at(note.start) < end)
            write_note(out, &note, i);
    }
}

static void write_tune(tune_writer *out, tonal_loop loop, long length)
{
    bool is_endless = loop.start != TONAL_NO_LOOP && !loop.passes;
    bool is_cut = is_endless && loop.end < length, starts_in_note = false;
    long start = MAX(loop.start, 0), cut = is_cut || loop.passes > 1 ? loop.end : G_MAXLONG;
    for (unsigned i = 0; i < out->music->notes->len; i++)
        starts_in_note |= is_held_across(tonal_note_at(out->music, i), start);
    // The first pass then differs from the rest, since it strikes that note earlier.
    int passes_before_last = is_endless ? starts_in_note : loop.passes - 1;

    write_notes_between(out, 0, start, cut, false);
    for (int pass = 0; pass < passes_before_last && out->script.bytes->len < MOST_SCRIPT_BYTES;
         pass++) {
        write_notes_between(out, start, loop.end, cut, pass > 0);
        out->shift += loop.end - start;
    }
    if (is_endless) {
        wait_until(out, start + out->shift);
        out->script.loop_offset = (int)out->script.bytes->len;
        memset(out->in_use, 0, sizeof out->in_use);
    }
    long end = is_cut ? loop.end : G_MAXLONG;
    write_notes_between(out, start, end, end, passes_before_last > 0);
    // It ends on a wait, or a loop could hold the driver for ever.
    wait_until(out, MAX((is_cut ? loop.end : length) + out->shift, out->now + 1));
    out->sound->is_endless = is_endless;
    out->sound->seconds = out->music->seconds +
                          (double)(out->shift - (is_cut ? length - loop.end : 0)) / BBC_COUNT_HERTZ;
}

void bbc_compile_tune(bbc_bank *bank, bbc_sound *sound, diagnostics *diag)
{
    const sound_keys *keys = &sound->model->keys;
    range_key channels = keys->bbc_channels;
    bool takes_all = channels.first < 1;
    sound->kind = BBC_TUNE;
    tune_writer out = {
        .bank = bank,
        .sound = sound,
        .first_channel = takes_all ? 1 : channels.first,
        .channel_count = takes_all ? BBC_CHANNELS - 1 : channels.last - channels.first + 1,
        .ring_seconds = keys->ring.value,
    };
    bbc_read_envelopes(&keys->instrument.from, &out.instruments, diag);
    g_autoptr(tonal_tune) music =
        tonal_tune_read(bank->proj, sound->model, out.channel_count, diag);
    if (!music)
        return;
    int length = tonal_tune_frames(music, BBC_COUNT_HERTZ);
    tonal_loop marked = tonal_tune_loop(music, BBC_COUNT_HERTZ);
    tonal_rates rates = {BBC_COUNT_HERTZ, BBC_COUNT_HERTZ};

    out.music = music;
    out.script = (bbc_script){g_byte_array_new(), -1};
    write_tune(&out, tonal_loop_of(sound->model, rates, length, marked, diag), length);
    g_array_append_val(sound->scripts, out.script);
}
